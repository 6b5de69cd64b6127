// Whose a new loader, pool, thread, file or socket is. What a plugin makes is its own, unless it only happened to be
// the first to need something that the JDK keeps for everyone.
#pragma once

#include <string_view>

#include "core/vm/loading/loader.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// On whose behalf the thread, which is the calling one or stopped, runs just now: the owner of its topmost plugin
// frame, or else its own; but null where the JDK acts for itself above that frame.
Owner* acting_owner(Thread& thread);
// The same without that exception.
Owner* served_owner(Thread& thread);
// Whether the initialiser of a class that is no plugin's is under way.
bool is_in_shared_initializer(Thread& thread);

// Whether a boot class, and so each of its subclasses, has the trait kOwnable.
bool is_ownable_class(std::string_view name);
// For each new instance of such a class. Reaches no safepoint.
void note_ownable(Thread& thread, Object* object);

// For a ClassLoader that no plugin made directly: that of its class or its parent.
Owner* inherited_owner(Object* class_loader);

// The executor whose worker a java.lang.Thread is, or null.
Object* pool_of(Object* java_thread);
void disown_if_pool(Object* object);

// Chooses the owner of a thread that is about to start, and counts the thread; the result is for Thread::owner.
// Raises if the owner is stopped or has all the threads that it may.
Owner* admit_thread(Thread& thread, Handle java_thread);

}  // namespace jarhost::vm
