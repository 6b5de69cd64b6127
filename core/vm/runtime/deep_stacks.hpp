// A pooled thread outlives the call that overflowed its stack, and would keep those megabytes for ever.
#pragma once

#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// Both are for the calling thread.
void note_stack_overflow();
// After its outermost Java call: frees the memory of its stacks' unused parts, if one has overflowed.
void give_back_deep_stacks(const Thread& thread);

}  // namespace jarhost::vm
