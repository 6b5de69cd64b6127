// The vector code that runs ahead of a loop. It leaves the counter and the sums for the loop to go on from.
#include "core/vm/jit/backend/emitter.hpp"

namespace jarhost::vm::jit {
namespace {

Xbyak::Ymm all_lanes(Register reg) { return Xbyak::Ymm{reg - kXmm0}; }

}  // namespace

void CodeEmitter::emit_vector_loop(const VectorLoop& loop) {
  const Mark done = new_mark();
  const u32 lanes = VectorLoop::kBytes / loop.lane_size;
  const Xbyak::Reg32 counter = narrow(loop.scalar(loop.counter));
  const auto count_remaining = [&] {
    mov(r11d, narrow(loop.scalar(loop.limit)));
    sub(r11d, counter);
  };
  for (const auto [node, reg] : loop.scalars) mover_.move(Place::of(reg), registers_.place_of(node), node->kind);
  count_remaining();
  jump_if(Flags::Less, done);
  cmp(r11d, lanes);
  jump_if(Flags::Below, done);
  for (const auto& [one, other] : loop.distinct) {
    cmp(narrow(one), narrow(other));
    jump_if(Flags::Equal, done);
  }
  for (const auto [node, reg] : loop.broadcasts) {
    mover_.move(Place::of(reg), registers_.place_of(node), node->kind);
    switch (loop.lane_size) {
      case 1: vpbroadcastb(all_lanes(reg), vector(reg)); break;
      case 2: vpbroadcastw(all_lanes(reg), vector(reg)); break;
      case 4: vpbroadcastd(all_lanes(reg), vector(reg)); break;
      default: vpbroadcastq(all_lanes(reg), vector(reg)); break;
    }
  }
  for (const auto [phi, reg] : loop.sums) vpxor(vector(reg), vector(reg), vector(reg));

  pad_to(16);
  const Mark again = mark_here();
  for (const VectorLoop::Step& step : loop.steps) emit_vector_step(loop, step);
  add(counter, lanes);
  count_remaining();
  cmp(r11d, lanes);
  jump_if(Flags::AboveEq, again);

  for (const auto [phi, reg] : loop.sums) {
    const Xbyak::Xmm sum = vector(reg);
    for (u32 bytes = VectorLoop::kBytes / 2; bytes >= loop.lane_size; bytes /= 2) {
      bytes == 16 ? vextracti128(xmm15, all_lanes(reg), 1) : vpsrldq(xmm15, sum, bytes);
      is_wide(phi->kind) ? vpaddq(sum, sum, xmm15) : vpaddd(sum, sum, xmm15);
    }
    vmovq(r11, sum);
    add(sized(loop.scalar(phi), phi->kind), sized(kR11, phi->kind));
  }
  vzeroupper();
  bind(done);
}

Xbyak::Address CodeEmitter::vector_address(const VectorLoop& loop, const Node& access) {
  const Node* index = access.inputs.back();
  Register first = loop.scalar(loop.counter);
  if (index != loop.counter) {
    const Node* offset = index->in(index->in(0) == loop.counter ? 1 : 0);
    lea(r11d, ptr[index->in(1)->is_constant() ? wide(first) + offset->value : wide(first) + wide(loop.scalar(offset))]);
    first = kR11;
  }
  return ptr[element_address(loop.scalar(array_of_access(access)), first, access.shift, access.value)];
}

void CodeEmitter::emit_vector_step(const VectorLoop& loop, const VectorLoop::Step& step) {
  const Node& node = *step.node;
  const Xbyak::Ymm to = all_lanes(step.result);
  if (node.op == Opcode::Load) return vmovups(to, vector_address(loop, node));
  if (node.op == Opcode::Store) return vmovups(vector_address(loop, node), to);

  const Xbyak::Ymm a = all_lanes(step.inputs[0]);
  const bool is_long = loop.lane_size == 8;
  const auto count = static_cast<u8>(node.inputs.back()->value & (is_long ? 63 : 31));
  switch (node.op) {
    case Opcode::Narrow: return vmovaps(to, a);
    case Opcode::Sqrt: return is_long ? vsqrtpd(to, a) : vsqrtps(to, a);
    case Opcode::Shl: return is_long ? vpsllq(to, a, count) : vpslld(to, a, count);
    case Opcode::Ushr: return is_long ? vpsrlq(to, a, count) : vpsrld(to, a, count);
    case Opcode::Shr: return vpsrad(to, a, count);
    default: break;
  }
  const Xbyak::Ymm b = all_lanes(step.inputs[1]);
  if (is_floating(node.kind)) {
    switch (node.op) {
      case Opcode::Add: return is_long ? vaddpd(to, a, b) : vaddps(to, a, b);
      case Opcode::Sub: return is_long ? vsubpd(to, a, b) : vsubps(to, a, b);
      case Opcode::Mul: return is_long ? vmulpd(to, a, b) : vmulps(to, a, b);
      default: return is_long ? vdivpd(to, a, b) : vdivps(to, a, b);
    }
  }
  const u32 size = loop.lane_size;
  switch (node.op) {
    case Opcode::Add:
      return size == 1   ? vpaddb(to, a, b)
             : size == 2 ? vpaddw(to, a, b)
             : size == 4 ? vpaddd(to, a, b)
                         : vpaddq(to, a, b);
    case Opcode::Sub:
      return size == 1   ? vpsubb(to, a, b)
             : size == 2 ? vpsubw(to, a, b)
             : size == 4 ? vpsubd(to, a, b)
                         : vpsubq(to, a, b);
    case Opcode::Mul: return size == 2 ? vpmullw(to, a, b) : vpmulld(to, a, b);
    case Opcode::And: return vpand(to, a, b);
    case Opcode::Or: return vpor(to, a, b);
    case Opcode::Min: return vpminsd(to, a, b);
    case Opcode::Max: return vpmaxsd(to, a, b);
    default: return vpxor(to, a, b);
  }
}

}  // namespace jarhost::vm::jit
