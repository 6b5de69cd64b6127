// The one block that leads into a loop, where passes put what need not be done in every round.
#pragma once

#include "core/vm/jit/ir/order.hpp"
#include "core/vm/jit/passes/passes.hpp"

namespace jarhost::vm::jit {

class Preheader {
 public:
  Preheader(Compilation& unit, const Loop& loop) : unit_(unit), loop_(loop), before_(*loop.header->predecessors[0]) {
    for (const Node* node : before_.nodes) {
      if (node->op == Opcode::Anchor) state_ = node->state;
    }
  }

 protected:
  [[nodiscard]] bool is_invariant(const Node* node) const { return !contains(loop_, node->block); }
  Node* emit(Opcode op, Kind kind, std::initializer_list<Node*> inputs) {
    return emit_at_end(unit_, before_, op, kind, inputs);
  }

  // A guard here may fail where the loop would not have; then the method is compiled again without such guards.
  [[nodiscard]] bool may_guard(Reason reason) const {
    return state_ != nullptr && !has_failed({state_->code, state_->pc, reason});
  }
  void rebase_guard(Node& guard, Reason reason) {
    guard.state = state_;
    guard.site = unit_.zone.make<Site>(state_->code, state_->pc, reason);
  }
  void require(Cond cond, Node* a, Node* b, Reason reason) {
    Node* guard = emit(Opcode::Guard, Kind::Void, {a, b});
    guard->cond = cond;
    rebase_guard(*guard, reason);
  }

  Compilation& unit_;
  const Loop& loop_;
  Block& before_;

 private:
  FrameState* state_ = nullptr;
};

// Needs the loop's invariants hoisted.
void predicate_range_checks(Compilation& unit, const Loop& loop);

}  // namespace jarhost::vm::jit
