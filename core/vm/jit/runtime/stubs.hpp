// The pieces of machine code that all compiled methods share, and the C++ behind them.
#pragma once

#include "core/vm/jit/runtime/code_cache.hpp"
#include "core/vm/loading/class.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm::jit {

// Known before it is made, since every Method starts with it.
inline constexpr CodeAddress kInterpreterBridge = kCodeBase;

// What enter_few passes on the stack.
inline constexpr unsigned kFewStackArguments = 4;

struct Stubs {
  // From C++. `arguments` fills the registers and then as many stack slots as the stub has; `extra` goes into rax.
  using Enter = Slot (*)(Thread* thread, const void* entry, const Slot* arguments, const void* extra);
  Enter enter_few;
  Enter enter_many;

  // These stand in for a method, which rax names.
  CodeAddress interface_call;
  CodeAddress entry_check;   // The stack is nearly full, or a request waits.
  CodeAddress runtime_call;  // rax is a Builtin, and all arguments are on the stack.

  CodeAddress unwind;  // Jumped to in place of returning, with an exception pending.
  CodeAddress deoptimize;
  CodeAddress deoptimize_on_return;

  // These take r11 and then xmm15, answer in r11, and keep the other registers.
  struct SlowPaths {
    CodeAddress poll;
    CodeAddress new_object;
    CodeAddress new_array;
    CodeAddress monitor_enter;
    CodeAddress monitor_exit;
  };
  SlowPaths keeping_all;
  SlowPaths keeping_general;  // For where no vector register is in use.
  CodeAddress is_subtype;     // Answers in the zero flag, and reaches no safepoint.
};
inline Stubs stubs;

// Each of these is called with Thread::compiled_exit set, and leaves any exception pending.
// `registers` are the argument registers, and the return address and the other arguments follow.
Slot call_from_compiled(Thread& thread, Method& method, Slot* registers) noexcept;
Slot select_and_call(Thread& thread, Method& resolved, Slot* registers) noexcept;
Slot check_and_call(Thread& thread, Method& method, Slot* registers) noexcept;
Slot call_runtime(Thread& thread, Builtin function, Slot* arguments) noexcept;

void poll_slowly(Thread& thread) noexcept;
Ref new_object_slowly(Thread& thread, ClassId type) noexcept;
Ref new_array_slowly(Thread& thread, ClassId type, i32 length) noexcept;
void enter_monitor_slowly(Thread& thread, Ref object) noexcept;
void exit_monitor_slowly(Thread& thread, Ref object) noexcept;

// Finds the frame that takes the pending exception. Returns its exit slot, which then holds where to go on.
Slot* find_handler(Thread& thread) noexcept;

// Runs the rest of the top frame in the interpreter.
struct Deoptimized {
  Slot result;
  Slot* caller_exit;
};
Deoptimized deoptimize_top_frame(Thread& thread) noexcept;

}  // namespace jarhost::vm::jit
