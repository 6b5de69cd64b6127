// All that the rest of the VM knows of the JIT.
#pragma once

#include <optional>
#include <span>

#include "core/vm/interpreter/code.hpp"
#include "core/vm/runtime/frames.hpp"

namespace jarhost::vm::jit {

// Before any class is loaded; and once the class library is up.
void initialize();
void start(Thread& thread);

// The first value of every Method::entry.
const void* interpreter_bridge();

// The interpreter calls these when a countdown runs out, and refills it with the answer. Neither raises.
// A method whose `compiled` is set is entered through call_compiled instead, for as long as its countdown stays 0.
i32 method_is_warm(Thread& thread, Code& code);
i32 loop_is_warm(Thread& thread, Code& code, LoopInsn& loop);

// Both leave any exception pending. `arguments` lie in a frame that has just been popped, so they are no roots.
Slot call_compiled(Thread& thread, Method& method, const Slot* arguments) noexcept;
// Runs the rest of the top frame, which is at a Loop, in compiled code if there is some. The frame is then popped
// (Thread::top_frame is its caller) before that code starts, and its registers are copied before any safepoint.
// If the code deoptimises, frames are there again on return, and the result means nothing.
std::optional<Slot> try_replace_frame(Thread& thread, Frame& frame) noexcept;

// The compiled frames behind one exit (see frames.hpp), from the top down. False if `visit` said so.
bool for_each_activation(void* compiled_exit, FunctionRef<bool(const Activation&)> visit);
// Their references, and the mirror of every class whose code they run.
void visit_frame_roots(void* compiled_exit, RootVisitor visit);

// Objects that compiled code refers to, and a compilation under way. They are weak in a full collection: code that
// refers to a dead object is dropped. The visitor updates a cell, or for a dead object sets it to null.
void visit_code_roots(RootVisitor visit, bool only_young);
void visit_compiler_roots(RootVisitor visit);  // Strong.

// A class has been entered in the hierarchy, but has no instance yet. May stop the world.
void class_was_defined(Thread& thread, Class& type);
// A call site's target has just changed. May stop the world.
void call_site_has_changed(Thread& thread, Handle call_site);

// While the world is stopped. Drops all code of these loaders, and all that inlined or assumed anything of theirs.
void loaders_will_go(Thread& thread, std::span<Loader* const> loaders);
// While the world is stopped, or on the thread itself: each of its compiled frames goes on in the interpreter when it
// is returned to.
void deoptimize_stack(Thread& thread);

struct Usage {
  std::size_t code_bytes;
  std::size_t compiled_methods;
  u64 compile_nanos;
};
Usage usage();

}  // namespace jarhost::vm::jit
