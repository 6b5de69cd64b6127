#include "core/vm/jit/backend/moves.hpp"

#include <algorithm>

namespace jarhost::vm::jit {

void Mover::move(Place to, Place from, Kind kind) {
  if (to == from) return;
  if (to.tag == Place::kRegister) {
    if (from.tag == Place::kConstant) return load_constant(to.reg(), *from.constant);
    if (from.tag == Place::kRegister) return copy(to.reg(), from.reg(), kind);
    if (!is_vector(to.reg())) return as_.mov(sized(to.reg(), kind), slot(from.index, kind));
    return is_wide(kind) ? as_.vmovsd(vector(to.reg()), slot(from.index, kind))
                         : as_.vmovss(vector(to.reg()), slot(from.index, kind));
  }
  if (from.tag == Place::kConstant) return store_constant(to.index, *from.constant);
  if (from.tag == Place::kStack) {
    move(Place::of(kXmm15), from, kind);
    from = Place::of(kXmm15);
  }
  if (!is_vector(from.reg())) return as_.mov(slot(to.index, kind), sized(from.reg(), kind));
  is_wide(kind) ? as_.vmovsd(slot(to.index, kind), vector(from.reg()))
                : as_.vmovss(slot(to.index, kind), vector(from.reg()));
}

void Mover::copy(Register to, Register from, Kind kind) {
  if (is_vector(to) && is_vector(from)) {
    as_.vmovaps(vector(to), vector(from));
  } else if (is_vector(to)) {
    is_wide(kind) ? as_.vmovq(vector(to), wide(from)) : as_.vmovd(vector(to), narrow(from));
  } else if (is_vector(from)) {
    is_wide(kind) ? as_.vmovq(wide(to), vector(from)) : as_.vmovd(narrow(to), vector(from));
  } else {
    as_.mov(sized(to, kind), sized(from, kind));
  }
}

void Mover::load_constant(Register to, const Node& constant) {
  if (constant.op == Opcode::Object) {
    as_.mov(narrow(to), kPlaceholder);
    ends_in_object(constant);
  } else if (!is_vector(to)) {
    as_.load_bits(to, bits_of(constant));
  } else if (bits_of(constant) == 0) {
    as_.vxorps(vector(to), vector(to), vector(to));
  } else {
    with_pooled(bits_of(constant), [&](const Xbyak::Address& address) { as_.vmovsd(vector(to), address); });
  }
}

void Mover::store_constant(u32 index, const Node& constant) {
  if (constant.op == Opcode::Object) {
    as_.mov(slot(index, Kind::Reference), kPlaceholder);
    ends_in_object(constant);
  } else if (!is_wide(constant.kind)) {
    as_.mov(slot(index, constant.kind), static_cast<i32>(constant.value));
  } else if (fits_32_bits(constant.value)) {
    as_.mov(slot(index, constant.kind), constant.value);
  } else {
    load_constant(kXmm15, constant);
    as_.vmovsd(slot(index, constant.kind), as_.xmm15);
  }
}

void Mover::move_all(std::vector<Move>& moves) {
  std::erase_if(moves, [](const Move& one) { return one.to == one.from; });
  while (!moves.empty()) {
    const std::size_t before = moves.size();
    for (std::size_t i = 0; i < moves.size();) {
      const Move next = moves[i];
      if (std::ranges::find(moves, next.to, &Move::from) != moves.end()) {
        ++i;
        continue;
      }
      move(next.to, next.from, next.kind);
      moves[i] = moves.back();
      moves.pop_back();
    }
    if (moves.size() != before) continue;
    // Only cycles are left.
    move(Place::of(kR11), moves[0].from, moves[0].kind);
    moves[0].from = Place::of(kR11);
  }
}

u32 Mover::constant_index(const Node& object) {
  const std::size_t index = std::ranges::find(code_.cells, object.cell) - code_.cells.begin();
  if (index == code_.cells.size()) code_.cells.push_back(object.cell);
  return index;
}

Mark Mover::pooled(u64 bits) {
  const auto found = std::ranges::find(pool_, bits, &std::pair<u64, Mark>::first);
  return found != pool_.end() ? found->second : pool_.emplace_back(bits, as_.new_mark()).second;
}

void Mover::write_pool() {
  if (pool_.empty()) return;
  as_.pad_to(8);
  for (const auto& [bits, mark] : pool_) {
    as_.bind(mark);
    as_.dq(bits);
  }
  as_.dq(0);
}

}  // namespace jarhost::vm::jit
