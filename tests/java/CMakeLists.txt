# Java programs that must behave on the built-in JVM as they do on HotSpot.
find_package(GTest REQUIRED)
include(GoogleTest)

jarhost_add_jar(java_cases OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/cases.jar" SOURCES .
  JAVAC_FLAGS -Xlint:-serial,-static,-try,-exports -XDignore.symbol.file
              --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED)

jarhost_add_workloads(java_workloads "${CMAKE_CURRENT_BINARY_DIR}/workloads.jar")

add_library(native_cases SHARED cases/jni/native_cases.cpp cases/jni/tool_cases.cpp)
target_compile_options(native_cases PRIVATE -O0)
target_link_libraries(native_cases PRIVATE jarhost_jni_headers)

add_executable(jarhost_java_tests)
jarhost_add_folders(jarhost_java_tests runner)
target_link_libraries(jarhost_java_tests PRIVATE jarhost_e2e_harness)
target_compile_definitions(jarhost_java_tests PRIVATE
  "JARHOST_VM_FOLDER=\"$<TARGET_FILE_DIR:jarhost_jvm>\"" "JARHOST_VM_PRELOAD=\"${JARHOST_VM_PRELOAD}\""
  "JARHOST_TEST_SOURCES=\"${PROJECT_SOURCE_DIR}/tests\"" "JARHOST_JAVA_TESTS=\"${CMAKE_CURRENT_BINARY_DIR}\"")
add_dependencies(jarhost_java_tests jarhost_jvm native_cases java_cases java_workloads)
gtest_discover_tests(jarhost_java_tests DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
