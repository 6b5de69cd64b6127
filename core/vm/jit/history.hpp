// What the JIT remembers of a method. Like the profile it is written without locks, and lives in the method's arena.
#pragma once

#include <atomic>

#include "core/vm/jit/ir/graph.hpp"

namespace jarhost::vm::jit {

enum class Tier : u8 {
  None,
  Quick,  // Inlines little, skips the passes, and goes on with the profile.
  Full,
};

struct History {
  i32 countdown;     // Quick code counts its calls and its loops' rounds here.
  u32 full_size;     // The nodes of its last full code.
  u16 method_exits;  // Deoptimisations since the code was made.
  u16 loop_exits;
  u8 compilations;  // Saturates.
  u8 relearnings;   // How often its code was given up for deoptimising.
  u8 failures;
  Tier tier;  // Of its last code.
  bool is_warm;
  bool has_new_raises;      // Since its code was made, it has raised where it had not.
  std::atomic<u8*> failed;  // For each instruction, a bit for each Reason.
};

History& history_of(Code& code);
bool has_failed(const Site& site);
void note_failure(const Site& site);

}  // namespace jarhost::vm::jit
