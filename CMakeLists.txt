cmake_minimum_required(VERSION 3.25)
project(jarhost VERSION 0.1.0 LANGUAGES CXX)

option(JARHOST_BUILD_HOST "Build the host and the jarhost executable" ON)
option(JARHOST_BUILD_VM "Build the built-in JVM" ON)
option(JARHOST_BUILD_TESTS "Build the tests" OFF)
option(JARHOST_BUILD_BENCH "Build the benchmarks and the peers they compare with" OFF)
option(JARHOST_UNITY "Compile each folder in batches: a quicker clean build, a slower edit cycle" ON)

include(cmake/Toolchain.cmake)
include(cmake/Jdk.cmake)
include(cmake/Java.cmake)
include(cmake/EmbedFolder.cmake)

if(JARHOST_BUILD_TESTS)
  enable_testing()
endif()

if(JARHOST_BUILD_HOST)
  add_subdirectory(spi)
  add_subdirectory(plugins)
  add_subdirectory(core/host)
  add_subdirectory(http)
  add_subdirectory(lite)
endif()

if(JARHOST_BUILD_VM)
  add_subdirectory(core/vm)
endif()

if(JARHOST_BUILD_TESTS AND JARHOST_BUILD_HOST)
  add_subdirectory(tests/e2e)
  add_subdirectory(tests/unit/host)
endif()
