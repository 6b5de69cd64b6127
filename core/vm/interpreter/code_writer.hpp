// Writes register code while it keeps the operand stack symbolically: loading a local or a constant, and shuffling the
// stack, write nothing. Only at the edge of a block does each entry have to be in the register of its depth.
#pragma once

#include <vector>

#include "core/vm/interpreter/code.hpp"

namespace jarhost::vm {

struct StackValue {
  Kind kind;  // Widened; Void is a subroutine's return address, which needs no register.
  bool is_constant = false;
  u32 reg = 0;
  Slot constant = 0;
};

class CodeWriter {
 public:
  CodeWriter(const Method& method, const CodeAttribute& source);

  [[nodiscard]] u32 offset() const { return static_cast<u32>(used_); }
  [[nodiscard]] u32 register_count() const { return register_count_; }
  [[nodiscard]] std::span<const u8> bytes() const { return {buffer_.data(), used_}; }
  template <class T = Insn>
  T& at(u32 offset) {
    return *reinterpret_cast<T*>(buffer_.data() + offset);
  }

  // The result is good until the next instruction is written.
  template <class T = Insn>
  T& emit(Op op, u32 a = 0, u32 b = 0, u32 c = 0, std::size_t size = sizeof(T)) {
    return static_cast<T&>(append({op, op, static_cast<u16>(a), static_cast<u16>(b), static_cast<u16>(c)}, size));
  }
  // The same, for one whose result goes on the stack.
  template <class T = Insn>
  T& emit_result(Kind kind, Op op, u32 b = 0, u32 c = 0, std::size_t size = sizeof(T)) {
    const u32 reg = free_register(stack.size());
    stack.push_back({widened(kind), false, reg});
    T& insn = emit<T>(op, reg, b, c, size);
    last_result_ = static_cast<u32>(used_ - size);
    return insn;
  }

  u32 new_register() { return register_count_++; }
  u32 local_register(u16 slot);
  [[nodiscard]] std::vector<u16> sorted_local_registers() const;

  void push_local(Kind kind, u16 slot) { stack.push_back({kind, false, local_register(slot)}); }
  void push_constant(Kind kind, Slot value) { stack.push_back({kind, true, 0, value}); }
  void store_local(u16 slot);
  // Before a write to `reg`: moves stack entries that still stand for its old value elsewhere.
  void vacate(u32 reg);

  // Gives each of the top `count` entries a register. Then pop() yields those registers.
  void load_operands(std::size_t count);
  u32 pop() {
    const u32 reg = stack.back().reg;
    stack.pop_back();
    return reg;
  }

  // Puts all but the top `operands` entries where the next block expects them.
  void settle(std::size_t operands = 0);
  void start_block(std::span<const Kind> entry_stack);

  std::vector<StackValue> stack;

 private:
  static constexpr u32 kNone = ~0U;

  Insn& append(Insn head, std::size_t size);
  u32 depth_register(std::size_t depth);
  [[nodiscard]] bool is_on_stack(u32 reg) const;
  u32 free_register(std::size_t from_depth);
  void emit_move(u32 reg, const StackValue& value);

  std::vector<u8> buffer_;
  std::size_t used_ = 0;
  std::vector<u32> local_registers_;
  std::vector<u32> depth_registers_;
  u32 register_count_ = 0;
  u32 last_result_ = kNone;  // The offset of the last instruction, if it is in this block and pushed its result.
};

// The ops of a family are declared in the order I, L, F, D, A.
constexpr Op op_for_kind(Op int_op, Kind kind) {
  const int step = kind == Kind::Int      ? 0
                   : kind == Kind::Long   ? 1
                   : kind == Kind::Float  ? 2
                   : kind == Kind::Double ? 3
                                          : 4;
  return static_cast<Op>(static_cast<int>(int_op) + step);
}

}  // namespace jarhost::vm
