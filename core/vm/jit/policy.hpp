// When a method is compiled, and how well.
#pragma once

#include "core/vm/jit/history.hpp"

namespace jarhost::vm::jit {

// In History::countdown a call counts as this many rounds of a loop.
inline constexpr i32 kCallWeight = 8;

// How often code may deoptimise before it is compiled again.
int exits_to_bear(const History& history);
void note_relearning(History& history);
// Its code has been dropped so often that it should assume nothing of other loaders' classes, or of call sites.
bool must_be_cautious(const History& history);

// Quick code calls this, without a safepoint. Not 0 if it should leave, since full code is there for `loop`.
i32 quick_code_is_hot(Code* code, LoopInsn* loop);

}  // namespace jarhost::vm::jit
