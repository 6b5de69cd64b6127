// Who counts as a caller.
#pragma once

#include "core/vm/loading/members.hpp"

namespace jarhost::vm::natives {

constexpr const char* kContextClass = "java/security/AccessControlContext";

// Reflection and method handles call on behalf of whoever called them.
bool only_forwards(const Method& method);

}  // namespace jarhost::vm::natives
