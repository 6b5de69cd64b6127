// The allocator between blocks.
#include <algorithm>

#include "core/vm/jit/backend/register_allocator.hpp"

namespace jarhost::vm::jit {
namespace {

// A loop with this many calls in each iteration gains nothing from keeping values in registers across its back edge.
constexpr float kCallsOfBusyLoop = 0.6F;
// Blocks that run less often than this, for each iteration, do not shape the loop's allocation.
constexpr float kRareInLoop = 0.1F;
// A loop's own temporaries always get this many registers.
constexpr u32 kLoopTemporaries = 3;

void place_in(RegisterState& state, Value& value, Register reg, bool is_stored) {
  state.values[reg] = &value;
  state.occupied |= only(reg);
  if (is_stored) state.stored |= only(reg);
  value.hint = reg;
}

template <class Visit>
void for_each_register(RegisterSet set, Visit visit) {
  for (; set != 0; set &= set - 1) visit(static_cast<Register>(std::countr_zero(set)));
}

struct LoopDemand {
  float calls = 0;  // In each iteration.
  u32 pressure[2] = {};
};

LoopDemand demand_of(const Plan& plan, const Loop& loop) {
  LoopDemand demand;
  const float iterations = std::max(loop.header->frequency, 1e-9F);
  for (u32 id = loop.header->id; id <= loop.last->id; ++id) {
    const Block& block = *plan.graph.blocks[id];
    const float share = block.frequency / iterations;
    demand.calls += static_cast<float>(plan[block].calls) * share;
    if (share < kRareInLoop) continue;
    for (const int bank : {0, 1}) demand.pressure[bank] = std::max(demand.pressure[bank], plan[block].pressure[bank]);
  }
  return demand;
}

}  // namespace

RegisterState& RegisterAllocator::new_entry(const Block& block) {
  return *(entries_[block.id] = plan_.zone.make<RegisterState>());
}

void RegisterAllocator::start_block(const Block& block) {
  for_each_register(state_.occupied, [&](Register reg) { state_.values[reg]->reg = kNoRegister; });
  state_ = *entries_[block.id];
  for_each_register(state_.occupied, [&](Register reg) { state_.values[reg]->reg = reg; });
  block_ = &block;
  live_.assign(plan_[block].live_in);
  for (const Node* phi : block.phis) {
    const Value& value = *plan_.value_of(phi);
    if (value.last != value.first) live_.add(value.index);
  }
  const RegisterState* header = block.loop != nullptr ? entries_[block.loop->header->id] : nullptr;
  avoided_ = header != nullptr ? header->occupied : 0;
}

void RegisterAllocator::pass_to(const Block& successor) {
  RegisterState& entry = new_entry(successor);
  for_each_register(state_.occupied, [&](Register reg) {
    if (!plan_[successor].live_in.contains(state_.values[reg]->index)) return;
    entry.values[reg] = state_.values[reg];
    entry.occupied |= only(reg);
  });
  entry.stored = state_.stored & entry.occupied;
}

void RegisterAllocator::decide_merge(const Block& from, const Block& merge) {
  pass_to(merge);
  RegisterState& entry = *entries_[merge.id];
  for_each_register(entry.occupied, [&](Register reg) { entry.values[reg]->hint = reg; });
  const std::size_t edge = predecessor_index(merge, from);
  // Phis that can stay where their input is choose first.
  for (const bool in_place : {true, false}) {
    for (const Node* node : merge.phis) {
      Value& phi = *plan_.value_of(node);
      const Value* input = plan_.value_of(node->in(edge));
      const bool is_placed = phi.hint != kNoRegister && entry.values[phi.hint] == &phi;
      if (is_placed || phi.last == phi.first) continue;
      if (input != nullptr && input->reg == kNoRegister && (phi.uses.empty() || phi.uses[0].block != merge.id))
        continue;
      const RegisterSet free = bank_of(node->kind) & ~entry.occupied;
      if (in_place) {
        if (input != nullptr && input->reg != kNoRegister && (free & only(input->reg)) != 0)
          place_in(entry, phi, input->reg, false);
      } else if (free != 0) {
        const Register reg = preferred(phi, free);
        place_in(entry, phi, reg != kNoRegister ? reg : static_cast<Register>(std::countr_zero(free)), false);
      }
    }
  }
}

float RegisterAllocator::weight_in_loop(const Value& value, const Loop& loop) const {
  float weight = 0;
  const Value::Use* use = std::ranges::lower_bound(value.uses, plan_[*loop.header].first, {}, &Value::Use::position);
  for (; use != value.uses.end() && use->block <= loop.last->id; ++use)
    weight += plan_.graph.blocks[use->block]->frequency;
  return weight / std::max(loop.header->frequency, 1e-9F);
}

void RegisterAllocator::decide_loop(const Block& header) {
  struct Candidate {
    Value* value;
    Register current;
    float weight;
  };
  const LoopDemand demand = demand_of(plan_, *header.loop);
  const bool is_busy = demand.calls >= kCallsOfBusyLoop;
  RegisterState& entry = new_entry(header);
  for (const int bank : {0, 1}) {
    const RegisterSet registers = bank == 0 ? kGeneralRegisters : kVectorRegisters;
    const u32 capacity = std::popcount(registers);
    // One more, for constants and other temporaries.
    const u32 excess = std::max(demand.pressure[bank] + 1, capacity) - capacity;
    const bool is_roomy = excess == 0 && demand.calls < kRareInLoop;

    std::vector<Candidate> candidates;
    u32 left_out = 0;
    for (const Node* node : header.phis) {
      Value& phi = *plan_.value_of(node);
      if (bank_of(node->kind) != registers || phi.last == phi.first) continue;
      const Value* input = plan_.value_of(node->in(0));
      const float weight = weight_in_loop(phi, *header.loop);
      const bool is_wanted =
          is_busy ? !phi.uses.empty() && phi.uses[0].block == header.id : is_roomy || weight >= kRareInLoop;
      // In memory, it would be stored as well as loaded.
      if (is_wanted) candidates.push_back({&phi, input != nullptr ? input->reg : kNoRegister, 2 * weight});
      left_out += is_wanted ? 0 : 1;
    }
    plan_[header].live_in.for_each([&](u32 index) {
      Value& value = *plan_.values[index];
      if (is_busy || bank_of(value.node->kind) != registers) return;
      const float weight = weight_in_loop(value, *header.loop);
      const bool is_wanted = weight >= kRareInLoop || (is_roomy && value.reg != kNoRegister);
      if (is_wanted) candidates.push_back({&value, value.reg, weight});
      left_out += is_wanted ? 0 : 1;
    });

    const u32 too_many = excess > left_out ? excess - left_out : 0;
    const u32 room = is_roomy ? capacity
                              : std::clamp<u32>(candidates.size() - std::min<u32>(too_many, candidates.size()),
                                                capacity / 2 + 1, capacity - kLoopTemporaries);
    if (candidates.size() > room) {
      std::ranges::sort(candidates, std::greater{}, &Candidate::weight);
      candidates.resize(room);
    }
    // What the loop never changes is stored before it, if it may lose its register within.
    const auto place = [&](Value& value, Register reg) {
      const bool is_invariant = value.first < plan_[header].first;
      place_in(entry, value, reg, is_invariant && (!is_roomy || is_in_slot(value)));
    };
    for (Candidate& candidate : candidates) {
      if (candidate.current == kNoRegister || entry.values[candidate.current] != nullptr) continue;
      place(*std::exchange(candidate.value, nullptr), candidate.current);
    }
    for (const Candidate& candidate : candidates) {
      if (candidate.value != nullptr)
        place(*candidate.value, static_cast<Register>(std::bit_width(registers & ~entry.occupied) - 1));
    }
  }
}

void RegisterAllocator::moves_to_merge(const Block& from, std::vector<Move>& moves) {
  const Block& merge = *from.successors[0];
  if (!is_reached(merge)) {
    merge.loop != nullptr&& merge.loop->header == &merge ? decide_loop(merge) : decide_merge(from, merge);
  }
  const RegisterState& entry = *entries_[merge.id];
  const auto add = [&](Place to, const Node* input) {
    const Place source = place_of(input);
    if (to != source) moves.push_back({to, source, input->kind});
  };
  const auto register_at_entry = [&](const Value& value) {
    return static_cast<Register>(std::ranges::find(entry.values, &value) - entry.values.begin());
  };

  for_each_register(entry.occupied, [&](Register reg) {
    const Value& value = *entry.values[reg];
    if (value.first != plan_[merge].first) add(Place::of(reg), value.node);
  });
  for_each_register(state_.occupied & ~state_.stored, [&](Register reg) {
    Value& value = *state_.values[reg];
    if (!plan_[merge].live_in.contains(value.index)) return;
    const Register there = register_at_entry(value);
    if (there == kNoRegister || (entry.stored & only(there)) != 0) add(Place::stack(slot_of(value)), value.node);
  });
  const std::size_t edge = predecessor_index(merge, from);
  for (const Node* node : merge.phis) {
    Value& phi = *plan_.value_of(node);
    if (phi.last == phi.first) continue;
    if (const Register there = register_at_entry(phi); there != kNoRegister) {
      add(Place::of(there), node->in(edge));
      continue;
    }
    const u32 slot = slot_of(phi);
    const Value* input = plan_.value_of(node->in(edge));
    if (input == nullptr || input->slot != phi.slot || !is_in_slot(*input)) add(Place::stack(slot), node->in(edge));
  }
}

}  // namespace jarhost::vm::jit
