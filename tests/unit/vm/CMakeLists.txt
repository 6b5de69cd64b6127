# Parts of the VM that can be tested without booting it.
find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(jarhost_vm_tests)
jarhost_add_folders(jarhost_vm_tests .)
target_compile_options(jarhost_vm_tests PRIVATE -O0 -g0)
target_link_libraries(jarhost_vm_tests PRIVATE jarhost_vm GTest::gtest_main)
gtest_discover_tests(jarhost_vm_tests DISCOVERY_TIMEOUT 60)
