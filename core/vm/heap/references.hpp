// java.lang.ref: the list through which the collector hands cleared references to the Reference Handler thread.
#pragma once

#include "core/vm/jdk/known.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// The collector runs only while the world is stopped, so refersTo and clear are plain accesses to this field.
inline KnownField<Object*> reference_referent{"java/lang/ref/Reference", "referent"};

// Neither reaches a safepoint. The references are linked through Reference.discovered.
bool has_pending_references();
Object* take_pending_references();

// Call it in Java state; it waits in Native state.
void wait_for_pending_references(Thread& thread);

}  // namespace jarhost::vm
