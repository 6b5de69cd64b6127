// An inlined predicate merges 0 and 1, and its caller branches on that: each path now goes straight to its side.
#include <algorithm>
#include <array>

#include "core/vm/jit/ir/emitter.hpp"
#include "core/vm/jit/ir/order.hpp"
#include "core/vm/jit/passes/passes.hpp"

namespace jarhost::vm::jit {
namespace {

// A block that merges one value and does nothing but pass it on to one user.
Node* sole_phi(const Block& block) {
  const bool is_bare = block.phis.size() == 1 && block.nodes.size() == 1 && !block.is_loop_header;
  return is_bare && block.phis[0]->uses == 1 ? block.phis[0] : nullptr;
}

// Gives the only phi of `block` the inputs of the bare phis that feed it.
void flatten_phis(Zone& zone, Block& block) {
  Node* phi = block.phis[0];
  for (u32 i = 0; i < block.predecessors.size();) {
    Block& from = *block.predecessors[i];
    const Node* inner = sole_phi(from);
    if (inner != phi->in(i)) {
      ++i;
      continue;
    }
    remove_predecessor(block, i);
    const std::span<Node*> inputs = zone.uninitialized<Node*>(phi->inputs.size() + inner->inputs.size());
    std::ranges::copy(inner->inputs, std::ranges::copy(phi->inputs, inputs.begin()).out);
    phi->inputs = inputs;
    for (Block* earlier : from.predecessors) {
      earlier->successors[0] = &block;
      block.predecessors.push(zone, earlier);
    }
    from.predecessors = {};
    from.phis = {};
  }
}

Block* add_goto_block(Compilation& unit, Block* from, Block* to, float frequency) {
  Block* block = unit.zone.make<Block>();
  block->frequency = frequency;
  block->nodes.push(unit.zone, unit.make(Opcode::Goto, Kind::Void));
  block->nodes[0]->block = block;
  block->predecessors.push(unit.zone, from);
  block->successors.push(unit.zone, to);
  to->predecessors.push(unit.zone, block);
  unit.graph.blocks.push(unit.zone, block);
  return block;
}

bool thread_through(Compilation& unit, Block& block) {
  const Node* phi = sole_phi(block);
  const Node* branch = block.terminator();
  if (phi == nullptr || branch->op != Opcode::Branch || branch->in(0) != phi || !branch->in(1)->is_constant() ||
      branch->cond > Cond::Ne || Condition::of(*branch).is_floating()) {
    return false;
  }
  flatten_phis(unit.zone, block);
  if (std::ranges::none_of(phi->inputs,
                           [](const Node* input) { return input->is_constant() || input->op == Opcode::Test; }))
    return true;
  const std::array sides{block.successors[0], block.successors[1]};
  for (Block* side : sides) side->predecessors = {};
  for (u32 i = 0; i < block.predecessors.size(); ++i) {
    Block* from = block.predecessors[i];
    Node* input = phi->in(i);
    if (input->is_constant()) {
      from->successors[0] = sides[(input == branch->in(1)) == (branch->cond == Cond::Eq) ? 0 : 1];
      from->successors[0]->predecessors.push(unit.zone, from);
      continue;
    }
    Node* copy = from->nodes.back() = unit.make(Opcode::Branch, Kind::Void, {input, branch->in(1)});
    copy->cond = branch->cond;
    copy->block = from;
    from->successors = {};
    for (Block* side : sides) {
      const float share = side->frequency / (sides[0]->frequency + sides[1]->frequency + 1e-20F);
      from->successors.push(unit.zone, add_goto_block(unit, from, side, from->frequency * share));
    }
  }
  block.predecessors = {};
  block.phis = {};
  return true;
}

}  // namespace

// Needs the uses counted.
void thread_branches(Compilation& unit) {
  bool changed = false;
  for (u32 i = unit.graph.blocks.size(); i-- != 0;) changed |= thread_through(unit, *unit.graph.blocks[i]);
  if (!changed) return;
  order_blocks(unit.graph);
  remove_redundant_phis(unit);
}

}  // namespace jarhost::vm::jit
