// What the backend learns of a graph before it writes any code: the order of blocks, which nodes become part of the
// next instruction, and where each value is live and used.
#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "core/vm/jit/ir/graph.hpp"
#include "core/vm/jit/runtime/convention.hpp"

namespace jarhost::vm::jit {

// Of Value::index. Copies share their bits.
class ValueSet {
 public:
  ValueSet() = default;
  ValueSet(Zone& zone, u32 capacity) : words_(zone.array<u64>((capacity + 63) / 64)) {}

  [[nodiscard]] bool contains(u32 index) const { return (words_[index / 64] >> (index % 64) & 1) != 0; }
  void add(u32 index) { words_[index / 64] |= u64{1} << (index % 64); }
  void remove(u32 index) { words_[index / 64] &= ~(u64{1} << (index % 64)); }
  void assign(const ValueSet& other) { std::ranges::copy(other.words_, words_.begin()); }
  void clear() { std::ranges::fill(words_, 0); }
  void add_all(const ValueSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
  }
  template <class Visit>
  void for_each_also_in(const ValueSet& other, Visit visit) const {
    for (u32 i = 0; i < words_.size(); ++i) {
      for (u64 bits = words_[i] & other.words_[i]; bits != 0; bits &= bits - 1) visit(i * 64 + std::countr_zero(bits));
    }
  }
  template <class Visit>
  void for_each(Visit visit) const {
    for_each_also_in(*this, visit);
  }

 private:
  std::span<u64> words_;
};

// Positions count nodes and block starts in the graph's own order.
struct Value {
  // A use that wants a register: neither in a state nor by a phi.
  struct Use {
    u32 position;
    u32 block;
  };

  Node* node;
  u32 index;
  u32 first;  // It is live nowhere outside these two positions.
  u32 last;
  List<Use> uses = {};
  Value* feeds = nullptr;  // The hottest phi that takes it.

  // The allocator's.
  Register reg = kNoRegister;
  Register hint = kNoRegister;
  i32 slot = -1;
};

struct NodePlan {
  Value* value = nullptr;
  bool is_folded = false;            // Its one user does its work.
  const Node* null_check = nullptr;  // A guard that fails by this node's access faulting.
  u32 position = 0;
  // The values that end here: first those that its state needs, then those that are only inputs.
  std::span<Value*> deaths = {};
  u32 state_deaths = 0;
};

struct BlockPlan {
  u32 first = 0;
  u32 last = 0;
  u32 coldness = 0;  // How many unlikely edges lead to it.
  // It only leads from a Branch to a merge, and so has no place of its own in the layout.
  bool is_edge = false;
  ValueSet live_in;  // Without its phis.
  u32 calls = 0;
  u32 pressure[2] = {};  // The most values that are live at once: general, and floating.
};

class Plan {
 public:
  // FrameState::mark has this bit while it is the plan's.
  static constexpr u32 kStampBit = 1U << 31;

  explicit Plan(Graph& graph);

  NodePlan& operator[](const Node& node) const { return nodes_[node.id]; }
  BlockPlan& operator[](const Block& block) const { return blocks_[block.id]; }
  // Null for a constant.
  [[nodiscard]] Value* value_of(const Node* node) const {
    return node->is(kFloating) ? nullptr : nodes_[node->id].value;
  }
  [[nodiscard]] bool is_folded(const Node* node) const { return !node->is(kFloating) && nodes_[node->id].is_folded; }
  [[nodiscard]] bool emits(const Node& node) const;

  Graph& graph;
  Zone& zone;
  List<Block*> layout;
  List<Value*> values;
  ValueSet references;
  u32 outgoing_slots = 0;
  bool calls_java = false;
  bool calls_out = false;

 private:
  void order_blocks();
  void fold(Block& block);
  [[nodiscard]] const Node* faulting_base(const Node& node) const;
  void number(Block& block, u32& position);
  void note_call(const Node& node);
  void note_uses(Block& block);
  void find_live_values();
  void find_live_out(const Block& block, ValueSet& live);
  void find_deaths(Block& block, ValueSet& live);
  template <class Visit>
  void for_each_input(const Node& node, Visit&& visit) const;
  template <class Visit>
  void for_each_new_state_value(const Node& node, Visit&& visit) const;

  std::span<NodePlan> nodes_;
  std::span<BlockPlan> blocks_;
  u32 stamp_ = kStampBit;
};

inline std::size_t predecessor_index(const Block& block, const Block& predecessor) {
  return std::ranges::find(block.predecessors, &predecessor) - block.predecessors.begin();
}

}  // namespace jarhost::vm::jit
