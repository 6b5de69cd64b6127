#include "core/vm/jit/passes/loop_tests.hpp"

#include "core/vm/jit/ir/order.hpp"

namespace jarhost::vm::jit {

std::optional<Counter> as_counter(Node* phi) {
  if (phi->kind != Kind::Int) return std::nullopt;
  const Node* first = phi->in(1);
  for (const Node* next : phi->inputs.subspan(1)) {
    if (next->op != Opcode::Add || next->in(0) != phi || !next->in(1)->is_constant() || next->in(1) != first->in(1))
      return std::nullopt;
  }
  return Counter{phi, phi->in(0), static_cast<i32>(first->in(1)->value)};
}

std::vector<LoopTest> tests_on_every_round(const Loop& loop) {
  Block* block = loop.header->predecessors.back();
  for (Block* from : std::span{loop.header->predecessors}.subspan(1)) block = common_dominator(block, from);
  std::vector<LoopTest> tests;
  for (;; block = block->dominator) {
    for (const Node* node : block->nodes) {
      if (node->op == Opcode::Guard) tests.push_back({Condition::of(*node), node, block});
    }
    if (block == loop.header) return tests;
    const Node* branch = block->dominator->terminator();
    if (branch->op != Opcode::Branch || block->predecessors.size() != 1) continue;
    const Condition taken = Condition::of(*branch);
    tests.push_back({block->dominator->successors[0] == block ? taken : taken.negated(), branch, block});
  }
}

std::optional<Condition> with_first(const Condition& condition, const Node* node) {
  if (condition.cond >= Cond::Subtype || (condition.a != node && condition.b != node)) return std::nullopt;
  return condition.a == node ? condition : Condition{mirrored(condition.cond), condition.b, condition.a};
}

}  // namespace jarhost::vm::jit
