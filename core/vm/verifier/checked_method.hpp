// The method under verification: its decoded code, which meets the static constraints of JVMS §4.9.1.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/vm/classfile/bytecode.hpp"
#include "core/vm/verifier/type_system.hpp"

namespace jarhost::vm::verifier {

// The types at one point of a method.
struct Frame {
  std::vector<Type> locals;  // Those past the end are top, so a large max_locals costs nothing.
  std::vector<Type> stack;
  bool this_uninitialized = false;

  [[nodiscard]] Type local(std::size_t slot) const { return slot < locals.size() ? locals[slot] : kTop; }
};

// Every failure is a thrown VerifyFailure.
class CheckedMethod {
 public:
  CheckedMethod(const ClassFile& file, const MemberInfo& method, const CodeAttribute& code, TypeSystem& types);

  const ClassFile& file;
  const ConstantPoolView pool;
  const CodeAttribute code;
  const std::string_view name;
  const std::string_view descriptor;
  TypeSystem& types;

  [[nodiscard]] std::span<const Instruction> instructions() const { return instructions_; }
  [[nodiscard]] bool starts_instruction(std::size_t bci) const {
    return bci < positions_.size() && positions_[bci] != 0;
  }
  [[nodiscard]] bool is_boundary(std::size_t bci) const { return bci == code.bytes.size() || starts_instruction(bci); }
  [[nodiscard]] std::size_t position_of(std::size_t bci) const { return positions_[bci] - 1; }
  [[nodiscard]] const Instruction& instruction_at(std::size_t bci) const { return instructions_[position_of(bci)]; }

  [[nodiscard]] Frame entry_frame() const;
  [[nodiscard]] Type caught_type(const ExceptionHandler& handler) const;

  // The instruction that a failure names.
  void move_to(const Instruction& instruction) { current_ = &instruction; }
  [[noreturn]] void fail(std::string_view problem, std::string_view reason = {}) const;
  [[noreturn]] void fail_format(std::string_view problem) const;

  // A few kilobytes of crafted code can ask for gigabytes and minutes, so both are rationed, far above real needs.
  void spend_steps(std::size_t steps);
  void spend_memory(std::size_t types_stored);

 private:
  void decode();
  void check_operands(const Instruction& instruction) const;
  void check_switch(const Instruction& instruction) const;
  void check_constant(const Instruction& instruction) const;
  void check_call(const Instruction& instruction) const;
  void check_class_operand(const Instruction& instruction) const;
  void check_handlers() const;
  void expect_constant(const Instruction& instruction, bool fits) const;

  bool is_static_;
  std::vector<Instruction> instructions_;
  std::vector<std::uint16_t> positions_;  // By bci: the instruction's position plus one, or 0 inside one.
  const Instruction* current_ = nullptr;
  std::size_t steps_ = 0;
  std::size_t types_stored_ = 0;
};

void verify_by_type_checking(CheckedMethod& method);
void verify_by_type_inference(CheckedMethod& method);

}  // namespace jarhost::vm::verifier
