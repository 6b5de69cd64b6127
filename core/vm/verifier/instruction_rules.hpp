// What each instruction demands of a frame, and does to it (JVMS §4.10.1.9). Control flow is the caller's business.
#pragma once

#include "core/vm/verifier/checked_method.hpp"

namespace jarhost::vm::verifier {

class InstructionRules {
 public:
  InstructionRules(CheckedMethod& method, Frame& frame) : method_(method), types_(method.types), frame_(frame) {}

  void apply(const Instruction& instruction);

  // The slots that the last `apply` wrote.
  [[nodiscard]] std::span<const std::uint16_t> written_locals() const { return written_; }

 private:
  void push(Type type);
  Type pop_slot();
  Type pop(Type expected);
  Type pop_any_reference();
  Type pop_array(char element);
  [[noreturn]] void fail_operand(Type found, std::string_view expected) const;
  void check_value_starts_at(std::size_t depth) const;
  void write_local(std::size_t slot, Type type);
  Type class_operand(const Instruction& instruction);

  void apply_table_row(const Instruction& instruction);
  void load(std::uint16_t slot, char letter);
  void store(std::uint16_t slot, char letter);
  void access_array(const Instruction& instruction);
  void shuffle_stack(Opcode opcode);
  void load_constant(std::uint16_t index);
  void leave_method(const Instruction& instruction);
  void access_field(const Instruction& instruction);
  void invoke(const Instruction& instruction);
  void check_special_owner(std::uint16_t index, Type owner);
  void initialize(const MemberRef& constructor);
  void check_protected(const MemberRef& member, Type receiver, std::string_view instruction);

  CheckedMethod& method_;
  TypeSystem& types_;
  Frame& frame_;
  std::vector<std::uint16_t> written_;
  std::vector<Type> arguments_;
};

}  // namespace jarhost::vm::verifier
