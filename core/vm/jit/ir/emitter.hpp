// Appends nodes to a graph, and simplifies each on its way in: it folds constants, numbers values, forwards loads, and
// decides conditions from what the dominating ones have shown. The builder and the rebuilding pass both write through
// it.
//
// A block is open until it has a terminator, and any open block may be resumed. With none, nodes go nowhere.
#pragma once

#include <optional>
#include <vector>

#include "core/vm/jit/compilation.hpp"

namespace jarhost::vm::jit {

struct Condition {
  Cond cond;
  Node* a;
  Node* b;
  bool or_unordered = false;

  static Condition of(const Node& node) { return {node.cond, node.in(0), node.in(1), node.has(kOrUnordered)}; }
  [[nodiscard]] bool is_floating() const { return a->kind == Kind::Float || a->kind == Kind::Double; }
  [[nodiscard]] Condition negated() const { return {opposite(cond), a, b, is_floating() && !or_unordered}; }
};

// Places in memory fall into 64 sets, so that accesses to different sets never overlap.
using AliasSet = u64;
inline constexpr AliasSet kAllMemory = ~AliasSet{0};
AliasSet alias_set(const Address& address);
AliasSet written_by(const Node& node);

class Emitter {
 public:
  // Starts the graph anew, with an entry block.
  explicit Emitter(Compilation& unit);

  [[nodiscard]] Block* block() const { return block_; }
  [[nodiscard]] bool is_reachable() const { return block_ != nullptr; }
  Block* suspend();
  void resume(Block* open);
  // Goes on where these open blocks meet.
  void merge(std::span<Block* const> open);
  // Right after a merge: the value that is inputs[i] when coming from the i-th block.
  Node* phi(std::span<Node* const> inputs);
  // Goes on in a loop header. Its phis start with one input.
  Block* begin_loop(AliasSet written, float frequency);
  Node* loop_phi(Node* first);
  void close_loop(Block* header);
  void add_input(Node* phi, Node* input);

  // Ends the block with a terminator, and gives it this many successors, all open.
  Block* finish(Node* terminator, unsigned successors = 0);
  struct Fork {
    Block* taken;  // Either is null if it cannot be reached.
    Block* other;
  };
  Fork branch(Condition condition, float probability);

  // Returns what stands for `node` from now on.
  Node* add(Node* node);
  Node* add(Opcode op, Kind kind, std::initializer_list<Node*> inputs) { return add(unit_.make(op, kind, inputs)); }
  Node* binary(Opcode op, Node* a, Node* b) { return add(op, a->kind, {a, b}); }
  Node* binary(Opcode op, Node* a, i64 b);
  Node* narrow(Node* value, Kind kind);
  Node* test(Condition condition) { return add(conditional(Opcode::Test, Kind::Int, condition)); }
  Node* select(Condition condition, Node* x, Node* y) {
    return add(conditional(Opcode::Select, x->kind, condition, x, y));
  }
  Node* class_of(Node* object) { return add(Opcode::ClassOf, Kind::Int, {object}); }
  Node* length_of(Node* array) { return add(Opcode::ArrayLength, Kind::Int, {array}); }
  // `operands` are the inputs before the base.
  Node* access(Opcode op, Kind kind, const Address& address, std::initializer_list<Node*> operands = {});
  Node* load(const Address& address) { return add(access(Opcode::Load, widened(address.kind), address)); }
  Node* store(const Address& address, Node* value) { return add(access(Opcode::Store, Kind::Void, address, {value})); }
  // `state` is asked only if the condition may fail.
  void guard(Condition condition, const Site& site, FunctionRef<FrameState*()> state);
  void deoptimize(const Site& site, FrameState* state);

  Node* int_constant(i64 value) { return unit_.constant(Kind::Int, value); }
  Node* long_constant(i64 value) { return unit_.constant(Kind::Long, value); }
  Node* class_constant(Class& type) { return int_constant(static_cast<u32>(id_of(&unit_.use(type)))); }
  [[nodiscard]] Node* null() const { return null_; }

  // What is known at this point.
  [[nodiscard]] Type type_of(const Node* node) const;
  std::optional<bool> decide(Condition& condition);
  void learn(Node* node, const Type& type) { learn(block_, node, type); }
  void remember(const Address& address, Node* value);
  // The fields among `sets` whose values are known.
  void for_each_known_field(AliasSet sets, FunctionRef<void(const Address&, Node*)> visit) const;

 protected:
  // A state that guards here may go back to, since nothing has had an effect after it. It follows the blocks.
  FrameState* checkpoint_ = nullptr;

 private:
  struct Numbered {
    Node* node;
    Numbered* next;
  };
  struct Remembered {
    Address address;
    Node* value;  // Null for a new object, of which all is zero but the sets in `address.offset`.
  };
  friend struct KnownMemory;

  Block* new_block(Block* dominator, float frequency);
  void link(Block* from, Block* to);
  [[nodiscard]] bool dominates_here(const Block* other) const {
    return other->depth <= block_->depth && path_[other->depth] == other;
  }
  Node* append(Node* node);
  Node* number(Node* node);
  void absorb_sign_guard(Condition& condition, const FrameState* state, Reason reason);
  Node* conditional(Opcode op, Kind kind, const Condition& condition, Node* x = nullptr, Node* y = nullptr);

  // conditions.cpp
  Type type_at(const Block* place, const Node* node) const;
  Type join_types(std::span<Node* const> inputs) const;
  void canonicalize(Condition& condition);
  bool look_through(Condition& condition);
  u8 possible_outcomes(const Condition& condition) const;
  void learn(Block* place, Node* node, const Type& type);
  void learn(Block* place, const Condition& condition);
  void learn_ranges(Block* place, const Condition& condition);
  Node* fold_conditional(Node* node);

  // arithmetic.cpp
  Node* fold(Node* node);
  Node* fold_integer(Node* node);
  Node* fold_with_constant(Node* node, Node* a, i64 b);
  Node* fold_conversion(Node* node);
  void infer_range(Node* node) const;

  // memory.cpp
  Node* add_load(Node* node);
  Node* add_store(Node* node);
  Node* fold_constant_load(const Address& address);
  void note_allocation(Node* node);
  void forget(AliasSet written);
  void push_memory(const Remembered& entry);
  void save_memory(Block* place);
  void restore_memory(const Block* place);
  void intersect_memory(const Block* other);

  static constexpr std::size_t kMemoryEntries = 40;

  Compilation& unit_;
  Zone& zone_;
  Node* null_;
  Block* block_ = nullptr;
  std::vector<Block*> path_;  // The dominators of the last block that was current, by depth.
  std::span<Numbered*> numbered_;
  std::vector<Remembered> memory_;
  const KnownMemory* saved_memory_ = nullptr;  // Equal to `memory_`, or null.
};

inline Class* class_constant_of(const Node* node) {
  return node->is_constant() ? class_at(ClassId{static_cast<u32>(node->value)}) : nullptr;
}
// Whether all its instances are of that very class.
bool has_no_subtypes(const Class& type);
Type range_of(Kind kind);
// What the last Emitter knew of a value by the end of a block.
Type type_at_end(const Block& block, const Node& node);

}  // namespace jarhost::vm::jit
