// The last pass: drops what only the passes needed, and gives the backend long blocks with guards in them.
#include <algorithm>
#include <utility>

#include "core/vm/jit/ir/emitter.hpp"
#include "core/vm/jit/ir/order.hpp"
#include "core/vm/jit/passes/passes.hpp"

namespace jarhost::vm::jit {
namespace {

// Branch c, B1, B2 where B1 only deoptimises  =>  Guard not c; Goto B2
bool turn_into_guard(Compilation& unit, Block& block) {
  Node* branch = block.terminator();
  if (branch->op != Opcode::Branch) return false;
  for (u32 side = 0; side < 2; ++side) {
    const Block* way_out = block.successors[side];
    while (way_out->nodes[0]->op == Opcode::Goto && way_out->successors[0]->phis.empty() &&
           !way_out->successors[0]->is_loop_header)
      way_out = way_out->successors[0];
    const Node* exit = way_out->nodes[0];
    if (exit->op != Opcode::Deoptimize) continue;
    const Condition stays = side == 0 ? Condition::of(*branch).negated() : Condition::of(*branch);
    branch->op = Opcode::Guard;
    branch->cond = stays.cond;
    branch->flags = stays.or_unordered ? kOrUnordered : 0;
    branch->state = exit->state;
    branch->site = exit->site;
    block.nodes.push(unit.zone, unit.make(Opcode::Goto, Kind::Void));
    block.nodes.back()->block = &block;
    block.successors[0] = block.successors[1 - side];
    block.successors.pop();
    return true;
  }
  return false;
}

bool absorb_successor(Zone& zone, Block& block) {
  if (block.terminator()->op != Opcode::Goto) return false;
  Block& next = *block.successors[0];
  if (next.predecessors.size() != 1 || !next.phis.empty()) return false;
  block.nodes.pop();
  for (Node* node : next.nodes) {
    node->block = &block;
    block.nodes.push(zone, node);
  }
  block.successors = std::exchange(next.successors, {});
  next.nodes = {};
  for (Block* after : block.successors) std::ranges::replace(after->predecessors, &next, &block);
  return true;
}

// Until the next safepoint, a new object is young or lies on dirty cards.
void drop_needless_barriers(const Graph& graph) {
  const std::span<const Node*> newest_at_end = graph.zone.array<const Node*>(graph.blocks.size());
  for (const Block* block : graph.blocks) {
    const auto newest_from = [&](const Block* from) { return newest_at_end[from->id]; };
    const Node* newest = block->id == 0 ? nullptr : newest_from(block->predecessors[0]);
    if (std::ranges::count(block->predecessors, newest, newest_from) != block->predecessors.size()) newest = nullptr;
    for (Node* node : block->nodes) {
      if (node->is(kSafepoint)) newest = is_allocation(node) ? node : nullptr;
      if (node->op == Opcode::Store && node->in(1) == newest) node->flags &= ~kBarrier;
    }
    newest_at_end[block->id] = newest;
  }
}

}  // namespace

void prepare_for_backend(Compilation& unit) {
  bool changed = false;
  for (Block* block : unit.graph.blocks) {
    block->nodes.remove_if([&](const Node* node) {
      return node->op == Opcode::Anchor || (node->op == Opcode::Poll && block->loop == nullptr);
    });
  }
  for (Block* block : unit.graph.blocks) {
    while (!block->nodes.empty() && (turn_into_guard(unit, *block) || absorb_successor(unit.zone, *block)))
      changed = true;
  }
  if (changed) order_blocks(unit.graph);
  remove_dead_nodes(unit);
  drop_needless_barriers(unit.graph);
  for (const Block* block : unit.graph.blocks) {
    for (const Node* node : block->nodes) {
      for (FrameState* state = node->state; state != nullptr && state->mark != 0; state = state->caller)
        state->mark = 0;
    }
  }
}

}  // namespace jarhost::vm::jit
