#include "core/vm/classfile/bytecode.hpp"

namespace jarhost::vm {
namespace {

// Without the tables of a switch, and without a `wide` prefix.
constexpr std::uint32_t fixed_length(Operands operands) {
  switch (operands) {
    case Operands::Local:
    case Operands::Byte:
    case Operands::Constant8: return 2;
    case Operands::Short:
    case Operands::Constant16:
    case Operands::Increment:
    case Operands::Branch16: return 3;
    case Operands::MultiArray:
    case Operands::Wide: return 4;
    case Operands::Branch32:
    case Operands::InterfaceCall:
    case Operands::DynamicCall: return 5;
    default: return 1;
  }
}

// Wraps, since unverified code may hold any offset.
std::int32_t branch_target(std::uint32_t bci, std::int32_t offset) {
  return static_cast<std::int32_t>(bci + static_cast<std::uint32_t>(offset));
}

bool decode_switch(std::span<const std::uint8_t> code, Instruction& instruction) {
  const bool table = instruction.opcode == Opcode::Tableswitch;
  const std::size_t header = (instruction.bci + 4) & ~std::size_t{3};
  const std::size_t cases = header + (table ? 12 : 8);
  if (cases > code.size()) return false;
  const std::int64_t first = load_s4(&code[header + 4]);
  const std::int64_t count = table ? load_s4(&code[header + 8]) - first + 1 : first;
  if (count < (table ? 1 : 0)) return false;
  const std::size_t end = cases + static_cast<std::size_t>(count) * (table ? 4 : 8);
  if (end > code.size()) return false;
  instruction.target = branch_target(instruction.bci, load_s4(&code[header]));
  instruction.case_count = static_cast<std::uint32_t>(count);
  instruction.cases = code.data() + cases;
  instruction.length = static_cast<std::uint32_t>(end - instruction.bci);
  return true;
}

bool decode_wide(std::span<const std::uint8_t> rest, Instruction& instruction) {
  if (rest[1] >= kOpcodeCount) return false;
  instruction.opcode = Opcode{rest[1]};
  instruction.wide = true;
  instruction.index = load_u2(&rest[2]);
  if (instruction.opcode != Opcode::Iinc) return instruction.info().operands == Operands::Local;
  instruction.length = 6;
  if (rest.size() < instruction.length) return false;
  instruction.value = load_s2(&rest[4]);
  return true;
}

bool decode_into(std::span<const std::uint8_t> code, std::uint32_t bci, Instruction& instruction) {
  if (bci >= code.size() || code[bci] >= kOpcodeCount) return false;
  const std::uint8_t* at = &code[bci];
  instruction.opcode = Opcode{at[0]};
  instruction.bci = bci;
  const OpcodeInfo& info = instruction.info();
  instruction.length = fixed_length(info.operands);
  if (instruction.length > code.size() - bci) return false;
  switch (info.operands) {
    case Operands::None: break;
    case Operands::ImplicitLocal:
      instruction.index = (at[0] - static_cast<int>(info.has(kLoadsLocal) ? Opcode::Iload0 : Opcode::Istore0)) % 4;
      break;
    case Operands::Local:
    case Operands::Constant8: instruction.index = at[1]; break;
    case Operands::Byte: instruction.value = load_s1(at + 1); break;
    case Operands::Short: instruction.value = load_s2(at + 1); break;
    case Operands::Constant16: instruction.index = load_u2(at + 1); break;
    case Operands::Increment:
      instruction.index = at[1];
      instruction.value = load_s1(at + 2);
      break;
    case Operands::Branch16: instruction.target = branch_target(bci, load_s2(at + 1)); break;
    case Operands::Branch32: instruction.target = branch_target(bci, load_s4(at + 1)); break;
    case Operands::InterfaceCall:
    case Operands::DynamicCall:
    case Operands::MultiArray:
      instruction.index = load_u2(at + 1);
      instruction.value = at[3];
      break;
    case Operands::TableSwitch:
    case Operands::LookupSwitch: return decode_switch(code, instruction);
    case Operands::Wide: return decode_wide(code.subspan(bci), instruction);
  }
  return true;
}

}  // namespace

SwitchCase Instruction::switch_case(std::uint32_t position) const {
  if (opcode == Opcode::Tableswitch) {
    const std::uint32_t lowest = load_u4(cases - 8);
    return {static_cast<std::int32_t>(lowest + position), branch_target(bci, load_s4(cases + 4 * position))};
  }
  return {load_s4(cases + 8 * position), branch_target(bci, load_s4(cases + 8 * position + 4))};
}

std::optional<Instruction> try_decode_instruction(std::span<const std::uint8_t> code, std::uint32_t bci) {
  Instruction instruction;
  if (!decode_into(code, bci, instruction)) return std::nullopt;
  return instruction;
}

Instruction decode_instruction(std::span<const std::uint8_t> code, std::uint32_t bci) {
  Instruction instruction;
  decode_into(code, bci, instruction);
  return instruction;
}

}  // namespace jarhost::vm
