#include "core/vm/interpreter/code_writer.hpp"

#include <algorithm>

namespace jarhost::vm {

CodeWriter::CodeWriter(const Method& method, const CodeAttribute& source)
    : buffer_(source.bytes.size() * 10 + 64), local_registers_(source.max_locals, kNone) {
  stack.reserve(source.max_stack);
  std::size_t slot = 0;
  method.for_each_argument([&](unsigned /*position*/, Kind kind) {
    local_registers_[slot] = new_register();
    slot += size_of(kind) == 8 ? 2 : 1;
  });
}

Insn& CodeWriter::append(Insn head, std::size_t size) {
  if (used_ + size > buffer_.size()) buffer_.resize(2 * (used_ + size));
  last_result_ = kNone;
  used_ += size;
  return at(static_cast<u32>(used_ - size)) = head;
}

u32 CodeWriter::local_register(u16 slot) {
  if (local_registers_[slot] == kNone) local_registers_[slot] = new_register();
  return local_registers_[slot];
}

std::vector<u16> CodeWriter::sorted_local_registers() const {
  std::vector<u16> registers;
  for (const u32 reg : local_registers_) {
    if (reg != kNone) registers.push_back(static_cast<u16>(reg));
  }
  std::ranges::sort(registers);
  return registers;
}

u32 CodeWriter::depth_register(std::size_t depth) {
  if (depth >= depth_registers_.size()) depth_registers_.resize(depth + 4, kNone);
  if (depth_registers_[depth] == kNone) depth_registers_[depth] = new_register();
  return depth_registers_[depth];
}

bool CodeWriter::is_on_stack(u32 reg) const {
  return std::ranges::any_of(stack, [&](const StackValue& value) { return !value.is_constant && value.reg == reg; });
}

u32 CodeWriter::free_register(std::size_t from_depth) {
  while (is_on_stack(depth_register(from_depth))) ++from_depth;
  return depth_register(from_depth);
}

void CodeWriter::emit_move(u32 reg, const StackValue& value) {
  if (value.is_constant) {
    emit<ImmediateInsn>(op_for_kind(Op::ConstI, value.kind), reg).value = value.constant;
  } else if (value.reg != reg) {
    emit(op_for_kind(Op::MoveI, value.kind), reg, value.reg);
  }
}

void CodeWriter::vacate(u32 reg) {
  u32 refuge = kNone;
  for (std::size_t depth = 0; depth < stack.size(); ++depth) {
    StackValue& value = stack[depth];
    if (value.is_constant || value.reg != reg) continue;
    if (refuge == kNone) emit_move(refuge = free_register(depth), value);
    value.reg = refuge;
  }
}

void CodeWriter::store_local(u16 slot) {
  const u32 local = local_register(slot);
  if (!stack.back().is_constant && stack.back().reg == local) return stack.pop_back();
  vacate(local);
  const StackValue value = stack.back();
  stack.pop_back();
  if (last_result_ == kNone || value.is_constant || at(last_result_).a != value.reg) return emit_move(local, value);
  // The instruction that made the value writes it to the local instead, and copies of it follow.
  at(std::exchange(last_result_, kNone)).a = static_cast<u16>(local);
  for (StackValue& copy : stack) {
    if (!copy.is_constant && copy.reg == value.reg) copy.reg = local;
  }
}

void CodeWriter::load_operands(std::size_t count) {
  for (std::size_t depth = stack.size() - count; depth < stack.size(); ++depth) {
    if (!stack[depth].is_constant) continue;
    const u32 reg = free_register(depth);
    emit_move(reg, stack[depth]);
    stack[depth] = {stack[depth].kind, false, reg};
  }
}

void CodeWriter::settle(std::size_t operands) {
  for (std::size_t depth = 0; depth + operands < stack.size(); ++depth) {
    StackValue& value = stack[depth];
    const u32 home = depth_register(depth);
    if (value.kind == Kind::Void || (!value.is_constant && value.reg == home)) continue;
    vacate(home);
    emit_move(home, value);
    value = {value.kind, false, home};
  }
}

void CodeWriter::start_block(std::span<const Kind> entry_stack) {
  last_result_ = kNone;
  stack.clear();
  for (const Kind kind : entry_stack) stack.push_back({kind, kind == Kind::Void, depth_register(stack.size())});
}

}  // namespace jarhost::vm
