// A husk is an instance of a revoked class that someone else still holds: a valid object of its surviving supertypes.
#pragma once

#include "core/vm/loading/class.hpp"

namespace jarhost::vm {

// What a call of `resolved`, a surviving supertype's method, runs on a husk. equals, hashCode and toString are
// Object's; another override falls back to the supertype's code; in place of abstract code, a void method returns and
// any other raises. Reaches no safepoint.
Method& select_for_husk(const Class& type, Method& resolved);

// While the world is stopped, and before the arena goes: makes the class's dispatch tables point outside it.
void redirect_dispatch(Class& type);

// For the collector. Nulls the references that a husk's revoked classes declared.
void cut_husk_references(Object* husk);

}  // namespace jarhost::vm
