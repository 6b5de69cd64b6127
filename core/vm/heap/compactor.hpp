// The second half of a full collection.
#pragma once

#include <cstddef>

namespace jarhost::vm {

// While the world is stopped, after marking. Slides every live object, in address order, to the start of the old
// generation, which leaves the young one empty and every card clean. Where garbage is sparse, up to `most_gaps` bytes
// of it stay as gaps, so that the objects between them need not move.
void compact_heap(std::size_t most_gaps);

}  // namespace jarhost::vm
