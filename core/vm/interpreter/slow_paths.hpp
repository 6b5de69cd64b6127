// What the dispatch loop leaves to ordinary functions. The top frame's pc is up to date when they are called.
#pragma once

#include "core/vm/interpreter/interpreter.hpp"
#include "core/vm/runtime/exceptions.hpp"

namespace jarhost::vm {

// Runs the top frame until it returns to an entry frame, or an exception is pending.
Slot run_frames(Thread& thread);

// Does all that a call may need before the top frame, which has only its arguments, can start. False if it has run to
// its end elsewhere, as native or compiled code, and left `result` or a pending exception.
bool prepare_frame(Thread& thread, Frame& frame, Slot& result);

// At a Loop whose countdown is spent, or with a request to serve. False as above.
bool pass_loop(Thread& thread, Frame& frame, Slot& result);

// These leave an exception pending, and give what run_frames() returns then. A program may provoke one in each round
// of a loop, and a C++ `throw` would take most of that time.
Slot fail_with(Thread& thread, JavaError error, std::string_view message = {});
Slot fail_array_access(Thread& thread, const Array* array, i32 index);  // The array is null, or too short.
Slot fail_array_store(Thread& thread, const Class& value);
Slot fail_cast(Thread& thread, const Class& actual, const Class& wanted);

// For CallSpecialChecked.
[[noreturn]] void raise_bad_receiver(Thread& thread, const Class& receiver, const CallInsn& call);

Method& select_through_interface(Thread& thread, Class& receiver, const CallInsn& call);
// Raises if its class has been revoked.
Method& method_handle_target(Thread& thread, MethodId id);

void trace_instruction(const Frame& frame, const Insn& insn);

}  // namespace jarhost::vm
