# The collector, driven through JNI in the test's own process.
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_executable(jarhost_collector_test)
jarhost_add_folders(jarhost_collector_test .)
target_compile_options(jarhost_collector_test PRIVATE -O0 -g0)
target_compile_definitions(jarhost_collector_test PRIVATE "JARHOST_JDK=\"${JARHOST_JDK}\"")
target_link_libraries(jarhost_collector_test PRIVATE jarhost_jvm jarhost_jni_headers rapidcheck GTest::gtest_main)
add_test(NAME jarhost_collector_test COMMAND jarhost_collector_test)
set_tests_properties(jarhost_collector_test PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=20 max_size=300")
