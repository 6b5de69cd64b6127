// What the ArrayCopy node calls.
#pragma once

#include "core/vm/base/values.hpp"

namespace jarhost::vm::jit {

// A C function of source, from, target, to and count.
const void* element_copier(Kind element);

}  // namespace jarhost::vm::jit
