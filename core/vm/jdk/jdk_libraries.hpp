// Functions of the JDK's own native libraries that the VM calls.
#pragma once

#include <string_view>

namespace jarhost::vm {

// `library` is "java" for lib/libjava.so under vm_options.java_home. Null if it cannot be loaded, or lacks the symbol.
void* find_jdk_symbol(std::string_view library, const char* name);
// For what every JDK 17 has.
void* require_jdk_symbol(std::string_view library, const char* name);

template <class Function>
Function* jdk_function(std::string_view library, const char* name) {
  return reinterpret_cast<Function*>(require_jdk_symbol(library, name));
}

}  // namespace jarhost::vm
