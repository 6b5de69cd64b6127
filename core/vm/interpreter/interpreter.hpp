// Ways into the interpreter, besides those of runtime/calls.hpp.
#pragma once

#include "core/vm/interpreter/code.hpp"
#include "core/vm/runtime/frames.hpp"

namespace jarhost::vm {

// For deoptimisation: push an entry frame, then the frames from the outermost in, fill in their registers and pcs, and
// resume. Registers start as zero. Neither push reaches a safepoint or fails, since the stack keeps a reserve.
Frame* push_entry_frame(Thread& thread);
Frame* push_frame(Thread& thread, Code& code);

// Runs the top frame from its pc, or with an exception pending, looks for that pc's handler first. Every frame below
// must be at a call, which receives the result. Returns at the entry frame, which it pops, with any exception pending.
Slot resume_interpreter(Thread& thread) noexcept;

// Links an instruction of `method`, as its first run does. May load and initialise classes.
void link_instruction(Thread& thread, Method& method, Insn& insn);

// The quick form of invokeBasic and the linkTo methods; Link for the other signature-polymorphic methods.
Op basic_call_form(const Method& polymorphic);

Array* new_multi_array(Thread& thread, Class& array_type, std::span<const i32> lengths);

}  // namespace jarhost::vm
