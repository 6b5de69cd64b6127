// Allocates registers in the same pass that writes the code, which visits likely blocks before unlikely ones.
//
// A live value is in a register, in its stack slot, or in both. It is stored only when it loses its register, and the
// one to lose it is the one whose next likely use is farthest away. The first edge into a merge, which is the
// likeliest, decides where values are there, and the others conform; so a rare call pays for its own spills and
// reloads. A loop's header instead gives registers to the values that the loop uses most.
#pragma once

#include <array>
#include <vector>

#include "core/vm/jit/backend/moves.hpp"
#include "core/vm/jit/backend/plan.hpp"

namespace jarhost::vm::jit {

using RegisterSet = u32;
constexpr RegisterSet only(Register reg) { return RegisterSet{1} << reg; }
inline constexpr RegisterSet kAnyRegister = ~RegisterSet{0};
inline constexpr RegisterSet kGeneralRegisters = 0xffff & ~(only(kRsp) | only(kR11) | only(kR15));
inline constexpr RegisterSet kVectorRegisters = 0x7fff'0000;
inline constexpr RegisterSet kKeptByC = only(kRbx) | only(kRbp) | only(kR12) | only(kR13) | only(kR14);

struct RegisterState {
  std::array<Value*, kRegisterCount> values = {};
  RegisterSet occupied = 0;
  RegisterSet stored = 0;  // The value's slot holds it too.
};

class RegisterAllocator {
 public:
  RegisterAllocator(Plan& plan, Mover& mover);

  // Edges. A block's entry state is fixed by the first of these that leads to it.
  [[nodiscard]] bool is_reached(const Block& block) const { return entries_[block.id] != nullptr; }
  void start_block(const Block& block);
  // To a block with one predecessor.
  void pass_to(const Block& successor);
  // What must be moved at the end of `from`, which is the current block or an edge that leaves it.
  void moves_to_merge(const Block& from, std::vector<Move>& moves);

  // A node. Registers that these return stay the node's until finish_node(); each may write moves.
  void start_node(const Node& node);
  Register use(const Node* input);
  Register temporary(Kind kind = Kind::Long);
  // Before any of the others.
  void claim(RegisterSet registers);
  // It may be that of an input which ends here, if that is among `reusable`.
  Register result(RegisterSet reusable = 0);
  void result_is(Register reg);
  void finish_node();

  [[nodiscard]] bool ends_here(const Node* input) const;
  [[nodiscard]] bool has_free_register(Kind kind) const { return (bank_of(kind) & ~state_.occupied & ~locked_) != 0; }
  // Whether reading it from its slot is better than loading it.
  [[nodiscard]] bool stays_in_memory(const Node* input) const;
  Place place_of(const Node* input);
  // Once the places of the arguments are known: stores what must survive, and frees all but `kept`.
  void prepare_call(RegisterSet kept);

  [[nodiscard]] RegisterSet free_registers() const { return ~state_.occupied; }

  // For sites.
  [[nodiscard]] bool uses_vectors() const { return (state_.occupied & kVectorRegisters) != 0; }
  [[nodiscard]] bool is_in_slot(const Value& value) const {
    return value.reg == kNoRegister || (state_.stored & only(value.reg)) != 0;
  }
  [[nodiscard]] const ValueSet& live() const { return live_; }
  [[nodiscard]] u32 slot_count() const { return plan_.outgoing_slots + slots_.size(); }
  u32 slot_of(Value& value);

 private:
  struct Range {
    u32 first;
    u32 last;
  };

  static RegisterSet bank_of(Kind kind) { return is_floating(kind) ? kVectorRegisters : kGeneralRegisters; }
  static Register preferred(const Value& value, RegisterSet among);

  void assign(Value& value, Register reg);
  void vacate(Register reg);
  void store(Register reg);
  void release(Value& value);
  Register take(RegisterSet bank, const Value* value);
  Register victim(RegisterSet among) const;
  [[nodiscard]] u32 distance_to_use(const Value& value) const;

  RegisterState& new_entry(const Block& block);
  void decide_merge(const Block& from, const Block& merge);
  void decide_loop(const Block& header);
  [[nodiscard]] float weight_in_loop(const Value& value, const Loop& loop) const;

  Plan& plan_;
  Mover& mover_;
  std::span<RegisterState*> entries_;
  std::vector<List<Range>> slots_;

  RegisterState state_;
  ValueSet live_;
  RegisterSet locked_ = 0;
  RegisterSet avoided_ = 0;  // Those that the loop's header gives away.
  const Block* block_ = nullptr;
  const NodePlan* step_ = nullptr;
};

}  // namespace jarhost::vm::jit
