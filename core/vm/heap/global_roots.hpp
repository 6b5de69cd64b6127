// Cells outside the heap that the collector keeps up to date. A weak cell is set to null when its object dies.
#pragma once

#include "core/vm/base/values.hpp"

namespace jarhost::vm {

// None of these reaches a safepoint.
Ref* new_global_root(Object* object);
void delete_global_root(Ref* cell);
bool is_global_root(const Ref* cell);

Ref* new_weak_root(Object* object);
void delete_weak_root(Ref* cell);
bool is_weak_root(const Ref* cell);

}  // namespace jarhost::vm
