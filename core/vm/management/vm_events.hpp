// What the beans must be told as it happens, since it cannot be read off the VM later.
#pragma once

#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// For threads that have a java.lang.Thread. Neither reaches a safepoint.
void count_thread_start(const Thread& thread);
void count_thread_end(const Thread& thread);

// While the world is stopped. `cause` is a literal.
void note_collection_start();
void note_collection_end(bool minor, const char* cause);

}  // namespace jarhost::vm
