// A counted loop over arrays whose iterations can run side by side:
//   for (; i < n; i++) a[i] = b[i + k] * c;  =>  for (; i + lanes <= n; i += lanes) ...; and then the loop itself
// The loop has no guard and no other exit, so the vector code touches only what the loop would.
#pragma once

#include <optional>
#include <vector>

#include "core/vm/jit/backend/register_allocator.hpp"

namespace jarhost::vm::jit {

struct VectorLoop {
  static constexpr u32 kBytes = 32;

  struct Step {
    const Node* node;
    Register result;
    Register inputs[2];
  };
  struct Binding {
    const Node* node;
    Register reg;
  };

  const Node* counter = nullptr;
  const Node* limit = nullptr;
  u32 lane_size = 0;
  std::vector<Binding> scalars;     // In general registers: the counter, the limit, arrays and offsets.
  std::vector<Binding> broadcasts;  // Invariants, in every lane.
  std::vector<Binding> sums;        // Phis that only add up, with the vector that gathers for each.
  std::vector<Step> steps;
  std::vector<std::pair<Register, Register>> distinct;  // Arrays that must not be the same.

  [[nodiscard]] Register scalar(const Node* node) const {
    return std::ranges::find(scalars, node, &Binding::node)->reg;
  }
};

// With the values where they are on entering `header`. It takes only registers from `free`.
std::optional<VectorLoop> find_vector_loop(const Plan& plan, const Block& header, RegisterSet free);

inline const Node* array_of_access(const Node& access) { return Address::of(access).base; }

}  // namespace jarhost::vm::jit
