find_package(Boost 1.81 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(spdlog REQUIRED)
# Only the text format is wanted; the package's CMake file would also ask for its web server and for curl.
find_library(JARHOST_PROMETHEUS prometheus-cpp-core REQUIRED)

add_library(jarhost_http STATIC)
jarhost_add_folders(jarhost_http . transport)
jarhost_embed_folder(jarhost_http console_files console)
jarhost_embed_folder(jarhost_http description_files description)
# One of Beast's assertions fails on a sound request: an empty chunked body whose last line arrives in pieces.
target_compile_definitions(jarhost_http PRIVATE BOOST_ASIO_NO_DEPRECATED BOOST_ASIO_DISABLE_CO_AWAIT
                                                BOOST_DISABLE_ASSERTS)
target_link_libraries(jarhost_http PUBLIC jarhost_host fmt::fmt
                      PRIVATE jarhost_endpoints Boost::headers OpenSSL::SSL spdlog::spdlog)

# Mostly JSON, which takes long to optimise and gains little.
add_library(jarhost_endpoints OBJECT)
jarhost_add_folders(jarhost_endpoints endpoints)
target_compile_options(jarhost_endpoints PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(jarhost_endpoints PRIVATE fmt::fmt nlohmann_json::nlohmann_json "${JARHOST_PROMETHEUS}")
