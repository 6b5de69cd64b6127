// Turns a short branch that is hard to predict into a choice of values:
//   if (c) x = a; else x = b;  =>  x = Select c, a, b
#include <algorithm>
#include <array>

#include "core/vm/jit/ir/emitter.hpp"
#include "core/vm/jit/ir/order.hpp"
#include "core/vm/jit/passes/passes.hpp"

namespace jarhost::vm::jit {
namespace {

bool is_cheap_arm(const Block& arm) {
  const auto is_cheap = [](const Node* node) {
    const Opcode op = node->op;
    const bool is_simple =
        op == Opcode::Add || op == Opcode::Sub || op == Opcode::Neg || (op >= Opcode::And && op <= Opcode::Max);
    return op == Opcode::Goto || (is_simple && (node->kind == Kind::Int || node->kind == Kind::Long));
  };
  return arm.phis.empty() && arm.nodes.size() <= 3 && std::ranges::all_of(arm.nodes, is_cheap);
}

bool form_select(Compilation& unit, Block& block) {
  Node* branch = block.terminator();
  if (branch->op != Opcode::Branch || !is_cheap_arm(*block.successors[0]) || !is_cheap_arm(*block.successors[1]))
    return false;
  const std::array arms{block.successors[0], block.successors[1]};
  Block& join = *arms[0]->successors[0];
  if (arms[1]->successors[0] != &join || join.predecessors.size() != 2 || join.is_loop_header || join.phis.size() > 2)
    return false;
  const u32 taken = join.predecessors[0] == arms[0] ? 0 : 1;
  const Condition condition = Condition::of(*branch);
  const auto is_test = [&](const Node* phi) {
    return phi->kind == Kind::Int && phi->in(0)->is_constant() && phi->in(1)->is_constant() &&
           (phi->in(0)->value ^ phi->in(1)->value) == 1 && (phi->in(0)->value | phi->in(1)->value) == 1;
  };
  // A branch that nearly always goes one way is cheaper than waiting for both values.
  const bool is_uncertain = std::min(arms[0]->frequency, arms[1]->frequency) > 0.15F * block.frequency;
  const bool can_select = is_uncertain && !condition.is_floating() && condition.cond < Cond::Subtype;
  for (const Node* phi : join.phis) {
    if (!is_test(phi) && (!can_select || phi->kind == Kind::Float || phi->kind == Kind::Double)) return false;
  }
  for (Block* arm : arms) {
    arm->nodes.pop();
    for (Node* node : arm->nodes) insert_at_end(unit.zone, block, node);
    arm->nodes = {};
  }
  for (Node* phi : join.phis) {
    const Condition chosen = is_test(phi) && phi->in(taken)->value == 0 ? condition.negated() : condition;
    phi->link = is_test(phi)
                    ? unit.make(Opcode::Test, Kind::Int, {chosen.a, chosen.b})
                    : unit.make(Opcode::Select, phi->kind, {chosen.a, chosen.b, phi->in(taken), phi->in(1 - taken)});
    phi->link->cond = chosen.cond;
    phi->link->flags = chosen.or_unordered ? kOrUnordered : 0;
    insert_at_end(unit.zone, block, phi->link);
  }
  branch->op = Opcode::Goto;
  branch->inputs = {};
  block.successors.pop();
  block.successors[0] = &join;
  join.predecessors.pop();
  join.predecessors[0] = &block;
  join.phis = {};
  return true;
}

}  // namespace

void form_selects(Compilation& unit) {
  remove_dead_nodes(unit);
  bool changed = false;
  for (Block* block : unit.graph.blocks) changed |= !block->nodes.empty() && form_select(unit, *block);
  if (!changed) return;
  order_blocks(unit.graph);
  apply_replacements(unit.graph);
}

}  // namespace jarhost::vm::jit
