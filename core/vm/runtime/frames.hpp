// A thread's Java stack: interpreted frames on a stack of their own, compiled frames on the native one.
//
// Each entry into the interpreter, from C++ or from compiled code, pushes an entry frame. That saves
// Thread::compiled_exit and clears it. So a walk alternates: the compiled frames behind the exit, if there is one; the
// interpreted frames down to an entry frame; the compiled frames behind the exit which that saved; and so on.
#pragma once

#include "core/vm/base/function_ref.hpp"
#include "core/vm/loading/members.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// Registers follow the header, with the arguments first.
struct Frame {
  Frame* caller;
  Method* method;  // Null in an entry frame.
  union {
    // The instruction under way. Null in a native or builtin method, and before the first instruction: then the
    // arguments are the frame's only values.
    Insn* pc;
    void* saved_compiled_exit;  // In an entry frame.
  };

  Slot* registers() { return reinterpret_cast<Slot*>(this + 1); }
  Frame* next() { return reinterpret_cast<Frame*>(reinterpret_cast<char*>(this) + size()); }
  [[nodiscard]] std::size_t size() const { return method == nullptr ? sizeof(Frame) : method->frame_size; }
};

// One Java method's activation, be it interpreted, native, compiled or inlined.
struct Activation {
  Method* method;
  const Insn* pc;  // Null in a native or builtin method.

  [[nodiscard]] i32 bci() const;  // -1 without a pc.
};

// From the top down, until `visit` returns false. The thread is the calling one, or stopped. When it is the calling
// one, `visit` may reach a safepoint.
void for_each_activation(Thread& thread, FunctionRef<bool(const Activation&)> visit);

void visit_frame_roots(Thread& thread, RootVisitor visit);

// "\tat java.lang.Thread.run(Thread.java:840)\n" for each activation.
std::string describe_stack(Thread& thread);

}  // namespace jarhost::vm
