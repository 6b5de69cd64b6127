// The second half of a full collection.
#pragma once

namespace jarhost::vm {

// While the world is stopped, after marking. Slides every live object, in address order, to the start of the old
// generation, which leaves the young one empty and every card clean.
void compact_heap();

}  // namespace jarhost::vm
