find_package(fmt REQUIRED)
find_package(GTest REQUIRED)

add_executable(host_unit_test)
jarhost_add_folders(host_unit_test .)
target_compile_options(host_unit_test PRIVATE -O0 -g0)
target_link_libraries(host_unit_test PRIVATE jarhost_host fmt::fmt GTest::gmock_main)
add_test(NAME host_unit_test COMMAND host_unit_test)
