// Methods of the JDK that the VM implements itself, written as ordinary typed functions.
#pragma once

#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "core/vm/loading/class.hpp"
#include "core/vm/runtime/handles.hpp"

namespace jarhost::vm {

struct BuiltinBinding {
  std::string_view name;
  std::string_view descriptor;
  Builtin function;
};

// Sets Method::builtin for the methods of a boot class that is being linked.
void bind_builtins(Class& type);

template <class T>
T builtin_argument(Slot& slot) {
  if constexpr (std::is_same_v<T, Handle>) {
    return Handle{reinterpret_cast<Ref*>(&slot)};
  } else {
    return from_slot<T>(slot);
  }
}

// `Function` takes a Thread&, then the receiver if there is one, then the arguments. A reference is a Handle or, where
// no safepoint follows, a pointer.
template <auto Function>
Slot as_builtin(Thread& thread, Slot* arguments) {
  return [&]<class Result, class... Args>(Result (*)(Thread&, Args...)) {
    return [&]<std::size_t... Position>(std::index_sequence<Position...>)->Slot {
      if constexpr (std::is_void_v<Result>) {
        Function(thread, builtin_argument<Args>(arguments[Position])...);
        return 0;
      } else {
        return to_slot(Function(thread, builtin_argument<Args>(arguments[Position])...));
      }
    }
    (std::index_sequence_for<Args...>{});
  }(Function);
}

template <auto Function>
constexpr BuiltinBinding bind(std::string_view name, std::string_view descriptor) {
  return {name, descriptor, &as_builtin<Function>};
}

// Of java.lang.invoke.MethodHandleNatives.
std::span<const BuiltinBinding> method_handle_builtins();

}  // namespace jarhost::vm
