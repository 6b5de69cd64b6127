// The first half of a full collection.
#pragma once

#include "core/vm/heap/discovered_references.hpp"

namespace jarhost::vm {

// While the world is stopped. Marks the live objects in live_map and the live loaders, processes references, and
// clears the weak cells of the dead.
void mark_live_objects(const SoftReferencePolicy& soft_references);

// Afterwards. A class is marked with its home, unless that has been revoked.
bool is_class_marked(const Class& type);

}  // namespace jarhost::vm
