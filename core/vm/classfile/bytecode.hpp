// Decodes one instruction of a method's code.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/vm/classfile/big_endian.hpp"
#include "core/vm/classfile/opcodes.hpp"

namespace jarhost::vm {

// From this class-file version on, only an initialiser may assign a final field.
inline constexpr std::uint16_t kFirstVersionWithStrictFinals = 53;

struct SwitchCase {
  std::int32_t key;
  std::int32_t target;
};

// Targets are absolute, and in range only once the code is verified.
struct Instruction {
  Opcode opcode = Opcode::Nop;  // After a `wide` prefix, the opcode that it modifies.
  bool wide = false;
  // A local (also that of `iload_2` and its like) or a constant-pool index.
  std::uint16_t index = 0;
  std::uint32_t bci = 0;
  std::uint32_t length = 0;
  // The immediate of bipush, sipush, iinc and newarray; the count of invokeinterface; the dimensions of multianewarray.
  std::int32_t value = 0;
  std::int32_t target = 0;  // Of a branch, or a switch's default.
  std::uint32_t case_count = 0;
  const std::uint8_t* cases = nullptr;

  [[nodiscard]] const OpcodeInfo& info() const { return opcode_info(opcode); }
  [[nodiscard]] std::uint32_t next_bci() const { return bci + length; }
  [[nodiscard]] bool is_switch() const { return opcode == Opcode::Tableswitch || opcode == Opcode::Lookupswitch; }
  [[nodiscard]] SwitchCase switch_case(std::uint32_t position) const;

  // Calls `visit(std::int32_t target)` for each explicit target: a branch's, or a switch's default and cases.
  template <class Visit>
  void for_each_target(Visit visit) const {
    if (info().has(kBranches) || is_switch()) visit(target);
    for (std::uint32_t i = 0; i < case_count; ++i) visit(switch_case(i).target);
  }
};

// Empty when the opcode is unknown, or the instruction is malformed or runs past the end of the code.
std::optional<Instruction> try_decode_instruction(std::span<const std::uint8_t> code, std::uint32_t bci);

// For verified or trusted code.
Instruction decode_instruction(std::span<const std::uint8_t> code, std::uint32_t bci);

// The descriptor letter for newarray's operand, or 0 when there is none.
constexpr char newarray_element(std::int32_t type) { return type >= 4 && type <= 11 ? "ZCFDBSIJ"[type - 4] : '\0'; }

}  // namespace jarhost::vm
