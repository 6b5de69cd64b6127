// Checks what graph.hpp promises, so that the stress modes name the pass that broke it.
#include <algorithm>
#include <optional>
#include <vector>

#include "core/vm/base/text.hpp"
#include "core/vm/jit/ir/order.hpp"
#include "core/vm/jit/passes/passes.hpp"

namespace jarhost::vm::jit {

std::optional<std::string> find_fault(const Graph& graph) {
  std::vector<bool> is_defined(graph.node_count);
  const auto is_usable = [&](const Node* value, const Block* place) {
    if (value->link != nullptr || value->kind == Kind::Void) return false;
    return value->is(kFloating) ? value->op != Opcode::Virtual
                                : is_defined[value->id] && dominates(value->block, place);
  };
  for (const Block* block : graph.blocks) {
    for (const Node* phi : block->phis) is_defined[phi->id] = true;
    for (const Node* node : block->nodes) {
      bool is_right = node->block == block && !node->is(kFloating) && node->op != Opcode::Phi &&
                      node->is(kTerminator) == (node == block->terminator());
      for (const Node* input : node->inputs) is_right &= is_usable(input, block);
      if (const FrameState* state = node->state) {
        for_each_state_value(*state, [&](const Node* value) {
          is_right &=
              is_usable(value, block) || std::ranges::count(state->objects, value, &VirtualObject::identity) == 1;
        });
      }
      if (!is_right) return describe(*node);
      is_defined[node->id] = true;
    }
  }
  for (const Block* block : graph.blocks) {
    for (const Node* phi : block->phis) {
      if (phi->block != block || phi->inputs.size() != block->predecessors.size()) return describe(*phi);
      for (u32 i = 0; i < phi->inputs.size(); ++i) {
        if (!is_usable(phi->in(i), block->predecessors[i]) || phi->in(i)->kind != phi->kind) return describe(*phi);
      }
    }
    for (const Block* next : block->successors) {
      const bool is_critical = block->successors.size() > 1 && next->predecessors.size() > 1;
      if (is_critical || std::ranges::count(next->predecessors, block) != 1)
        return fmt::format("B{}'s edges", block->id);
    }
  }
  return std::nullopt;
}

}  // namespace jarhost::vm::jit
