// Integer arithmetic.
#include "core/vm/jit/backend/emitter.hpp"

namespace jarhost::vm::jit {
namespace {

__extension__ using u128 = unsigned __int128;

// With `divisor` no power of two, n / divisor is n * multiplier >> (width - 1 + bits), plus one if n is negative
// (Granlund and Montgomery, 1994). The multiplier has `width` bits, without sign.
struct Reciprocal {
  Reciprocal(u64 divisor, unsigned width)
      : bits(std::bit_width(divisor)), multiplier(static_cast<u64>((u128{1} << (width - 1 + bits)) / divisor + 1)) {}

  int bits;
  u64 multiplier;
};

}  // namespace

void CodeEmitter::emit_binary(const Node& node) {
  const Node* left = node.in(0);
  const Node* right = node.in(1);
  if (plan_.is_folded(left) && left->op == Opcode::Load && size_of(left->access) < 4) {
    const Xbyak::Address from = width_of(left->access)[address_of(*left)];
    return movzx(narrow(registers_.result(kAnyRegister)), from);
  }
  if (node.is(kCommutative) && !right->is_constant(UINT32_MAX) && !plan_.is_folded(right) && !is_immediate(right) &&
      (plan_.is_folded(left) || is_immediate(left) || (!registers_.ends_here(left) && registers_.ends_here(right)))) {
    std::swap(left, right);
  }
  if (node.op == Opcode::Add && try_emit_as_address(node, left, right)) return;
  if (node.op == Opcode::Mul && right == node.in(1) && is_immediate(right))
    return emit_multiply_by(node, static_cast<i32>(right->value));

  const Register from = use(left);
  if (node.op == Opcode::And &&
      (right->is_constant(0xff) || right->is_constant(0xffff) || right->is_constant(0xffff'ffff))) {
    const Xbyak::Reg32 to = narrow(registers_.result(kAnyRegister));
    if (right->value == 0xffff'ffff) return mov(to, narrow(from));
    return right->value == 0xff ? movzx(to, narrow(from).cvt8()) : movzx(to, narrow(from).cvt16());
  }
  const auto apply = [&](const auto& operand) {
    const Register reg = registers_.result(only(from));
    const Xbyak::Reg32e to = sized(reg, node.kind);
    copy(reg, from, node.kind);
    switch (node.op) {
      case Opcode::Add: return add(to, operand);
      case Opcode::Sub: return sub(to, operand);
      case Opcode::And: return and_(to, operand);
      case Opcode::Or: return or_(to, operand);
      case Opcode::Xor: return xor_(to, operand);
      default:
        if constexpr (std::is_integral_v<std::decay_t<decltype(operand)>>) {
          return imul(to, to, static_cast<i32>(operand));
        } else {
          return imul(to, operand);
        }
    }
  };
  is_immediate(right) ? apply(static_cast<u32>(right->value)) : apply(*source(right));
}

// `lea` adds without changing an input.
bool CodeEmitter::try_emit_as_address(const Node& node, const Node* left, const Node* right) {
  const bool is_scaled = plan_.is_folded(right) && right->op == Opcode::Shl;
  if (!is_scaled && (plan_.is_folded(right) || registers_.ends_here(left) || registers_.stays_in_memory(right)))
    return false;
  Xbyak::RegExp sum = wide(use(left));
  if (is_scaled) {
    sum = sum + wide(use(right->in(0))) * (1 << right->in(1)->value);
  } else {
    sum = is_immediate(right) ? sum + static_cast<i32>(right->value) : sum + wide(use(right));
  }
  lea(sized(registers_.result(kAnyRegister), node.kind), ptr[sum]);
  return true;
}

void CodeEmitter::emit_multiply_by(const Node& node, i32 factor) {
  const Register from = use(node.in(0));
  const Xbyak::Reg32e to = sized(registers_.result(kAnyRegister), node.kind);
  if (factor == 3 || factor == 5 || factor == 9) return lea(to, ptr[wide(from) + wide(from) * (factor - 1)]);
  imul(to, sized(from, node.kind), factor);
}

void CodeEmitter::emit_shift(const Node& node) {
  const Register from = use(node.in(0));
  const Xbyak::Reg32e input = sized(from, node.kind);
  const int width = is_wide(node.kind) ? 64 : 32;
  if (node.in(1)->is_constant()) {
    const int count = static_cast<int>(node.in(1)->value) & (width - 1);
    const Register reg = registers_.result(kAnyRegister);
    const Xbyak::Reg32e to = sized(reg, node.kind);
    if (node.op == Opcode::RotateLeft) return rorx(to, input, (width - count) & (width - 1));
    copy(reg, from, node.kind);
    if (node.op == Opcode::Shl) return shl(to, count);
    return node.op == Opcode::Shr ? sar(to, count) : shr(to, count);
  }
  const Xbyak::Reg32e count = sized(use(node.in(1)), node.kind);
  const Xbyak::Reg32e to = sized(registers_.result(node.op == Opcode::RotateLeft ? 0 : kAnyRegister), node.kind);
  if (node.op == Opcode::Shl) return shlx(to, input, count);
  if (node.op != Opcode::RotateLeft) return node.op == Opcode::Shr ? sarx(to, input, count) : shrx(to, input, count);
  const Xbyak::Reg32e scratch = sized(kR11, node.kind);
  mov(scratch, count);
  neg(scratch);
  shrx(scratch, input, scratch);
  shlx(to, input, count);
  or_(to, scratch);
}

void CodeEmitter::emit_division(const Node& node) {
  const Node* by = node.in(1);
  if (by->is_constant() && (by->value > 1 || by->value < -1)) return emit_division_by_constant(node);
  registers_.claim(only(kRax) | only(kRdx));
  const Xbyak::Reg32e divisor = sized(use(by), node.kind);
  mover_.move(Place::of(kRax), registers_.place_of(node.in(0)), node.kind);
  const Mark done = new_mark();
  // The one quotient that overflows would trap.
  cmp(divisor, -1);
  jump_if(Flags::Equal, later([this, done, kind = node.kind] {
            neg(sized(kRax, kind));
            xor_(edx, edx);
            jump(done);
          }));
  is_wide(node.kind) ? cqo() : cdq();
  idiv(divisor);
  bind(done);
  registers_.result_is(node.op == Opcode::Div ? kRax : kRdx);
}

void CodeEmitter::emit_division_by_constant(const Node& node) {
  const i64 divisor = node.in(1)->value;
  const u64 magnitude = divisor < 0 ? -static_cast<u64>(divisor) : divisor;
  const int width = is_wide(node.kind) ? 64 : 32;
  const bool needs_high_half = width == 64 && !std::has_single_bit(magnitude);
  if (needs_high_half) registers_.claim(only(kRax) | only(kRdx));
  const Register from = use(node.in(0));
  const Register reg = needs_high_half ? kRdx : registers_.temporary();
  const Xbyak::Reg32e dividend = sized(from, node.kind);
  const Xbyak::Reg32e quotient = sized(reg, node.kind);
  const Xbyak::Reg32e scratch = sized(kR11, node.kind);

  if (std::has_single_bit(magnitude)) {
    const int bits = std::countr_zero(magnitude);
    mov(quotient, dividend);
    sar(quotient, width - 1);
    shr(quotient, width - bits);
    add(quotient, dividend);
    sar(quotient, bits);
  } else {
    const Reciprocal reciprocal{magnitude, static_cast<unsigned>(width)};
    if (width == 32) {
      movsxd(wide(reg), dividend);
      load_bits(kR11, reciprocal.multiplier);
      imul(wide(reg), r11);
      sar(wide(reg), 31 + reciprocal.bits);
    } else {
      load_bits(kRax, reciprocal.multiplier);
      imul(dividend);
      add(rdx, dividend);
      sar(rdx, reciprocal.bits - 1);
    }
    mov(scratch, dividend);
    sar(scratch, width - 1);
    sub(quotient, scratch);
  }

  if (node.op == Opcode::Rem) {
    load_bits(kR11, clean_value(-magnitude, node.kind));
    imul(quotient, scratch);
    add(quotient, dividend);
  } else if (divisor < 0) {
    neg(quotient);
  }
  registers_.result_is(reg);
}

void CodeEmitter::emit_multiply_high(const Node& node) {
  registers_.claim(only(kRax) | only(kRdx));
  const Register factor = use(node.in(1));
  mover_.move(Place::of(kRax), registers_.place_of(node.in(0)), node.kind);
  imul(wide(factor));
  registers_.result_is(kRdx);
}

void CodeEmitter::emit_unary(const Node& node) {
  const Kind kind = node.in(0)->kind;
  const Register from = use(node.in(0));
  const Register to = registers_.result(kAnyRegister);
  switch (node.op) {
    case Opcode::LeadingZeros: return lzcnt(sized(to, kind), sized(from, kind));
    case Opcode::TrailingZeros: return tzcnt(sized(to, kind), sized(from, kind));
    case Opcode::BitCount: return popcnt(sized(to, kind), sized(from, kind));
    case Opcode::Narrow:
      if (node.access == Kind::Byte) return movsx(narrow(to), narrow(from).cvt8());
      return node.access == Kind::Char ? movzx(narrow(to), narrow(from).cvt16())
                                       : movsx(narrow(to), narrow(from).cvt16());
    default: break;
  }
  copy(to, from, kind);
  if (node.op == Opcode::Neg) neg(sized(to, kind));
  if (node.op == Opcode::ReverseBytes) bswap(sized(to, kind));
}

void CodeEmitter::emit_min_max(const Node& node) {
  const Register left = use(node.in(0));
  const Register right = use(node.in(1));
  const Register to = registers_.result(kAnyRegister);
  const Register other = to == right ? left : right;
  if (to != right) copy(to, left, node.kind);
  cmp(sized(to, node.kind), sized(other, node.kind));
  move_if(node.op == Opcode::Min ? Flags::Greater : Flags::Less, node.kind, to, other);
}

void CodeEmitter::emit_test(const Node& node) {
  const Flags holds = condition(node);
  const Register to = registers_.result(kAnyRegister);
  set_if(holds, to);
  movzx(narrow(to), narrow(to).cvt8());
}

void CodeEmitter::emit_select(const Node& node) {
  const Register if_true = use(node.in(2));
  const Register if_false = use(node.in(3));
  const Flags holds = condition(node);
  const Register to = registers_.result(kAnyRegister);
  if (to == if_true) return move_if(opposite(holds), node.kind, to, if_false);
  copy(to, if_false, node.kind);
  move_if(holds, node.kind, to, if_true);
}

void CodeEmitter::emit_compare(const Node& node) {
  const Kind kind = node.in(0)->kind;
  // Unordered inputs count as below, so they are swapped where that must give 1.
  const bool swaps = is_floating(kind) && node.value > 0;
  const Register left = use(node.in(swaps ? 1 : 0));
  const Register right = use(node.in(swaps ? 0 : 1));
  const Register to = registers_.result(kAnyRegister);
  is_floating(kind) ? compare_floating(kind, left, vector(right)) : cmp(sized(left, kind), sized(right, kind));
  set_if(is_floating(kind) ? Flags::Above : Flags::Greater, swaps ? kR11 : to);
  set_if(is_floating(kind) ? Flags::Below : Flags::Less, swaps ? to : kR11);
  sub(narrow(to).cvt8(), r11b);
  movsx(narrow(to), narrow(to).cvt8());
}

}  // namespace jarhost::vm::jit
