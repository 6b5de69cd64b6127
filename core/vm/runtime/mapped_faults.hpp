// An access to a mapped file that has been cut short raises InternalError, rather than ending the process.
#pragma once

#include "core/vm/base/function_ref.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// For the SIGBUS handler. Steps over the access, and has the thread raise at its next poll. False if the fault is of
// another kind.
bool survive_mapped_fault(void* signal_context);

// Runs code that touches only raw memory, and raises at once if that faults.
void guard_bulk_access(Thread& thread, FunctionRef<void()> access);

[[noreturn]] void raise_mapped_fault(Thread& thread);

inline void raise_if_access_faulted(Thread& thread) {
  if ((thread.requests.load(std::memory_order_relaxed) & kMappedFaultRequest) != 0) [[unlikely]]
    raise_mapped_fault(thread);
}

}  // namespace jarhost::vm
