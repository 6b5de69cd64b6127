// The passes over the IR. Unless it says otherwise, each needs the blocks in order and leaves them so.
#pragma once

#include <optional>

#include "core/vm/jit/compilation.hpp"

namespace jarhost::vm::jit {

// Leaves the graph as the backend wants it, and returns the number of its nodes.
u32 build_and_optimize(Compilation& unit);

void remove_redundant_phis(Compilation& unit);
void remove_dead_nodes(Compilation& unit);
void thread_branches(Compilation& unit);
void replace_allocations(Compilation& unit);
void type_loop_phis(Compilation& unit);
void rebuild(Compilation& unit);
void hoist_from_loops(Compilation& unit);
void skip_counting_loops(Compilation& unit);
void form_selects(Compilation& unit);
void prepare_for_backend(Compilation& unit);

std::optional<std::string> find_fault(const Graph& graph);

inline Node* replacement_of(Node* node) {
  while (node->link != nullptr) node = node->link;
  return node;
}

// Drops the nodes that have a `link`, and makes all that used them use that.
void apply_replacements(Graph& graph);

// Visits the values of the frames that no call with the same mark has visited.
template <class Visit>
void for_each_new_state_value(FrameState* state, u32 mark, Visit&& visit) {
  if (state == nullptr || state->mark == mark) return;
  for (const VirtualObject& object : state->objects) {
    for (VirtualObject::Entry& entry : object.entries) visit(entry.value);
  }
  for (; state != nullptr && state->mark != mark; state = state->caller) {
    state->mark = mark;
    for (FrameState::Entry& entry : state->entries) visit(entry.value);
  }
}

// Every place that names a node, once.
template <class Visit>
void for_each_operand(Graph& graph, Visit&& visit) {
  const u32 mark = ++graph.last_mark;
  for (const Block* block : graph.blocks) {
    for (const Node* phi : block->phis) {
      for (Node*& input : phi->inputs) visit(input);
    }
    for (const Node* node : block->nodes) {
      for (Node*& input : node->inputs) visit(input);
      for_each_new_state_value(node->state, mark, visit);
    }
  }
}

// Puts a node last but for the terminator.
inline void insert_at_end(Zone& zone, Block& block, Node* node) {
  node->block = &block;
  block.nodes.push(zone, block.terminator());
  block.nodes[block.nodes.size() - 2] = node;
}

inline Node* emit_at_end(Compilation& unit, Block& block, Opcode op, Kind kind, std::initializer_list<Node*> inputs) {
  Node* node = unit.make(op, kind, inputs);
  insert_at_end(unit.zone, block, node);
  return node;
}

}  // namespace jarhost::vm::jit
