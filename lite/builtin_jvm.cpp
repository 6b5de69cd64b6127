#include "lite/builtin_jvm.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>
#include <stdexcept>

#include "core/host/host.hpp"

namespace jarhost::lite {

std::string builtin_jvm_library() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/jarhost/libjvm.so";
}

int run_java(int argc, char** argv) {
  using JavaMain = int (*)(const char* java_home, int argc, char** argv);
  const std::string home = host::builtin_jdk_home();
  // Global, because the JDK's own libraries link against its JVM_* functions.
  void* library = dlopen(builtin_jvm_library().c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* java_main = library != nullptr ? dlsym(library, "jarhost_java_main") : nullptr;
  if (java_main == nullptr) throw std::runtime_error(fmt::format("cannot load the built-in JVM: {}", dlerror()));
  return reinterpret_cast<JavaMain>(java_main)(home.c_str(), argc, argv);
}

}  // namespace jarhost::lite
