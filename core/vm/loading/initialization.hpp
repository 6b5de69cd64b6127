// Which classes are being initialised.
#pragma once

#include "core/vm/base/function_ref.hpp"
#include "core/vm/loading/class.hpp"

namespace jarhost::vm {

// Whether `thread` has begun, and not finished, a class that fits. It costs nothing for the depth of the thread's
// stack, so it may be asked at every frame of an unwinding. Reaches no safepoint.
bool is_initializing(const Thread& thread, FunctionRef<bool(const Class&)> fits);

}  // namespace jarhost::vm
