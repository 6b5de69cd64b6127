# The built-in JVM: a drop-in libjvm.so for OpenJDK 17.
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

add_library(jarhost_vm OBJECT)
jarhost_add_folders(jarhost_vm base classfile verifier heap loading runtime interpreter jni jdk jdk/generated jdk/natives management launcher control)
jarhost_add_folders(jarhost_vm jit jit/ir jit/builder jit/passes jit/backend jit/runtime jit/routines)
set_target_properties(jarhost_vm PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                            VISIBILITY_INLINES_HIDDEN ON)
# The heap is read through many types, Java's integers wrap, and its floating point is never fused.
target_compile_options(jarhost_vm PRIVATE -fno-strict-aliasing -fwrapv -ffp-contract=off -fno-math-errno -fno-plt
                                          -Wno-invalid-offsetof)
target_precompile_headers(jarhost_vm PRIVATE precompiled.hpp)
target_link_libraries(jarhost_vm PUBLIC fmt::fmt jarhost_jni_headers Threads::Threads ${CMAKE_DL_LIBS})

add_library(jarhost_jvm SHARED)
target_link_libraries(jarhost_jvm PRIVATE jarhost_vm)
target_link_options(jarhost_jvm PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" "LINKER:-z,defs")
set_target_properties(jarhost_jvm PROPERTIES OUTPUT_NAME jvm LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/jarhost"
                                             LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

# Merging the handlers' tails, or hoisting their loads, would undo the interpreter's threading.
set_source_files_properties(interpreter/dispatch.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS
                            "-fno-gcse;-fno-tree-vectorize;$<$<NOT:$<BOOL:${CMAKE_DISABLE_PRECOMPILE_HEADERS}>>:-fno-crossjumping;-fno-tree-tail-merge>")
