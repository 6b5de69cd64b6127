// Floating point, and conversions.
#include "core/vm/jit/backend/emitter.hpp"

namespace jarhost::vm::jit {

void CodeEmitter::compare_floating(Kind kind, Register left, const Xbyak::Operand& right) {
  kind == Kind::Float ? vucomiss(vector(left), right) : vucomisd(vector(left), right);
}

void CodeEmitter::emit_floating_binary(const Node& node) {
  const bool swaps = node.is(kCommutative) && (plan_.is_folded(node.in(0)) || node.in(0)->is_constant()) &&
                     !plan_.is_folded(node.in(1));
  const Xbyak::Xmm left = vector(use(node.in(swaps ? 1 : 0)));
  const Node* right = node.in(swaps ? 0 : 1);
  const bool is_single = node.kind == Kind::Float;
  const auto apply = [&](const Xbyak::Operand& operand) {
    const Xbyak::Xmm to = vector(registers_.result(kAnyRegister));
    switch (node.op) {
      case Opcode::Add: return is_single ? vaddss(to, left, operand) : vaddsd(to, left, operand);
      case Opcode::Sub: return is_single ? vsubss(to, left, operand) : vsubsd(to, left, operand);
      case Opcode::Mul: return is_single ? vmulss(to, left, operand) : vmulsd(to, left, operand);
      default: return is_single ? vdivss(to, left, operand) : vdivsd(to, left, operand);
    }
  };
  right->is_constant() ? mover_.with_pooled(bits_of(*right), apply) : apply(*source(right));
}

void CodeEmitter::emit_floating_unary(const Node& node) {
  const Xbyak::Xmm from = vector(use(node.in(0)));
  const Xbyak::Xmm to = vector(registers_.result(kAnyRegister));
  const bool is_single = node.kind == Kind::Float;
  const u64 sign = u64{1} << (is_single ? 31 : 63);
  const auto round = [&](u8 mode) {
    constexpr u8 kSilently = 8;
    is_single ? vroundss(to, from, from, mode | kSilently) : vroundsd(to, from, from, mode | kSilently);
  };
  switch (node.op) {
    case Opcode::Neg: return mover_.with_pooled(sign, [&](const Xbyak::Address& mask) { vxorps(to, from, mask); });
    case Opcode::Abs: return mover_.with_pooled(sign - 1, [&](const Xbyak::Address& mask) { vandps(to, from, mask); });
    case Opcode::Sqrt: return is_single ? vsqrtss(to, from, from) : vsqrtsd(to, from, from);
    case Opcode::Floor: return round(1);
    case Opcode::Ceil: return round(2);
    default: return round(0);
  }
}

void CodeEmitter::emit_convert(const Node& node) {
  const Kind kind = node.in(0)->kind;
  if (is_floating(kind) && !is_floating(node.kind)) return emit_truncation(node);
  const Register from = use(node.in(0));
  const Register to = registers_.result(kAnyRegister);
  if (!is_floating(node.kind))
    return node.kind == Kind::Long ? movsxd(wide(to), narrow(from)) : mov(narrow(to), narrow(from));
  if (kind == Kind::Float) return vcvtss2sd(vector(to), vector(from), vector(from));
  if (kind == Kind::Double) return vcvtsd2ss(vector(to), vector(from), vector(from));
  // Or the result would wait for whatever the register held.
  vxorps(vector(to), vector(to), vector(to));
  node.kind == Kind::Float ? vcvtsi2ss(vector(to), vector(to), sized(from, kind))
                           : vcvtsi2sd(vector(to), vector(to), sized(from, kind));
}

// The processor gives the least integer for all that does not fit. Java saturates, and gives 0 for NaN.
void CodeEmitter::emit_truncation(const Node& node) {
  const Kind kind = node.in(0)->kind;
  const Register from = use(node.in(0));
  const Xbyak::Reg32e to = sized(registers_.result(), node.kind);
  const auto truncate = [&](const auto& reg) {
    kind == Kind::Float ? vcvttss2si(reg, vector(from)) : vcvttsd2si(reg, vector(from));
  };
  is_wide(node.kind) ? truncate(to.cvt64()) : truncate(to.cvt32());
  const Mark done = new_mark();
  cmp(to, 1);
  jump_if(Flags::Overflow, later([this, done, kind, from, to] {
            vxorps(xmm15, xmm15, xmm15);
            compare_floating(kind, from, xmm15);
            const u32 is_number = skip_if(Flags::NoParity);
            xor_(to, to);
            jump(done);
            land(is_number);
            jump_if(Flags::Below, done);
            not_(to);
            jump(done);
          }));
  bind(done);
}

}  // namespace jarhost::vm::jit
