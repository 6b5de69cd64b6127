// Hand-written stand-ins for the JDK's hottest loops. The compiler finds them through routines().
#pragma once

#include "core/vm/base/values.hpp"

namespace jarhost::vm::jit {

// For a boot class that is being linked: lets the interpreter use them too. Other builtins are bound later, and win.
void bind_routines(Class& type);

// What an ArrayCopy node calls: a C function of source, from, target, to and count.
const void* element_copier(Kind element);

}  // namespace jarhost::vm::jit
