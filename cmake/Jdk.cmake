# The JDK 17 that compiles the Java parts and supplies jni.h and jvmti.h. libjvm is never linked.
file(GLOB jarhost_jdk_candidates /usr/lib/jvm/java-17-openjdk-*)
find_path(JARHOST_JDK include/jvmti.h HINTS ${jarhost_jdk_candidates} ENV JAVA_HOME NO_DEFAULT_PATH REQUIRED
          DOC "Home of a JDK 17")

add_library(jarhost_jni_headers INTERFACE)
target_include_directories(jarhost_jni_headers SYSTEM INTERFACE "${JARHOST_JDK}/include" "${JARHOST_JDK}/include/linux")
