// Where this library lies.
#pragma once

#include <dlfcn.h>

#include <climits>
#include <cstdlib>
#include <string>

namespace jarhost::vm {

inline std::string own_folder() {
  Dl_info library{};
  char path[PATH_MAX];
  if (dladdr(reinterpret_cast<void*>(&own_folder), &library) == 0 || realpath(library.dli_fname, path) == nullptr) {
    return {};
  }
  const std::string file = path;
  return file.substr(0, file.rfind('/'));
}

}  // namespace jarhost::vm
