// The order of a graph's blocks, its loops and its dominators.
#pragma once

#include "core/vm/jit/ir/graph.hpp"

namespace jarhost::vm::jit {

// Finds all three anew from the edges, and drops the blocks that the first does not reach, with their inputs to phis.
// False if a loop has two entries; then the dominators are wrong.
bool order_blocks(Graph& graph);

inline bool contains(const Loop& loop, const Block* block) {
  return block != nullptr && block->id >= loop.header->id && block->id <= loop.last->id;
}

inline bool dominates(const Block* above, const Block* below) {
  while (below->depth > above->depth) below = below->dominator;
  return above == below;
}

inline Block* common_dominator(Block* a, Block* b) {
  while (a != b) {
    if (a->depth < b->depth) std::swap(a, b);
    a = a->dominator;
  }
  return a;
}

inline std::span<Block*> blocks_of(const Graph& graph, const Loop& loop) {
  return {graph.blocks.begin() + loop.header->id, graph.blocks.begin() + loop.last->id + 1};
}

// With the inputs that its phis have for it.
void remove_predecessor(Block& block, u32 index);

}  // namespace jarhost::vm::jit
