// A library on the embedder's class path may open a file or start a pool for itself while it serves a plugin, as a
// shared logger does when it rolls its file over. The stack cannot tell that from the same library working for the
// plugin alone. What tells is whether the library's statics still lead to the thing when the plugin goes.
#pragma once

#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// For a resource, pool or java.lang.Thread that was made with such a library's frames above the owner's.
void note_made_through_library(Owner& owner, Object* object);

// While the world is stopped, before the owner's threads are doomed: gives up those that a library has kept.
void leave_to_libraries(Owner& owner);

}  // namespace jarhost::vm
