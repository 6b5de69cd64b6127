#include "core/vm/jdk/jdk_libraries.hpp"

#include <dlfcn.h>

#include "core/vm/base/options.hpp"
#include "core/vm/base/text.hpp"

namespace jarhost::vm {

void* find_jdk_symbol(std::string_view library, const char* name) {
  void* handle = dlopen(fmt::format("{}/lib/lib{}.so", vm_options.java_home, library).c_str(), RTLD_LAZY);
  return handle == nullptr ? nullptr : dlsym(handle, name);
}

void* require_jdk_symbol(std::string_view library, const char* name) {
  void* symbol = find_jdk_symbol(library, name);
  if (symbol == nullptr) fatal(fmt::format("The JDK in {} is damaged: {}", vm_options.java_home, dlerror()));
  return symbol;
}

}  // namespace jarhost::vm
