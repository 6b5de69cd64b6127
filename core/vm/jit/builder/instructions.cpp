// What each instruction of the register code becomes.
#include <cmath>
#include <optional>

#include "core/vm/jit/builder/builder.hpp"

namespace jarhost::vm::jit {
namespace {

// The instructions that are one node, whose inputs are registers b and c, or b and the immediate.
constexpr std::optional<Opcode> arithmetic_of(Op op) {
  using enum Op;
  // clang-format off
  switch (op) {
    case IAdd: case LAdd: case FAdd: case DAdd: case IAddImm: case LAddImm: return Opcode::Add;
    case ISub: case LSub: case FSub: case DSub: return Opcode::Sub;
    case IMul: case LMul: case FMul: case DMul: case IMulImm: case LMulImm: return Opcode::Mul;
    case FDiv: case DDiv: return Opcode::Div;
    case INeg: case LNeg: case FNeg: case DNeg: return Opcode::Neg;
    case IAnd: case LAnd: case IAndImm: case LAndImm: return Opcode::And;
    case IOr: case LOr: case IOrImm: return Opcode::Or;
    case IXor: case LXor: case IXorImm: return Opcode::Xor;
    case IShl: case LShl: case IShlImm: case LShlImm: return Opcode::Shl;
    case IShr: case LShr: case IShrImm: case LShrImm: return Opcode::Shr;
    case IUshr: case LUshr: case IUshrImm: case LUshrImm: return Opcode::Ushr;
    case I2L: case I2F: case I2D: case L2I: case L2F: case L2D:
    case F2I: case F2L: case F2D: case D2I: case D2L: case D2F: return Opcode::Convert;
    case LCmp: case FCmpL: case FCmpG: case DCmpL: case DCmpG: return Opcode::Compare;
    default: return std::nullopt;
  }
  // clang-format on
}

// In the order of the array loads, and of the stores.
constexpr Kind kElementKinds[]{Kind::Int,       Kind::Long, Kind::Float, Kind::Double,
                               Kind::Reference, Kind::Byte, Kind::Char,  Kind::Short};

int distance(Op from, Op to) { return static_cast<int>(to) - static_cast<int>(from); }

template <class Real>
Real real_remainder(Real a, Real b) {
  return std::fmod(a, b);
}

// Those whose meaning is found when they first run.
bool must_be_linked(const Insn& insn) {
  const Format format = op_info(insn.op).format;
  return format == Format::Constant || format == Format::Field || format == Format::Static || format == Format::Call ||
         insn.op == Op::New || insn.op == Op::NewArray;
}

}  // namespace

bool Builder::translate_arithmetic(const Insn& insn) {
  const std::optional<Opcode> op = arithmetic_of(insn.op);
  if (!op) return false;
  const OpInfo& info = op_info(insn.op);
  if (op == Opcode::Compare && !is_quick()) checkpoint();  // As for a predicate.
  if (info.format == Format::Immediate) {
    reg(insn.a) = binary(*op, reg(insn.b), static_cast<i64>(insn.as<ImmediateInsn>().value));
    return true;
  }
  const Kind kind = kind_of(info.roles[0]);
  Node* node =
      info.roles[2] == '-' ? unit.make(*op, kind, {reg(insn.b)}) : unit.make(*op, kind, {reg(insn.b), reg(insn.c)});
  if (op == Opcode::Compare) node->value = insn.op == Op::FCmpG || insn.op == Op::DCmpG ? 1 : -1;
  reg(insn.a) = add(node);
  return true;
}

Node* Builder::divide(Opcode op, Node* a, Node* b) {
  check({Cond::Ne, b, unit.constant(b->kind, 0)}, "java/lang/ArithmeticException");
  return binary(op, a, b);
}

Condition Builder::condition_of(const BranchInsn& branch) {
  const Op op = branch.op;
  if (op <= Op::IfLe) return {static_cast<Cond>(distance(Op::IfEq, op)), reg(branch.a), reg(branch.b)};
  if (op <= Op::IfLeImm)
    return {static_cast<Cond>(distance(Op::IfEqImm, op)), reg(branch.a), int_constant(branch.immediate)};
  return {op == Op::IfSame || op == Op::IfNull ? Cond::Eq : Cond::Ne, reg(branch.a),
          op <= Op::IfNotSame ? reg(branch.b) : null()};
}

Node* Builder::load_constant(const ConstantInsn& insn) {
  Node* object = unit.read(insn.cell);
  if (object == nullptr) throw Abandoned{"a constant's class is revoked"};
  const auto kind = static_cast<Kind>(insn.b);
  return kind == Kind::Reference ? object : unit.read(object, kObjectHeaderSize, kind);
}

void Builder::translate(Insn& insn) {
  if (translate_arithmetic(insn)) return;
  if (!insn.is_linked() && must_be_linked(insn)) return give_up(Reason::Unreached);
  const auto set = [&](Node* value) { reg(insn.a) = value; };
  using enum Op;
  // clang-format off
  switch (insn.op) {
    case MoveI: case MoveL: case MoveF: case MoveD: case MoveA: return set(reg(insn.b));
    case ConstI: case ConstL: case ConstF: case ConstD:
      return set(unit.constant(defined_kind(insn), static_cast<i64>(insn.as<ImmediateInsn>().value)));
    case ConstNull: return set(null());
    case LoadConstant: return set(load_constant(insn.as<ConstantInsn>()));
    case IDiv: case LDiv: return set(divide(Opcode::Div, reg(insn.b), reg(insn.c)));
    case IRem: case LRem: return set(divide(Opcode::Rem, reg(insn.b), reg(insn.c)));
    case FRem: return set(call_leaf(&real_remainder<float>, Kind::Float, {reg(insn.b), reg(insn.c)}, kImmutable));
    case DRem: return set(call_leaf(&real_remainder<double>, Kind::Double, {reg(insn.b), reg(insn.c)}, kImmutable));
    case I2B: return set(narrow(reg(insn.b), Kind::Byte));
    case I2C: return set(narrow(reg(insn.b), Kind::Char));
    case I2S: return set(narrow(reg(insn.b), Kind::Short));

    case Goto: return jump(insn.plus(insn.as<BranchInsn>().offset));
    case Switch:
      return choose(reg(insn.a), insn.as<SwitchInsn>().cases(), static_cast<float>(insn.as<SwitchInsn>().otherwise.count) + 0.01F);
    case Op::Loop:
      poll();
      if (is_quick()) count_towards_full_code(&insn.as<LoopInsn>());
      return;
    case Catch:
      set(frame_->registers.back());
      frame_->insn = insn.next();
      if (frame_->block->loop != nullptr) poll();
      return;
    case Throw:
      require_non_null(reg(insn.a));
      return throw_value(reg(insn.a));
    case ReturnVoid: return return_value(nullptr);
    case ReturnI: case ReturnL: case ReturnF: case ReturnD: case ReturnA: return return_value(reg(insn.a));

    case ArrayLength:
      require_non_null(reg(insn.b));
      return set(length_of(reg(insn.b)));
    case ALoadI: case ALoadL: case ALoadF: case ALoadD: case ALoadA: case ALoadB: case ALoadC: case ALoadS:
      return set(load_element(reg(insn.b), reg(insn.c), kElementKinds[distance(ALoadI, insn.op)]));
    case AStoreI: case AStoreL: case AStoreF: case AStoreD: case AStoreA: case AStoreB: case AStoreC: case AStoreS:
      return store_element(reg(insn.b), reg(insn.c), kElementKinds[distance(AStoreI, insn.op)], reg(insn.a));
    case GetField:
      require_non_null(reg(insn.b));
      return set(load_field(reg(insn.b), linked_field(insn)));
    case PutField:
      require_non_null(reg(insn.b));
      return store_field(reg(insn.b), linked_field(insn), reg(insn.a));
    case GetStatic: return set(load_field(static_base(linked_field(insn)), linked_field(insn)));
    case PutStatic: return store_field(static_base(linked_field(insn)), linked_field(insn), reg(insn.a));
    case New: return set(new_instance(*insn.as<TypeInsn>().type));
    case NewArray:
      return set(new_array(class_constant(*insn.as<TypeInsn>().type), insn.as<TypeInsn>().type->kind, reg(insn.b)));
    case CheckCast: case InstanceOf: {
      const auto& test = insn.as<TypeInsn>();
      if (!insn.is_linked()) {
        require({Cond::Eq, reg(insn.b), null()}, Reason::Unreached);
        if (insn.op == InstanceOf) set(int_constant(0));
        return;
      }
      if (insn.op == CheckCast) return check_cast(reg(insn.b), class_constant(*test.type), &test.profile);
      if (!is_quick()) checkpoint();
      return set(instance_of(reg(insn.b), class_constant(*test.type), &test.profile));
    }
    case MonitorEnter: case MonitorExit:
      require_non_null(reg(insn.a));
      safepoint(unit.make(insn.op == MonitorEnter ? Opcode::MonitorEnter : Opcode::MonitorExit, Kind::Void, {reg(insn.a)}),
                state_during(*frame_));
      checkpoint_ = nullptr;
      return;
    case NewMultiArray: case InvokeVirtual: case InvokeSpecial: case InvokeStatic: case InvokeInterface:
    case InvokeDynamic: {
      Node* result = translate_call(insn.as<CallInsn>());
      if (insn.as<CallInsn>().result != Kind::Void) set(result);
      return;
    }
    default: return fork(condition_of(insn.as<BranchInsn>()));
  }
  // clang-format on
}

}  // namespace jarhost::vm::jit
