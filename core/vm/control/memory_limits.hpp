// Holding owners to their memory limits. Objects carry no owner: each full collection attributes what is live.
#pragma once

#include <cstddef>

#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// After a full collection, with the world still stopped: stops the owners that are above their limit. True if one of
// them may get below it without its softly held objects, which the next collection then clears.
bool enforce_memory_limits(Thread& thread);

// Raises OutOfMemoryError if one object of this size is more than the acting owner may hold.
void check_large_allocation(Thread& thread, std::size_t size);

// A direct buffer's memory counts as live bytes of whoever keeps the buffer. Null if the class is not loaded.
const Class* direct_buffer_class();
std::size_t native_bytes_of(Object* direct_buffer);
// Before Unsafe.allocateMemory. Such memory fills no heap, so this collects when an owner has taken much of it.
void note_native_allocation(Thread& thread, std::size_t size);

// When no collection finds `size` bytes: stops the largest owner and frees what it holds. True if another try is worth
// it; false if no owner is to blame, or the calling thread is running for the one that is.
bool relieve_full_heap(Thread& thread, std::size_t size);

// As VmControl's.
bool is_collection_worthwhile(std::size_t most_garbage);

}  // namespace jarhost::vm
