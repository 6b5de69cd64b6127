# Only so that lint sees the targets: run.sh builds them, with clang.
find_package(fmt REQUIRED)
add_library(jarhost_fuzz_targets OBJECT EXCLUDE_FROM_ALL)
jarhost_add_folders(jarhost_fuzz_targets .)
target_link_libraries(jarhost_fuzz_targets PRIVATE fmt::fmt)
