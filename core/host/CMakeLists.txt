find_package(Boost 1.81 REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_library(JARHOST_LIBDEFLATE deflate REQUIRED)
find_library(JARHOST_LIBZIP zip REQUIRED)

set(host_jar "${CMAKE_CURRENT_BINARY_DIR}/jarhost-host.jar")
jarhost_add_jar(jarhost_host_java OUTPUT "${host_jar}" SOURCES java JAVAC_FLAGS -XDstringConcat=inline)

add_library(jarhost_host STATIC)
jarhost_add_folders(jarhost_host . support jars jvm logs loading running unloading state registry)
target_include_directories(jarhost_host PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(jarhost_host PRIVATE jarhost_jni_headers Boost::headers fmt::fmt OpenSSL::Crypto spdlog::spdlog
                                           SQLite::SQLite3 Threads::Threads "${JARHOST_LIBDEFLATE}" "${JARHOST_LIBZIP}"
                                           ${CMAKE_DL_LIBS})

# Both jars are part of the executable.
add_dependencies(jarhost_host jarhost_spi jarhost_host_java)
set_source_files_properties(
  embedded_jars.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON OBJECT_DEPENDS "${JARHOST_SPI_JAR};${host_jar}"
                               COMPILE_DEFINITIONS "JARHOST_SPI_JAR=\"${JARHOST_SPI_JAR}\";JARHOST_HOST_JAR=\"${host_jar}\"")
