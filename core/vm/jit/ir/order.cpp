#include "core/vm/jit/ir/order.hpp"

#include <utility>

namespace jarhost::vm::jit {
namespace {

constexpr u32 kNotVisited = UINT32_MAX;

// Leaves each block's place in its id. The rarest successor is visited first, and so comes last.
std::span<Block*> reverse_postorder(Graph& graph) {
  for (Block* block : graph.blocks) block->id = kNotVisited;
  const std::span<Block*> order = graph.zone.uninitialized<Block*>(graph.blocks.size());
  const std::span<Block*> stack = graph.zone.uninitialized<Block*>(graph.blocks.size());
  std::size_t first = order.size();
  std::size_t height = 0;
  graph.blocks[0]->id = 0;
  stack[height++] = graph.blocks[0];
  while (height != 0) {
    // Meanwhile the id counts the successors that were tried.
    Block* block = stack[height - 1];
    const u32 count = block->successors.size();
    if (block->id == count) {
      order[--first] = stack[--height];
      continue;
    }
    const bool second_is_likelier = count == 2 && block->successors[1]->frequency > block->successors[0]->frequency;
    Block* next = block->successors[second_is_likelier ? block->id : count - 1 - block->id];
    ++block->id;
    if (next->id == kNotVisited) {
      next->id = 0;
      stack[height++] = next;
    }
  }
  u32 place = 0;
  for (Block* block : order.subspan(first)) block->id = place++;
  return order.subspan(first);
}

// Inner loops come later in the order, so going backwards finds them first.
bool find_loops(Zone& zone, std::span<Block*> order) {
  List<Block*> work;
  bool is_reducible = true;
  for (std::size_t i = order.size(); i-- != 0;) {
    Block* header = order[i];
    for (Block* from : header->predecessors) {
      if (from->id >= header->id) work.push(zone, from);
    }
    header->is_loop_header = !work.empty();
    if (work.empty()) continue;
    Loop* loop = header->loop = zone.make<Loop>(header);
    while (!work.empty()) {
      Block* block = work.pop();
      if (block->id < header->id) {
        is_reducible = false;
        continue;
      }
      if (Loop* inner = block->loop) {
        while (inner->parent != nullptr) inner = inner->parent;
        if (inner == loop) continue;
        inner->parent = loop;
        block = inner->header;
      } else {
        block->loop = loop;
      }
      for (Block* from : block->predecessors) work.push(zone, from);
    }
  }
  return is_reducible;
}

// `next` chains the members of each loop, by place; an inner loop is there as its header.
void place_members(Graph& graph, Block* first, Loop* loop, std::span<Block*> next, std::span<Block*> first_member) {
  for (Block* block = first; block != nullptr; block = next[block->id]) {
    graph.blocks.push(graph.zone, block);
    if (!block->is_loop_header) continue;
    Loop* inner = block->loop;
    inner->depth = loop == nullptr ? 1 : loop->depth + 1;
    graph.loops.push(graph.zone, inner);
    place_members(graph, first_member[block->id], inner, next, first_member);
    inner->last = graph.blocks.back();
  }
}

}  // namespace

void remove_predecessor(Block& block, u32 index) {
  block.predecessors[index] = block.predecessors.back();
  block.predecessors.pop();
  for (Node* phi : block.phis) {
    phi->inputs[index] = phi->inputs.back();
    phi->inputs = phi->inputs.first(phi->inputs.size() - 1);
  }
}

bool order_blocks(Graph& graph) {
  const std::span<Block*> order = reverse_postorder(graph);
  for (Block* block : order) {
    block->loop = nullptr;
    block->dominator = nullptr;
    for (u32 i = block->predecessors.size(); i-- != 0;) {
      Block* from = block->predecessors[i];
      if (from->id == kNotVisited) {
        remove_predecessor(*block, i);
      } else if (from->id < block->id) {
        block->dominator = block->dominator == nullptr ? from : common_dominator(block->dominator, from);
      }
    }
    block->depth = block->dominator == nullptr ? 0 : block->dominator->depth + 1;
  }
  const bool is_reducible = find_loops(graph.zone, order);

  const std::span<Block*> next = graph.zone.array<Block*>(order.size());
  const std::span<Block*> first_member = graph.zone.array<Block*>(order.size());
  Block* first = nullptr;
  for (std::size_t i = order.size(); i-- != 0;) {
    const Loop* around = order[i]->is_loop_header ? order[i]->loop->parent : order[i]->loop;
    next[i] = std::exchange(around == nullptr ? first : first_member[around->header->id], order[i]);
  }
  graph.blocks.truncate(0);
  graph.loops = {};
  place_members(graph, first, nullptr, next, first_member);
  for (u32 i = 0; i < graph.blocks.size(); ++i) graph.blocks[i]->id = i;
  return is_reducible;
}

}  // namespace jarhost::vm::jit
