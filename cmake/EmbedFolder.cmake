# Puts a folder's files into a target, as `std::span<const http::EmbeddedFile> jarhost::FUNCTION()`.
function(jarhost_embed_folder target function folder)
  set(folder "${CMAKE_CURRENT_SOURCE_DIR}/${folder}")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS "${folder}/*")
  foreach(file IN LISTS files)
    file(RELATIVE_PATH path "${folder}" "${file}")
    string(MAKE_C_IDENTIFIER "${function}_${path}" symbol)
    string(APPEND declarations
           "asm(R\"(.pushsection .rodata; ${symbol}: .incbin \"${file}\"; ${symbol}_end: .popsection)\");\n"
           "extern \"C\" const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND rows "      {\"${path}\", {${symbol}, ${symbol}_end}},\n")
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${function}.cc")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include <span>
#include "http/embedded.hpp"
@declarations@
namespace jarhost {
std::span<const http::EmbeddedFile> @function@() {
  static const http::EmbeddedFile files[]{
@rows@  };
  return files;
}
}
]])
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${files}" SKIP_UNITY_BUILD_INCLUSION ON
                                                     SKIP_PRECOMPILE_HEADERS ON)
  target_sources(${target} PRIVATE "${source}")
endfunction()
