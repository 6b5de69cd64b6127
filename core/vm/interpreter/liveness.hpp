// Which registers hold a value that may still be read. In verified code, a register that some path reads as a reference
// holds one on every path, so this is the collector's precise map as well as the JIT's list for deoptimisation.
// The collector's map also has each of Code::kept_locals that holds a reference on every path here.
#pragma once

#include <span>

#include "core/vm/interpreter/code.hpp"

namespace jarhost::vm {

// Just before an instruction, counting what it reads itself and what its landings read.
struct LiveRegisters {
  std::span<const u64> any;
  std::span<const u64> references;

  [[nodiscard]] bool is_live(unsigned reg) const { return (any[reg / 64] >> (reg % 64) & 1) != 0; }
  [[nodiscard]] bool is_reference(unsigned reg) const { return (references[reg / 64] >> (reg % 64) & 1) != 0; }
};

// The whole method is analysed at first use, and the result stays in its arena. Reaches no safepoint.
LiveRegisters live_before(Code& code, const Insn* insn);

// Whether the register matters once the instruction has ended, normally or not: something reads it, or it is kept.
bool is_needed_after(Code& code, const Insn* insn, u16 reg);

}  // namespace jarhost::vm
