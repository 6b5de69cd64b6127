# Compiler settings that every target shares.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Quick or Debug" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1")
set(CMAKE_CXX_FLAGS_QUICK "-O0 -g1")
add_compile_options(-Wall -Wextra -Werror -pipe)

find_program(JARHOST_CCACHE ccache)
if(JARHOST_CCACHE)
  # The sloppiness is what ccache needs to work with precompiled headers.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime "${JARHOST_CCACHE}")
endif()

# Adds every .cpp file of each folder to a target, as one unity batch per folder.
function(jarhost_add_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${JARHOST_UNITY} UNITY_BUILD_MODE GROUP)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp")
    string(MAKE_C_IDENTIFIER "${folder}" batch)
    target_sources(${target} PRIVATE ${sources})
    if(sources)
      set_source_files_properties(${sources} PROPERTIES UNITY_GROUP "${batch}")
    endif()
  endforeach()
endfunction()
