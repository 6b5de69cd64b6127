// Interned strings, held weakly.
#pragma once

#include "core/vm/base/values.hpp"

namespace jarhost::vm {

// The interned string equal to `string`, which is entered if there is none. Reaches no safepoint.
Object* intern_string(Object* string);

}  // namespace jarhost::vm
