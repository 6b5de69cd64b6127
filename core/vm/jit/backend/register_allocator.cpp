// The allocator within a block. Edges are in register_edges.cpp.
#include "core/vm/jit/backend/register_allocator.hpp"

#include <algorithm>

#include "core/vm/base/text.hpp"

namespace jarhost::vm::jit {

RegisterAllocator::RegisterAllocator(Plan& plan, Mover& mover)
    : plan_(plan),
      mover_(mover),
      entries_(plan.zone.array<RegisterState*>(plan.graph.blocks.size())),
      live_(plan.zone, plan.values.size()) {
  new_entry(*plan.graph.blocks[0]);
}

void RegisterAllocator::assign(Value& value, Register reg) {
  if (state_.values[reg] != nullptr) vacate(reg);
  state_.values[reg] = &value;
  state_.occupied |= only(reg);
  value.reg = reg;
}

void RegisterAllocator::vacate(Register reg) {
  std::exchange(state_.values[reg], nullptr)->reg = kNoRegister;
  state_.occupied &= ~only(reg);
  state_.stored &= ~only(reg);
}

void RegisterAllocator::store(Register reg) {
  if ((state_.stored & only(reg)) != 0) return;
  Value& value = *state_.values[reg];
  mover_.move(Place::stack(slot_of(value)), Place::of(reg), value.node->kind);
  state_.stored |= only(reg);
}

void RegisterAllocator::release(Value& value) {
  live_.remove(value.index);
  if (value.reg != kNoRegister) vacate(value.reg);
}

u32 RegisterAllocator::slot_of(Value& value) {
  if (value.slot >= 0) return value.slot;
  const auto try_slot = [&](i32 slot) {
    if (slot < 0) return false;
    List<Range>& ranges = slots_[slot - plan_.outgoing_slots];
    if (std::ranges::any_of(ranges,
                            [&](Range other) { return other.first <= value.last && value.first <= other.last; }))
      return false;
    ranges.push(plan_.zone, {value.first, value.last});
    value.slot = slot;
    return true;
  };
  // Sharing a slot with a phi's input saves a move.
  if (value.node->op == Opcode::Phi) {
    for (const Node* node : value.node->inputs) {
      const Value* input = plan_.value_of(node);
      if (input != nullptr && try_slot(input->slot)) return value.slot;
    }
  }
  if (value.feeds != nullptr && try_slot(value.feeds->slot)) return value.slot;
  // Only the latest slots are looked at, which bounds the work in a huge method.
  constexpr u32 kSlotsTried = 64;
  for (u32 slot = std::max(plan_.outgoing_slots + kSlotsTried, slot_count()) - kSlotsTried;; ++slot) {
    if (slot == slot_count()) slots_.emplace_back();
    if (try_slot(static_cast<i32>(slot))) return slot;
  }
}

Register RegisterAllocator::preferred(const Value& value, RegisterSet among) {
  const Value* related = &value;
  for (int depth = 0; depth < 3 && related != nullptr; ++depth, related = related->feeds) {
    if (related->hint != kNoRegister && (among & only(related->hint)) != 0) return related->hint;
  }
  return kNoRegister;
}

u32 RegisterAllocator::distance_to_use(const Value& value) const {
  constexpr u32 kAfterLoop = 1U << 24;
  const u32 now = step_->position;
  const u32 coldness = plan_[*block_].coldness;
  const auto next_from = [&](u32 position) {
    const Value::Use* use = std::ranges::lower_bound(value.uses, position, {}, &Value::Use::position);
    while (use != value.uses.end() && plan_[*plan_.graph.blocks[use->block]].coldness > coldness) ++use;
    return use == value.uses.end() ? 4 * kAfterLoop : use->position;
  };
  const u32 next = next_from(now);
  const Loop* loop = block_->loop;
  if (loop == nullptr || next <= plan_[*loop->last].last) return next - now;
  const u32 start = plan_[*loop->header].first;
  const u32 rest = plan_[*loop->last].last - now;
  if (value.first < start) {
    if (const u32 again = next_from(start); again < now) return rest + again - start;
  } else if (value.feeds != nullptr && value.feeds->first >= start) {
    return rest;
  }
  return kAfterLoop + next - now;
}

Register RegisterAllocator::victim(RegisterSet among) const {
  JARHOST_CHECK(among != 0);
  Register best = kNoRegister;
  u64 best_score = 0;
  for (; among != 0; among &= among - 1) {
    const auto reg = static_cast<Register>(std::countr_zero(among));
    // One that is stored already costs half as much to lose.
    const u64 score = (u64{distance_to_use(*state_.values[reg])} + 1) * ((state_.stored & only(reg)) != 0 ? 2 : 1);
    if (score > best_score) {
      best = reg;
      best_score = score;
    }
  }
  return best;
}

Register RegisterAllocator::take(RegisterSet bank, const Value* value) {
  const RegisterSet free = bank & ~state_.occupied & ~locked_;
  Register reg = value != nullptr ? preferred(*value, free) : kNoRegister;
  if (free == 0) {
    reg = victim(bank & ~locked_);
    store(reg);
    state_.values[reg]->hint = reg;
    vacate(reg);
  } else if (reg == kNoRegister) {
    reg = static_cast<Register>(std::countr_zero((free & ~avoided_) != 0 ? free & ~avoided_ : free));
  }
  locked_ |= only(reg);
  return reg;
}

void RegisterAllocator::start_node(const Node& node) {
  step_ = &plan_[node];
  locked_ = 0;
}

Register RegisterAllocator::use(const Node* input) {
  Value* value = plan_.value_of(input);
  if (value != nullptr && value->reg != kNoRegister) {
    locked_ |= only(value->reg);
    return value->reg;
  }
  const Register reg = take(bank_of(input->kind), value);
  mover_.move(Place::of(reg), place_of(input), input->kind);
  if (value != nullptr) {
    assign(*value, reg);
    state_.stored |= only(reg);
  }
  return reg;
}

Register RegisterAllocator::temporary(Kind kind) { return take(bank_of(kind), nullptr); }

void RegisterAllocator::claim(RegisterSet registers) {
  locked_ |= registers;
  for (RegisterSet taken = registers & state_.occupied; taken != 0; taken &= taken - 1) {
    const auto from = static_cast<Register>(std::countr_zero(taken));
    Value& value = *state_.values[from];
    const bool is_stored = is_in_slot(value);
    const Register to = take(kGeneralRegisters, nullptr);
    locked_ &= ~only(to);
    mover_.move(Place::of(to), Place::of(from), value.node->kind);
    vacate(from);
    assign(value, to);
    if (is_stored) state_.stored |= only(to);
  }
}

bool RegisterAllocator::ends_here(const Node* input) const {
  const Value* value = plan_.value_of(input);
  return value == nullptr || std::ranges::find(step_->deaths, value) != step_->deaths.end();
}

bool RegisterAllocator::stays_in_memory(const Node* input) const {
  const Value* value = plan_.value_of(input);
  return value != nullptr && value->reg == kNoRegister &&
         (!has_free_register(input->kind) || value->uses.back().position <= step_->position);
}

Register RegisterAllocator::result(RegisterSet reusable) {
  Value& value = *step_->value;
  const RegisterSet bank = bank_of(value.node->kind);
  RegisterSet spent = locked_ & ~state_.occupied;
  for (const Value* input : step_->deaths) {
    if (input->reg != kNoRegister) spent |= only(input->reg);
  }
  spent &= reusable & bank;
  Register reg = preferred(value, spent | (bank & ~state_.occupied & ~locked_));
  if (reg == kNoRegister) reg = spent != 0 ? static_cast<Register>(std::countr_zero(spent)) : take(bank, &value);
  result_is(reg);
  return reg;
}

void RegisterAllocator::result_is(Register reg) {
  assign(*step_->value, reg);
  locked_ |= only(reg);
}

void RegisterAllocator::finish_node() {
  for (Value* value : step_->deaths) release(*value);
  Value* value = step_->value;
  if (value == nullptr) return;
  live_.add(value->index);
  if (value->last == value->first) release(*value);
}

Place RegisterAllocator::place_of(const Node* input) {
  Value* value = plan_.value_of(input);
  if (value == nullptr) return {Place::kConstant, 0, input};
  if (value->reg != kNoRegister) return Place::of(value->reg);
  if (value->slot < 0)
    fatal(fmt::format("{} is used where it is not defined, in\n{}", describe(*input), describe(plan_.graph)));
  return Place::stack(value->slot);
}

void RegisterAllocator::prepare_call(RegisterSet kept) {
  for (Value* value : step_->deaths.subspan(step_->state_deaths)) release(*value);
  for (RegisterSet lost = state_.occupied & ~kept; lost != 0; lost &= lost - 1) {
    const auto reg = static_cast<Register>(std::countr_zero(lost));
    store(reg);
    state_.values[reg]->hint = reg;
    vacate(reg);
  }
}

}  // namespace jarhost::vm::jit
