// A StackOverflowError in the middle of a lock's own code would leave the lock broken for every thread. So that code,
// and a method with @ReservedStackAccess, may go on a little beyond the stack's limits. It is interpreted there, since
// compiled code checks the limit itself.
#pragma once

#include "core/vm/runtime/frames.hpp"

namespace jarhost::vm {

// Whether the top frame lies beyond a limit.
inline bool is_stack_used_up(const Thread& thread) {
  return reinterpret_cast<char*>(thread.top_frame) > thread.frame_limit ||
         reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) < thread.native_stack_limit;
}

// Raises StackOverflowError unless the top frame, which has not begun, may use the reserve.
void require_reserved_stack(Thread& thread);

}  // namespace jarhost::vm
