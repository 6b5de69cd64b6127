// Finds the C function of a native method by its JNI name.
#pragma once

#include "core/vm/loading/class.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// Raises UnsatisfiedLinkError.
void* find_native_function(Thread& thread, const Method& method);

}  // namespace jarhost::vm
