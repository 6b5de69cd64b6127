# Java programs that must behave on the built-in JVM as they do on HotSpot.
find_package(GTest REQUIRED)
include(GoogleTest)

# Compiles the Java files of the given folders into the build folder NAME.
function(jarhost_compile_java_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 java "" "" "FOLDERS;OPTIONS")
  list(TRANSFORM java_FOLDERS APPEND "/*.java")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${java_FOLDERS})
  add_custom_command(OUTPUT ${name}.stamp DEPENDS ${sources} VERBATIM
                     COMMAND "${JARHOST_JDK}/bin/javac" -J-XX:TieredStopAtLevel=1 -encoding UTF-8 -proc:none -nowarn
                             ${java_OPTIONS} -d ${name} ${sources}
                     COMMAND "${CMAKE_COMMAND}" -E touch ${name}.stamp)
endfunction()

jarhost_compile_java_tests(classes FOLDERS cases support
  OPTIONS -XDignore.symbol.file --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED)

file(GLOB workloads "${PROJECT_SOURCE_DIR}/tests/workloads/*.java")
foreach(workload IN LISTS workloads)
  file(STRINGS "${workload}" line REGEX "^// jars:")
  string(REGEX MATCHALL "[^ ]+\\.jar" jars "${line}")
  foreach(jar IN LISTS jars)
    string(APPEND workload_class_path ":/usr/share/java/${jar}")
  endforeach()
endforeach()
jarhost_compile_java_tests(workloads FOLDERS "${PROJECT_SOURCE_DIR}/tests/workloads"
                           OPTIONS -cp "workloads${workload_class_path}")

add_library(native_cases SHARED native_cases.cpp)
target_compile_options(native_cases PRIVATE -O0)
target_link_libraries(native_cases PRIVATE jarhost_jni_headers)

add_executable(jarhost_java_tests java_programs_test.cpp classes.stamp workloads.stamp)
target_link_libraries(jarhost_java_tests PRIVATE jarhost_e2e_harness)
target_compile_definitions(jarhost_java_tests PRIVATE
  "JARHOST_JDK=\"${JARHOST_JDK}\"" "JARHOST_VM_FOLDER=\"$<TARGET_FILE_DIR:jarhost_jvm>\""
  "JARHOST_TEST_SOURCES=\"${PROJECT_SOURCE_DIR}/tests\"" "JARHOST_JAVA_TESTS=\"${CMAKE_CURRENT_BINARY_DIR}\"")
add_dependencies(jarhost_java_tests jarhost_jvm native_cases)
gtest_discover_tests(jarhost_java_tests DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
