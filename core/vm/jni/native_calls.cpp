// Calls a native method's C function with no stub and no libffi.
//
// The C conventions of x86-64 and AArch64 Linux fill integer and floating-point registers independently, and put what
// is left on the stack, a word each. So one C++ signature with every register and enough stack words can call any
// function: the callee ignores what it did not declare. A float travels in the low half of its double or word.
#include "core/vm/jni/native_calls.hpp"

#include <array>

#include "core/vm/jni/jni_state.hpp"
#include "core/vm/jni/jni_table.hpp"
#include "core/vm/jni/native_libraries.hpp"
#include "core/vm/loading/loader.hpp"
#include "core/vm/runtime/monitors.hpp"

namespace jarhost::vm {
namespace {

#if defined(__x86_64__)
constexpr std::size_t kIntegerRegisters = 6;
#elif defined(__aarch64__)
constexpr std::size_t kIntegerRegisters = 8;
#else
#error "The C calling convention of this processor is not described"
#endif
constexpr std::size_t kFloatRegisters = 8;
constexpr std::size_t kFirstStackWord = kIntegerRegisters + kFloatRegisters;
constexpr std::size_t kFewStackWords = 8;
constexpr std::size_t kMostStackWords = 256;

// Integer registers, floating-point registers, then the stack.
using NativeWords = std::array<u64, kFirstStackWord + kMostStackWords>;

struct ArgumentPlace {
  u16 word;
  bool is_reference;
};

struct NativeCallPlan {
  Slot (*caller)(void* function, const NativeWords& words);
  std::span<ArgumentPlace> places;
};

template <std::size_t kWord>
using NativeWord = std::conditional_t < kWord >= kIntegerRegisters&& kWord<kFirstStackWord, double, u64>;

template <class Result, std::size_t kStackWords>
Slot call_with_words(void* function, const NativeWords& words) {
  return [&]<std::size_t... kWord>(std::index_sequence<kWord...>) {
    const auto typed = reinterpret_cast<Result (*)(NativeWord<kWord>...)>(function);
    return std::bit_cast<Slot>(typed(std::bit_cast<NativeWord<kWord>>(words[kWord])...));
  }
  (std::make_index_sequence<kFirstStackWord + kStackWords>{});
}

template <class Result>
auto caller_for(std::size_t stack_words) {
  if (stack_words == 0) return call_with_words<Result, 0>;
  return stack_words <= kFewStackWords ? call_with_words<Result, kFewStackWords>
                                       : call_with_words<Result, kMostStackWords>;
}

constexpr bool is_floating(Kind kind) { return kind == Kind::Float || kind == Kind::Double; }

const NativeCallPlan& plan_of(Method& method) {
  if (void* known = method.native_call.load(std::memory_order_acquire)) return *static_cast<NativeCallPlan*>(known);
  Arena& arena = method.holder->home->arena;
  auto& plan = arena.make<NativeCallPlan>();
  plan.places = arena.make_array<ArgumentPlace>(method.argument_count);
  u16 next_integer = method.is_static() ? 2 : 1;  // After the JNIEnv and the class.
  u16 next_float = kIntegerRegisters;
  u16 next_stack = kFirstStackWord;
  method.for_each_argument([&](unsigned position, Kind kind) {
    u16& next_register = is_floating(kind) ? next_float : next_integer;
    const bool fits = next_register < (is_floating(kind) ? kFirstStackWord : kIntegerRegisters);
    plan.places[position] = {(fits ? next_register : next_stack)++, kind == Kind::Reference};
  });
  const std::size_t stack_words = next_stack - kFirstStackWord;
  plan.caller = is_floating(method.result) ? caller_for<double>(stack_words) : caller_for<u64>(stack_words);
  method.native_call.store(&plan, std::memory_order_release);
  return plan;
}

Slot run_native(Thread& thread, Method& method, void* function, Slot* arguments) {
  const NativeCallPlan& plan = plan_of(method);
  NativeWords words;  // What no argument fills is passed on, but never read.
  words[0] = reinterpret_cast<u64>(env_of(thread));
  words[1] = reinterpret_cast<u64>(&method.holder->mirror_ref);
  for (const ArgumentPlace place : plan.places) {
    Slot& argument = *arguments++;
    // The argument's own slot is a root, and so serves as its local reference.
    const u64 reference = from_slot<Ref>(argument) == Ref::Null ? 0 : reinterpret_cast<u64>(&argument);
    words[place.word] = place.is_reference ? reference : argument;
  }
  const Kind kind = method.result;
  const NativeCallFrame frame{thread};
  enter_native(thread);
  const u64 result = plan.caller(function, words);
  leave_native(thread);
  return thread.has_exception() ? 0 : slot_of_native(kind, result);
}

Slot run_native_locked(Thread& thread, Method& method, void* function, Slot* arguments) {
  const HandleScope scope{thread};
  const Handle lock = thread.hold(method.is_static() ? method.holder->mirror() : from_slot<Object*>(arguments[0]));
  enter_monitor(thread, lock.get());
  const Slot result = run_native(thread, method, function, arguments);
  if (!try_exit_monitor(thread, lock.get()) && !thread.has_exception()) raise(thread, JavaError::IllegalMonitorState);
  return result;
}

}  // namespace

Slot call_native(Thread& thread, Method& method, Slot* arguments) noexcept {
  try {
    check_native_stack(thread);
    void* function = method.native_code.load(std::memory_order_acquire);
    if (function == nullptr) [[unlikely]] {
      function = find_native_function(thread, method);
      method.native_code.store(function, std::memory_order_release);
    }
    return (method.is(kAccSynchronized) ? run_native_locked : run_native)(thread, method, function, arguments);
  } catch (const JavaThrow&) {
    return 0;
  }
}

}  // namespace jarhost::vm
