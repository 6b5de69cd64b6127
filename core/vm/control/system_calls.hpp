// Waking a thread that the JDK's native code has blocked on something that cannot be closed, such as standard input.
#pragma once

#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// While the world is stopped. If the thread waits in a system call that reads, opens or locks a file, that call fails,
// and so the JDK raises an IOException.
void cancel_system_call(const Thread& blocked);

}  // namespace jarhost::vm
