// System.arraycopy.
#pragma once

#include "core/vm/heap/object.hpp"

namespace jarhost::vm {

struct Thread;

// False wherever copy_array would raise, having copied no more than that would. Reaches no safepoint.
bool try_copy_array(Object* source, i32 source_start, Object* target, i32 target_start, i32 count) noexcept;
// Reaches a safepoint only to raise.
void copy_array(Thread& thread, Object* source, i32 source_start, Object* target, i32 target_start, i32 count);

}  // namespace jarhost::vm
