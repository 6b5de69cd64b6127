// An owner's files, sockets and child processes. They are closed through their Java objects, never by number, so the
// JDK's own state stays true and a reused descriptor is never hit.
#pragma once

#include <string_view>

#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

bool is_resource_class(std::string_view name);

// Remembers the object if it is a resource. Reaches no safepoint.
void note_resource(Owner& owner, Object* object);
// Raises if `object` is a file or a socket, and the owner already has half of the descriptors that the process may
// have.
void check_descriptor_share(Thread& thread, Owner& owner, Object* object);
// While the world is stopped: a thread that waits on one of the JDK's pooled connections has made it its own.
void claim_blocking_sockets(Owner& owner, Thread& blocked);

// Returns how many were still open. Raises nothing.
u32 close_resources(Thread& thread, Owner& owner);

}  // namespace jarhost::vm
