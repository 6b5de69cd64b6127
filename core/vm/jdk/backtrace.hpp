// Stack traces as Java sees them.
#pragma once

#include <vector>

#include "core/vm/jdk/natives/stack_trace.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// Throwable.fillInStackTrace. Leaves the trace empty when there is no memory for it.
void fill_in_stack_trace(Thread& thread, Handle throwable);

using StackSnapshot = std::vector<natives::TraceEntry>;

// While the world is stopped. The caller's handle scope keeps the frames' classes alive.
StackSnapshot snapshot_stack(Thread& thread, Thread& target, i32 max_depth);
// As a StackTraceElement[].
Object* stack_trace_elements(Thread& thread, const StackSnapshot& stack);

}  // namespace jarhost::vm
