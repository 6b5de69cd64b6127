// What compiled code assumes of the class hierarchy and of call sites, so that it is invalidated when that changes.
#pragma once

#include "core/vm/jit/backend/backend.hpp"
#include "core/vm/jit/compilation.hpp"

namespace jarhost::vm::jit {

// The one method that a call of `resolved` runs for every instance of `type` so far, or null.
Method* assume_only_target(Compilation& unit, Class& type, Method& resolved);

// In Java state. Throws if an assumption has broken already, or the cache is full.
void install_if_still_right(Compilation& unit, MachineCodePtr code);

}  // namespace jarhost::vm::jit
