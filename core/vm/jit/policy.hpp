// When a method is compiled, and how well.
#pragma once

#include "core/vm/interpreter/code.hpp"

namespace jarhost::vm::jit {

// In History::countdown a call counts as this many rounds of a loop.
inline constexpr i32 kCallWeight = 8;

// Quick code calls this, without a safepoint. Not 0 if it should leave, since full code is there for `loop`.
i32 quick_code_is_hot(Code* code, LoopInsn* loop);

}  // namespace jarhost::vm::jit
