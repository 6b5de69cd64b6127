// What ThreadMXBean counts that cannot be read off the threads that are alive.
#pragma once

#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// For threads that have a java.lang.Thread. Neither reaches a safepoint.
void count_thread_start(const Thread& thread);
void count_thread_end(const Thread& thread);

}  // namespace jarhost::vm
