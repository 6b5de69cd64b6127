// Routines are ordinary typed functions that stand in for methods of the JDK. Compiled code calls them directly, and
// the interpreter as builtins. None reaches a safepoint or raises: where the method would raise, the routine declines.
#pragma once

#include <type_traits>
#include <utility>
#include <vector>

#include "core/vm/heap/object.hpp"
#include "core/vm/jit/routines/routines.hpp"
#include "core/vm/loading/class.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm::jit {

// An argument that is not null.
struct Instance {
  Ref ref;

  [[nodiscard]] Object* get() const { return decode(ref); }
};

// An array that is not null, seen as T's. They are `kSpan` of its own elements wide.
template <class T, int kSpan = 1>
struct Elements : Instance {
  [[nodiscard]] T* data() const { return static_cast<Array*>(get())->data<T>(); }
  [[nodiscard]] i32 size() const { return static_cast<u32>(static_cast<Array*>(get())->length) / kSpan; }
  [[nodiscard]] bool covers(i32 first, i32 count) const { return (first | count) >= 0 && count <= size() - first; }
};
using Bytes = Elements<u8>;
using Chars = Elements<u16>;
using CharsInBytes = Elements<u16, 2>;

// The result of a routine that may decline.
struct Outcome {
  i64 value;
};
inline constexpr Outcome kDecline{kDeclined};
inline constexpr Outcome kDone{0};

struct RoutineTable {
  std::vector<Routine> routines;
  std::vector<Builtin> builtins;

  template <auto Function>
  void add(std::string_view holder, std::string_view name, std::string_view descriptor, Effects effects) {
    [&]<class Result, class... Args>(Result (*)(Args...)) {
      unsigned position = 0;
      u8 non_null = 0;
      ((non_null |= std::is_base_of_v<Instance, Args> ? 1U << position : 0, ++position), ...);
      routines.push_back({holder, name, descriptor, reinterpret_cast<const void*>(Function), effects, non_null,
                          std::is_same_v<Result, Outcome>});
      builtins.push_back([](Thread& thread, Slot* arguments) {
        return call<Result, Args...>(Function, thread, arguments, std::index_sequence_for<Args...>{});
      });
    }(Function);
  }

 private:
  // Of the method whose builtin frame is on top.
  static Slot run_bytecode(Thread& thread, const Slot* arguments);

  template <class T>
  static T argument(Slot slot) {
    if constexpr (std::is_base_of_v<Instance, T>) {
      return std::bit_cast<T>(static_cast<u32>(slot));
    } else {
      return from_slot<T>(slot);
    }
  }

  template <class Result, class... Args, std::size_t... kAt>
  [[gnu::always_inline]] static Slot call(Result (*function)(Args...), Thread& thread, const Slot* arguments,
                                          std::index_sequence<kAt...> /*positions*/) {
    if (((std::is_base_of_v<Instance, Args> && from_slot<Ref>(arguments[kAt]) == Ref::Null) || ...))
      return run_bytecode(thread, arguments);
    if constexpr (std::is_void_v<Result>) {
      function(argument<Args>(arguments[kAt])...);
      return 0;
    } else {
      const Slot result = to_slot(function(argument<Args>(arguments[kAt])...));
      return std::is_same_v<Result, Outcome> && result == to_slot(kDecline) ? run_bytecode(thread, arguments) : result;
    }
  }
};

// Each adds those that this processor can run.
void add_object_routines(RoutineTable& table);
void add_array_routines(RoutineTable& table);
void add_string_routines(RoutineTable& table);
void add_math_routines(RoutineTable& table);
void add_big_integer_routines(RoutineTable& table);
void add_digest_routines(RoutineTable& table);
void add_cipher_routines(RoutineTable& table);

}  // namespace jarhost::vm::jit
