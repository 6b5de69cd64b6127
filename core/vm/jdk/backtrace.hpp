// Stack traces as Java sees them.
#pragma once

#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// Throwable.fillInStackTrace. Leaves the trace empty when there is no memory for it.
void fill_in_stack_trace(Thread& thread, Handle throwable);

// The StackTraceElement[] of a java.lang.Thread, with at most `max_depth` elements. Null if the thread is not alive.
Object* stack_trace_of(Thread& thread, Handle java_thread, i32 max_depth);

}  // namespace jarhost::vm
