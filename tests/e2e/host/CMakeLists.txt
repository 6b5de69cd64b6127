# The tests of jars, loaders, state and unloading. They pack their jars from classes that are compiled once, here.
set(fixtures ../../fixtures/host)
set(fixtures_jar "${CMAKE_CURRENT_BINARY_DIR}/fixtures.jar")
set(libraries log4j-api.jar netty-common.jar netty-transport.jar)
list(TRANSFORM libraries PREPEND "${JARHOST_JAVA_LIBRARIES}/")
jarhost_add_jar(host_fixtures OUTPUT "${fixtures_jar}" SOURCES ${fixtures}/java
                CLASSPATH "${JARHOST_SPI_JAR}" ${libraries} DEPENDS jarhost_spi)

add_library(host_fixture_counter MODULE ${fixtures}/native/counter.cpp)
target_link_libraries(host_fixture_counter PRIVATE jarhost_jni_headers)

find_package(rapidcheck REQUIRED)
jarhost_add_e2e(host_e2e_test .)
add_dependencies(host_e2e_test host_fixtures host_fixture_counter)
target_link_libraries(host_e2e_test PRIVATE "${JARHOST_LIBZIP}" rapidcheck)
target_compile_definitions(
  host_e2e_test PRIVATE "FIXTURES_JAR=\"${fixtures_jar}\"" "COUNTER_LIBRARY=\"$<TARGET_FILE:host_fixture_counter>\""
                        "CASES_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}/${fixtures}/java/cases\""
                        "JAVA_LIBRARIES=\"${JARHOST_JAVA_LIBRARIES}\"")
