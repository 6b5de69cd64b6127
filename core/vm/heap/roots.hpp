// The collector's view of the cells outside the heap. All of it runs while the world is stopped.
#pragma once

#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// Every strong root that is neither a thread's nor a loader's.
void visit_shared_roots(RootVisitor visit);

// The visitor sets a dead object's cell to null.
void visit_weak_roots(RootVisitor visit);
void visit_interned_strings(RootVisitor visit, bool only_young);

// The head of the pending list; see references.hpp.
Ref& pending_reference_root();

}  // namespace jarhost::vm
