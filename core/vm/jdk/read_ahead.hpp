// While the main thread runs the first phase of the boot, another loads the classes of the later phases.
#pragma once

#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

void start_read_ahead();
// Before java.base is defined, which gives every class so far its module. No class is read ahead after this.
void stop_read_ahead(Thread& thread);

}  // namespace jarhost::vm
