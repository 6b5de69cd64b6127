#pragma once

#include <string_view>

namespace jarhost::http {

// A file that the build put into the executable; see cmake/EmbedFolder.cmake.
struct EmbeddedFile {
  std::string_view path;  // Within its folder.
  std::string_view bytes;
};

}  // namespace jarhost::http
