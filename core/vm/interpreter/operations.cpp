#include "core/vm/interpreter/operations.hpp"

#include <algorithm>

#include "core/vm/loading/loading.hpp"

namespace jarhost::vm {
namespace {

// Bytecodes that become one instruction of registers only. `with_constant` serves when the last operand is a constant.
struct PlainForm {
  Op op = Op::Link;
  Op with_constant = Op::Link;
  bool commutes = false;
};

constexpr auto kPlainForms = [] {
  std::array<PlainForm, kOpcodeCount> forms{};
  forms.fill({Op::Link, Op::Link, false});  // g++ 12 would leave zeros in the rows that nothing writes.
  const auto run = [&](Opcode first, std::initializer_list<Op> ops) {
    auto position = static_cast<std::size_t>(first);
    for (const Op op : ops) forms[position++].op = op;
  };
  using enum Op;
  run(Opcode::Iaload, {ALoadI, ALoadL, ALoadF, ALoadD, ALoadA, ALoadB, ALoadC, ALoadS});
  run(Opcode::Iastore, {AStoreI, AStoreL, AStoreF, AStoreD, AStoreA, AStoreB, AStoreC, AStoreS});
  run(Opcode::Iadd, {IAdd, LAdd, FAdd, DAdd, ISub, LSub, FSub, DSub, IMul, LMul, FMul, DMul, IDiv, LDiv, FDiv, DDiv});
  run(Opcode::Irem, {IRem, LRem, FRem, DRem, INeg, LNeg, FNeg, DNeg, IShl, LShl, IShr, LShr, IUshr, LUshr});
  run(Opcode::Iand, {IAnd, LAnd, IOr, LOr, IXor, LXor});
  run(Opcode::I2l, {I2L, I2F, I2D, L2I, L2F, L2D, F2I, F2L, F2D, D2I, D2L, D2F, I2B, I2C, I2S});
  run(Opcode::Lcmp, {LCmp, FCmpL, FCmpG, DCmpL, DCmpG});
  run(Opcode::Arraylength, {ArrayLength, Throw});
  run(Opcode::Monitorenter, {MonitorEnter, MonitorExit});
  constexpr PlainForm kConstantForms[]{
      {IAdd, IAddImm, true}, {ISub, IAddImm},       {IMul, IMulImm, true}, {IAnd, IAndImm, true},
      {IOr, IOrImm, true},   {IXor, IXorImm, true}, {IShl, IShlImm},       {IShr, IShrImm},
      {IUshr, IUshrImm},     {LAdd, LAddImm, true}, {LSub, LAddImm},       {LMul, LMulImm, true},
      {LAnd, LAndImm, true}, {LShl, LShlImm},       {LShr, LShrImm},       {LUshr, LUshrImm}};
  for (PlainForm& form : forms) {
    for (const PlainForm& better : kConstantForms) {
      if (better.op == form.op) form = better;
    }
  }
  return forms;
}();

void translate_plain(CodeWriter& writer, const PlainForm& form, const OpcodeInfo& info) {
  std::vector<StackValue>& stack = writer.stack;
  const Kind result = info.pushes.empty() ? Kind::Void : kind_of(info.pushes[0]);
  if (form.commutes && stack.end()[-2].is_constant) std::swap(stack.end()[-2], stack.back());
  if (form.with_constant != Op::Link && stack.back().is_constant) {
    Slot value = stack.back().constant;
    if (form.op == Op::ISub) value = to_slot(0U - from_slot<u32>(value));
    if (form.op == Op::LSub) value = 0 - value;
    stack.pop_back();
    writer.load_operands(1);
    writer.emit_result<ImmediateInsn>(result, form.with_constant, writer.pop()).value = value;
    return;
  }
  writer.load_operands(info.pops.size());
  u32 operands[3]{};
  for (std::size_t i = info.pops.size(); i-- > 0;) operands[i] = writer.pop();
  if (result != Kind::Void) {
    writer.emit_result(result, form.op, operands[0], operands[1]);
  } else if (info.pops.size() == 3) {
    writer.emit(form.op, operands[2], operands[0], operands[1]);
  } else {
    writer.emit(form.op, operands[0]);
  }
}

// How many entries below `above` make up that many of the bytecode's words.
std::ptrdiff_t entries_in_words(const std::vector<StackValue>& stack, std::ptrdiff_t above, int words) {
  std::ptrdiff_t count = 0;
  for (; words > 0; ++count) words -= size_of(stack.end()[-1 - above - count].kind) == 8 ? 2 : 1;
  return count;
}

void duplicate(std::vector<StackValue>& stack, int words, int skipped_words) {
  const std::ptrdiff_t count = entries_in_words(stack, 0, words);
  const std::ptrdiff_t skipped = entries_in_words(stack, count, skipped_words);
  for (std::ptrdiff_t i = 0; i < count; ++i) stack.push_back(stack.end()[-count]);
  std::rotate(stack.end() - 2 * count - skipped, stack.end() - count, stack.end());
}

template <class T>
T& unlinked(T& insn) {
  insn.handler = Op::Link;
  return insn;
}

void translate_field(CodeWriter& writer, const ConstantPoolView& pool, const Instruction& instruction) {
  const u16 index = instruction.index;
  const Kind kind = kind_of(pool.name_and_type(pool.second_index(index)).descriptor[0]);
  const auto insn = [&]() -> FieldInsn& {
    if (instruction.opcode == Opcode::Getstatic) return writer.emit_result<StaticInsn>(kind, Op::GetStatic, 0, index);
    writer.load_operands(instruction.opcode == Opcode::Putfield ? 2 : 1);
    const u32 top = writer.pop();
    if (instruction.opcode == Opcode::Putstatic) return writer.emit<StaticInsn>(Op::PutStatic, top, 0, index);
    if (instruction.opcode == Opcode::Getfield) return writer.emit_result<FieldInsn>(kind, Op::GetField, top, index);
    return writer.emit<FieldInsn>(Op::PutField, top, writer.pop(), index);
  };
  unlinked(insn()).kind = kind;
}

void emit_call(CodeWriter& writer, Op op, u16 index, std::size_t count, Kind result) {
  writer.load_operands(count);
  std::array<u16, 256> registers;
  for (std::size_t i = count; i-- > 0;) registers[i] = static_cast<u16>(writer.pop());
  const std::size_t size = sizeof(CallInsn) + align_up(std::max<std::size_t>(count, 1), 4) * sizeof(u16);
  const auto b = static_cast<u32>(count);
  CallInsn& call = unlinked(result == Kind::Void ? writer.emit<CallInsn>(op, 0, b, index, size)
                                                 : writer.emit_result<CallInsn>(result, op, b, index, size));
  call.byte_size = static_cast<u16>(size);
  call.result = widened(result);
  std::copy_n(registers.begin(), count, call.arguments().begin());
}

void translate_call(CodeWriter& writer, const ConstantPoolView& pool, const Instruction& instruction) {
  const auto op = static_cast<Op>(static_cast<int>(Op::InvokeVirtual) + static_cast<int>(instruction.opcode) -
                                  static_cast<int>(Opcode::Invokevirtual));
  std::size_t count = op == Op::InvokeStatic || op == Op::InvokeDynamic ? 0 : 1;
  auto parameter = Parameters{pool.name_and_type(pool.second_index(instruction.index)).descriptor}.begin();
  for (; parameter != Parameters::end(); ++parameter) ++count;
  emit_call(writer, op, instruction.index, count, kind_of(parameter.rest()[1]));
}

void translate_type_use(CodeWriter& writer, const Instruction& instruction) {
  if (instruction.opcode == Opcode::Checkcast && writer.stack.back().is_constant) return;  // Of null.
  writer.load_operands(1);
  switch (instruction.opcode) {
    case Opcode::Newarray:
      writer.emit_result<TypeInsn>(Kind::Reference, Op::NewArray, writer.pop()).type =
          &primitive_array_class(kind_of(newarray_element(instruction.value)));
      break;
    case Opcode::Anewarray:
      unlinked(writer.emit_result<TypeInsn>(Kind::Reference, Op::NewArray, writer.pop(), instruction.index));
      break;
    case Opcode::Checkcast:
      unlinked(writer.emit<TypeInsn>(Op::CheckCast, 0, writer.stack.back().reg, instruction.index));
      break;
    default: unlinked(writer.emit_result<TypeInsn>(Kind::Int, Op::InstanceOf, writer.pop(), instruction.index)); break;
  }
}

void translate_literal(CodeWriter& writer, Opcode opcode) {
  const auto from = [&](Opcode zero) { return static_cast<int>(opcode) - static_cast<int>(zero); };
  if (opcode == Opcode::AconstNull) return writer.push_constant(Kind::Reference, 0);
  if (opcode <= Opcode::Iconst5) return writer.push_constant(Kind::Int, to_slot(from(Opcode::Iconst0)));
  if (opcode <= Opcode::Lconst1) return writer.push_constant(Kind::Long, from(Opcode::Lconst0));
  if (opcode <= Opcode::Fconst2)
    return writer.push_constant(Kind::Float, to_slot(static_cast<float>(from(Opcode::Fconst0))));
  writer.push_constant(Kind::Double, to_slot(static_cast<double>(from(Opcode::Dconst0))));
}

}  // namespace

void translate_constant(CodeWriter& writer, const ConstantPoolView& pool, u16 index) {
  Kind kind = Kind::Reference;
  switch (pool.tag(index)) {
    case ConstantTag::Integer: return writer.push_constant(Kind::Int, to_slot(pool.int_value(index)));
    case ConstantTag::Float: return writer.push_constant(Kind::Float, to_slot(pool.int_value(index)));
    case ConstantTag::Long: return writer.push_constant(Kind::Long, to_slot(pool.long_value(index)));
    case ConstantTag::Double: return writer.push_constant(Kind::Double, to_slot(pool.long_value(index)));
    case ConstantTag::Dynamic: kind = kind_of(pool.dynamic(index).descriptor[0]); break;
    default: break;
  }
  unlinked(writer.emit_result<ConstantInsn>(kind, Op::LoadConstant, static_cast<u32>(kind), index));
}

void translate_operation(CodeWriter& writer, const ConstantPoolView& pool, const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const OpcodeInfo& info = instruction.info();
  std::vector<StackValue>& stack = writer.stack;
  if (info.has(kLoadsLocal)) return writer.push_local(kind_of(info.pushes[0]), instruction.index);
  if (info.has(kStoresLocal)) return writer.store_local(instruction.index);
  if (info.has(kInvokes)) return translate_call(writer, pool, instruction);
  if (const PlainForm& form = kPlainForms[static_cast<std::size_t>(opcode)]; form.op != Op::Link) {
    return translate_plain(writer, form, info);
  }
  switch (opcode) {
    case Opcode::Nop: return;
    case Opcode::Bipush:
    case Opcode::Sipush: return writer.push_constant(Kind::Int, to_slot(instruction.value));
    case Opcode::Ldc:
    case Opcode::LdcW:
    case Opcode::Ldc2W: return translate_constant(writer, pool, instruction.index);
    case Opcode::Pop: return stack.pop_back();
    case Opcode::Pop2: stack.erase(stack.end() - entries_in_words(stack, 0, 2), stack.end()); return;
    case Opcode::Dup: return duplicate(stack, 1, 0);
    case Opcode::DupX1: return duplicate(stack, 1, 1);
    case Opcode::DupX2: return duplicate(stack, 1, 2);
    case Opcode::Dup2: return duplicate(stack, 2, 0);
    case Opcode::Dup2X1: return duplicate(stack, 2, 1);
    case Opcode::Dup2X2: return duplicate(stack, 2, 2);
    case Opcode::Swap: return std::swap(stack.end()[-2], stack.back());
    case Opcode::Iinc: {
      const u32 local = writer.local_register(instruction.index);
      writer.vacate(local);
      writer.emit<ImmediateInsn>(Op::IAddImm, local, local).value = to_slot(instruction.value);
      return;
    }
    case Opcode::Getstatic:
    case Opcode::Putstatic:
    case Opcode::Getfield:
    case Opcode::Putfield: return translate_field(writer, pool, instruction);
    case Opcode::New: unlinked(writer.emit_result<TypeInsn>(Kind::Reference, Op::New, 0, instruction.index)); return;
    case Opcode::Newarray:
    case Opcode::Anewarray:
    case Opcode::Checkcast:
    case Opcode::Instanceof: return translate_type_use(writer, instruction);
    case Opcode::Multianewarray:
      return emit_call(writer, Op::NewMultiArray, instruction.index, instruction.value, Kind::Reference);
    default: return translate_literal(writer, opcode);
  }
}

}  // namespace jarhost::vm
