// One collection from start to end, with its bookkeeping.
#pragma once

#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

enum class Collection : u8 {
  Minor,
  Full,
  Requested,  // A full one that also gives all free memory back.
  LastResort  // A full one that clears every soft reference.
};

// Stops the world, if it is not stopped yet. False, with nothing done, while a JNI critical region stays open.
bool collect(Thread& thread, Collection kind, const char* cause);

// Collects fully, and visits every object that is left while the world is still stopped. The caller alone waits a
// while for critical regions to close; false if they do not.
bool collect_and_visit(Thread& thread, const char* cause, FunctionRef<void(Object*)> visit);

// The part of the method area that a full collection might free.
struct UnloadableMetadata {
  std::size_t loaders = 0;
  std::size_t bytes = 0;
};
UnloadableMetadata unloadable_metadata();

// How many there have been; it tells a thread whether another has collected while it waited.
u64 collection_count();

}  // namespace jarhost::vm
