find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
include(GoogleTest)

# Every end-to-end test runs once on each of these.
set(jvms system)
if(JARHOST_BUILD_VM)
  list(APPEND jvms builtin)
endif()

add_library(jarhost_e2e_harness STATIC)
jarhost_add_folders(jarhost_e2e_harness harness)
target_include_directories(jarhost_e2e_harness PUBLIC "${PROJECT_SOURCE_DIR}")
target_compile_options(jarhost_e2e_harness PUBLIC -O0 -g0)
target_compile_definitions(jarhost_e2e_harness PRIVATE "JARHOST_BUILD_DIR=\"${PROJECT_BINARY_DIR}\""
                                                       "JARHOST_JDK=\"${JARHOST_JDK}\"")
target_link_libraries(jarhost_e2e_harness PUBLIC GTest::gmock_main nlohmann_json::nlohmann_json)

# The Java-program tests use the harness too, and need no host.
if(NOT JARHOST_BUILD_HOST)
  return()
endif()

# An executable of the tests in the given folders. ctest names them JVM.Suite.Test.
function(jarhost_add_e2e target)
  add_executable(${target})
  jarhost_add_folders(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE jarhost_e2e_harness)
  add_dependencies(${target} jarhost jarhost_examples)
  if(TARGET jarhost_jvm)
    add_dependencies(${target} jarhost_jvm)
  endif()
  foreach(jvm IN LISTS jvms)
    gtest_discover_tests(${target} TEST_PREFIX "${jvm}." DISCOVERY_TIMEOUT 60
                         PROPERTIES ENVIRONMENT "JARHOST_TEST_JVM=${jvm}" TIMEOUT 600)
  endforeach()
endfunction()

add_subdirectory(host)

jarhost_add_jar(jarhost_probe OUTPUT "${PROJECT_BINARY_DIR}/fixtures/probe.jar" SOURCES probe/src
                RESOURCES probe/resources CLASSPATH "${JARHOST_SPI_JAR}" DEPENDS jarhost_spi)
jarhost_add_e2e(interfaces_e2e interfaces)
add_dependencies(interfaces_e2e jarhost_probe)
target_link_libraries(interfaces_e2e PRIVATE jarhost_http)  # For the route table and the form reader.
