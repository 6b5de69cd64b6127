// A check of the collector's invariants, for -Xjarhost:verify-heap.
#pragma once

namespace jarhost::vm {

// While the world is stopped. Every reachable reference must point at a whole object of a live class, and an old slot
// with a young object must lie in a dirty card. Else it ends the process, naming the holder.
void verify_heap(const char* when);

}  // namespace jarhost::vm
