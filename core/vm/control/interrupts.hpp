// Thread.interrupt, which does not let a plugin reach threads that work for others.
#pragma once

#include "core/vm/runtime/handles.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// A plugin's own call has no effect unless the thread is that plugin's, or is in its code just now. What the JDK or a
// shared library does for it, as in Future.cancel, is not restricted: they know whose task the thread is running.
void interrupt_thread(Thread& thread, Handle java_thread);

}  // namespace jarhost::vm
