find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)

add_executable(jarhost)
jarhost_add_folders(jarhost .)
jarhost_embed_folder(jarhost template_files template)
target_compile_definitions(jarhost PRIVATE "JARHOST_VERSION=\"${PROJECT_VERSION}\"")
# This code runs once for each command, so the time to compile it matters more than the time to run it.
target_compile_options(jarhost PRIVATE $<$<CONFIG:Release>:-Og>)
target_link_options(jarhost PRIVATE LINKER:--as-needed,--gc-sections)
target_link_libraries(jarhost PRIVATE jarhost_http CLI11::CLI11 nlohmann_json::nlohmann_json spdlog::spdlog
                                      tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})
