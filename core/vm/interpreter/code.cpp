#include "core/vm/interpreter/code.hpp"

#include <algorithm>

#include "core/vm/base/text.hpp"

namespace jarhost::vm {
namespace {

Kind kind_in_role(const Insn& insn, char role) {
  const char letter = static_cast<char>(role & ~0x20);
  if (letter != 'X') return kind_of(letter);
  switch (op_info(insn.op).format) {
    case Format::Constant: return widened(static_cast<Kind>(insn.b));
    case Format::Call: return insn.as<CallInsn>().result;
    default: return widened(insn.as<FieldInsn>().kind);
  }
}

void for_each_call_argument(const Code& code, const CallInsn& call, FunctionRef<void(u16, Kind)> visit) {
  const u16* reg = call.arguments().data();
  if (call.op == Op::NewMultiArray) {
    for (const u16 length : call.arguments()) visit(length, Kind::Int);
    return;
  }
  if (call.op != Op::InvokeStatic && call.op != Op::InvokeDynamic) visit(*reg++, Kind::Reference);
  const ConstantPoolView& pool = code.method->holder->pool;
  for (const std::string_view parameter : Parameters{pool.name_and_type(pool.second_index(call.c)).descriptor}) {
    visit(*reg++, widened(kind_of(parameter[0])));
  }
}

}  // namespace

std::size_t Insn::size() const {
  switch (op_info(op).format) {
    case Format::Plain: return sizeof(Insn);
    case Format::Immediate: return sizeof(ImmediateInsn);
    case Format::Constant: return sizeof(ConstantInsn);
    case Format::Branch: return sizeof(BranchInsn);
    case Format::Loop: return sizeof(LoopInsn);
    case Format::Switch: return align_up(sizeof(SwitchInsn) + b * sizeof(SwitchInsn::Case), alignof(Insn));
    case Format::Field: return sizeof(FieldInsn);
    case Format::Static: return sizeof(StaticInsn);
    case Format::Type: return sizeof(TypeInsn);
    case Format::Call: break;
  }
  return as<CallInsn>().byte_size;
}

u32 Code::bci_of(const Insn* insn) const {
  const auto after = std::ranges::upper_bound(positions, offset_of(insn), {}, &SourcePosition::offset);
  return after == positions.begin() ? 0 : after[-1].bci;
}

void for_each_use(const Code& code, const Insn& insn, FunctionRef<void(u16, Kind)> visit) {
  const OpInfo& info = op_info(insn.op);
  const u16 registers[]{insn.a, insn.b, insn.c};
  for (std::size_t i = 0; i < std::size(registers); ++i) {
    if (info.roles[i] >= 'a') visit(registers[i], kind_in_role(insn, info.roles[i]));
  }
  if (info.format == Format::Call) for_each_call_argument(code, insn.as<CallInsn>(), visit);
}

Kind defined_kind(const Insn& insn) {
  const char role = op_info(insn.op).roles[0];
  return role >= 'A' && role <= 'Z' ? kind_in_role(insn, role) : Kind::Void;
}

void for_each_target(const Insn& insn, FunctionRef<void(Insn*)> visit) {
  if (op_info(insn.op).format == Format::Branch) visit(insn.plus(insn.as<BranchInsn>().offset));
  if (insn.op != Op::Switch) return;
  visit(insn.plus(insn.as<SwitchInsn>().otherwise.offset));
  for (const SwitchInsn::Case& entry : insn.as<SwitchInsn>().cases()) visit(insn.plus(entry.offset));
}

std::string disassemble(const Code& code, const Insn& insn) {
  const OpInfo& info = op_info(insn.op);
  std::string text = fmt::format("{:5}: ", code.offset_of(&insn));
  if (defined_kind(insn) != Kind::Void) text += fmt::format("r{} = ", insn.a);
  text += info.name;
  for_each_use(code, insn, [&](u16 reg, Kind /*kind*/) { text += fmt::format(" r{}", reg); });
  if (info.format == Format::Immediate) text += fmt::format(" {:#x}", insn.as<ImmediateInsn>().value);
  if (info.name.starts_with("If") && info.name.ends_with("Imm"))
    text += fmt::format(" {}", insn.as<BranchInsn>().immediate);
  for_each_target(insn, [&](const Insn* target) { text += fmt::format(" ->{}", code.offset_of(target)); });
  if (info.format < Format::Field || insn.c == 0) return text;
  const ConstantPoolView& pool = code.method->holder->pool;
  if (pool.tag(insn.c) == ConstantTag::Class) return fmt::format("{} {}", text, pool.class_name(insn.c));
  return fmt::format("{} {}", text, pool.name_and_type(pool.second_index(insn.c)).name);
}

}  // namespace jarhost::vm
