#include "core/vm/jni/native_libraries.hpp"

#include <dlfcn.h>

#include <array>

#include "core/vm/base/options.hpp"
#include "core/vm/classfile/modified_utf8.hpp"
#include "core/vm/control/owned_libraries.hpp"
#include "core/vm/jdk/strings.hpp"
#include "core/vm/jni/jni_entry.hpp"
#include "core/vm/jni/native_calls.hpp"
#include "core/vm/loading/loader.hpp"
#include "core/vm/runtime/calls.hpp"

namespace jarhost::vm {
namespace {

void* core_native_library = nullptr;
KnownMethod loader_find_native{"java/lang/ClassLoader", "findNative", "(Ljava/lang/ClassLoader;Ljava/lang/String;)J"};

// The JNI specification's "Resolving Native Method Names".
std::string mangled(std::string_view name) {
  constexpr std::u16string_view kEscaped = u"_;[";
  std::string symbol;
  for (const char16_t unit : decode_modified_utf8(name)) {
    if ((unit >= '0' && unit <= '9') || ((unit | 0x20) >= 'a' && (unit | 0x20) <= 'z')) {
      symbol += static_cast<char>(unit);
    } else if (unit == '/') {
      symbol += '_';
    } else if (const std::size_t escape = kEscaped.find(unit); escape != std::u16string_view::npos) {
      symbol += fmt::format("_{}", escape + 1);
    } else {
      symbol += fmt::format("_0{:04x}", static_cast<unsigned>(unit));
    }
  }
  return symbol;
}

}  // namespace

bool load_core_native_library() {
  core_native_library = dlopen((vm_options.java_home + "/lib/libjava.so").c_str(), RTLD_LAZY);
  if (core_native_library == nullptr) fmt::print(stderr, "{}\n", dlerror());
  return core_native_library != nullptr;
}

void* find_native_function(Thread& thread, const Method& method) {
  if (method.has(kSignaturePolymorphic)) {
    raise(thread, JavaError::UnsupportedOperation,
          fmt::format("{}.{} cannot be invoked reflectively", method.holder->java_name(), method.name));
  }
  const std::string_view parameters =
      method.descriptor.substr(1, method.descriptor.size() - return_descriptor(method.descriptor).size() - 2);
  const std::string plain = fmt::format("Java_{}_{}", mangled(method.holder->name), mangled(method.name));
  const std::array symbols{plain, plain + "__" + mangled(parameters)};
  const Loader& loader = *method.holder->loader;
  for (const std::string& symbol : symbols) {
    if (void* function = loader.is_boot() ? dlsym(core_native_library, symbol.c_str()) : nullptr) return function;
  }
  const HandleScope scope{thread};
  const Handle class_loader = thread.hold(loader.object());
  for (const std::string& symbol : symbols) {
    const Handle name = thread.hold(new_string(thread, symbol));
    if (const i64 function = call<i64>(thread, loader_find_native, class_loader, name))
      return reinterpret_cast<void*>(function);
  }
  raise(thread, JavaError::UnsatisfiedLink, fmt::format("'{}'", describe(method)));
}

// libjava calls these for System.loadLibrary, in Native state.
extern "C" {

JNIEXPORT void* JVM_LoadLibrary(const char* path, jboolean throw_on_failure) {
  void* library = dlopen(path, RTLD_LAZY);
  if (library == nullptr && throw_on_failure != JNI_FALSE) {
    const std::string problem = fmt::format("{}: {}", path, dlerror());
    enter_vm(env_of(*current_thread()), [&](Thread& thread) { raise(thread, JavaError::UnsatisfiedLink, problem); });
  }
  if (library != nullptr) enter_vm(env_of(*current_thread()), [&](Thread& thread) { note_library(thread, library); });
  return library;
}

JNIEXPORT void JVM_UnloadLibrary(void* library) { close_library(library); }

JNIEXPORT void* JVM_FindLibraryEntry(void* library, const char* symbol) { return dlsym(library, symbol); }
}

}  // namespace jarhost::vm
