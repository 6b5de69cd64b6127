// Drops what is not needed: phis of one value, and nodes that nothing uses.
#include <utility>
#include <vector>

#include "core/vm/jit/passes/passes.hpp"

namespace jarhost::vm::jit {
namespace {

Node* only_value_of(Node* phi) {
  Node* only = nullptr;
  for (Node* input : phi->inputs) {
    input = replacement_of(input);
    if (input == phi || input == only) continue;
    if (only != nullptr) return nullptr;
    only = input;
  }
  return only;
}

bool must_stay(const Node& node) {
  if (node.op == Opcode::Load) return node.has(kOrdered);
  if (node.op == Opcode::CallLeaf) return !node.has(kImmutable);
  // An array's length may be too much for the heap.
  if (node.op == Opcode::NewArray) return !node.in(1)->is_constant() || node.in(1)->value > 1024;
  return node.is(kEffect) || node.is(kTerminator);
}

}  // namespace

void apply_replacements(Graph& graph) {
  const auto is_replaced = [](const Node* node) { return node->link != nullptr; };
  for (Block* block : graph.blocks) {
    block->phis.remove_if(is_replaced);
    block->nodes.remove_if(is_replaced);
  }
  for_each_operand(graph, [](Node*& operand) { operand = replacement_of(operand); });
}

void remove_redundant_phis(Compilation& unit) {
  bool found_any = false;
  for (bool changed = true; std::exchange(changed, false);) {
    for (const Block* block : unit.graph.blocks) {
      for (Node* phi : block->phis) {
        if (phi->link == nullptr && (phi->link = only_value_of(phi)) != nullptr) changed = found_any = true;
      }
    }
  }
  if (found_any) apply_replacements(unit.graph);
}

// Also counts the uses.
void remove_dead_nodes(Compilation& unit) {
  Graph& graph = unit.graph;
  const std::span<bool> is_live = unit.zone.array<bool>(graph.node_count);
  std::vector<Node*> work;
  const auto reach = [&](Node* node) {
    if (std::exchange(is_live[node->id], true)) return;
    node->uses = 0;
    work.push_back(node);
  };
  const auto use = [&](Node* node) {
    reach(node);
    ++node->uses;
  };
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes) {
      if (must_stay(*node)) reach(node);
    }
  }
  const u32 mark = ++graph.last_mark;
  while (!work.empty()) {
    const Node* node = work.back();
    work.pop_back();
    for (Node* input : node->inputs) use(input);
    for_each_new_state_value(node->state, mark, use);
  }
  const auto is_dead = [&](const Node* node) { return !is_live[node->id]; };
  for (Block* block : graph.blocks) {
    block->phis.remove_if(is_dead);
    block->nodes.remove_if(is_dead);
  }
}

}  // namespace jarhost::vm::jit
