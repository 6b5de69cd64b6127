// The blocks and loops of a method's register code.
#pragma once

#include "core/vm/jit/ir/graph.hpp"

namespace jarhost::vm::jit {

// The first block is empty. Only calls, throws and what has raised before have edges to landings.
struct FlowBlock : Block {
  Insn* first;
  Insn* end;
  // Of a loop header: a flag for each register that the loop writes, and its rounds for each entry by the profile.
  std::span<bool> assigned;
  float rounds;

  [[nodiscard]] FlowBlock* successor_at(const Insn* insn) const;
};

// Entered at `entry`, which is the first instruction or a Loop. Blocks are copied so that every loop has one entry;
// null if that takes too many.
Graph* find_flow(Zone& zone, Code& code, Insn* entry);

// The entries that cover an instruction, up to the first that catches all. Stops when `visit` returns false.
template <class Visit>
void for_each_catch(const Code& code, const Insn* insn, Visit visit) {
  const u32 offset = code.offset_of(insn);
  for (const CatchEntry& entry : code.catches) {
    if (offset >= entry.start && offset < entry.end && (!visit(entry) || entry.catch_type == 0)) return;
  }
}

// What kind of value a register that is live before `insn` holds.
Kind kind_of_register(const Code& code, Insn* insn, u16 reg);

}  // namespace jarhost::vm::jit
