// Removes the allocations that no other code can see, with their locks: their fields become values, and states
// describe them for deoptimisation.
//
// It is optimistic. A walk in order takes every candidate as removed and changes nothing; if that turns out wrong for
// some, it starts again without them. The first walk that finds no fault is carried out.
#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/vm/jit/ir/emitter.hpp"
#include "core/vm/jit/ir/order.hpp"
#include "core/vm/jit/passes/passes.hpp"

namespace jarhost::vm::jit {
namespace {

constexpr i64 kLongestVirtualArray = 16;
constexpr int kMostWalks = 12;

bool is_candidate(const Node& node) {
  if (node.op == Opcode::New) return node.klass->layout == Layout::Plain;
  return node.op == Opcode::NewArray && node.in(0)->is_constant() && node.in(1)->is_constant() &&
         node.in(1)->value >= 0 && node.in(1)->value <= kLongestVirtualArray;
}

class EscapeAnalysis {
 public:
  explicit EscapeAnalysis(Compilation& unit) : unit_(unit), zone_(unit.zone), graph_(unit.graph) {}

  void run() {
    if (!find_candidates()) return;
    for (int walks = 0; walks < kMostWalks; ++walks) {
      if (std::ranges::all_of(objects_, &Candidate::escapes)) return;
      walk();
      if (!has_fault_) return carry_out();
    }
  }

 private:
  using Entry = VirtualObject::Entry;
  // Never changed once made. An entry's value is null where paths with different virtual objects have met.
  struct Contents {
    u32 locks = 0;
    std::span<Entry> entries = {};
  };
  using Heap = std::span<const Contents*>;  // By candidate; null where it does not exist.
  struct LoopField {
    const Block* header;
    Entry field;  // Its value is the phi of this walk.
  };
  struct Candidate {
    Node* node;
    bool escapes = false;
    std::vector<LoopField> loop_fields = {};
  };

  Candidate* candidate(const Node* node) {
    Candidate* found = node->id < number_.size() && number_[node->id] != 0 ? &objects_[number_[node->id] - 1] : nullptr;
    return found != nullptr && !found->escapes ? found : nullptr;
  }
  [[nodiscard]] u32 index_of(const Candidate& object) const { return static_cast<u32>(&object - objects_.data()); }
  Node* resolve(Node* node) const {
    return node->id < loaded_.size() && loaded_[node->id] != nullptr ? loaded_[node->id] : node;
  }

  void escape(Node* node) {
    if (Candidate* object = candidate(resolve(node))) object->escapes = has_fault_ = true;
  }

  // Most escape at a glance, which spares them the walks.
  bool find_candidates() {
    for (const Block* block : graph_.blocks) {
      for (Node* node : block->nodes) {
        if (is_candidate(*node)) objects_.push_back({node});
      }
    }
    if (objects_.empty()) return false;
    number_candidates();
    for (const Block* block : graph_.blocks) {
      for (const Node* phi : block->phis) std::ranges::for_each(phi->inputs, [&](Node* input) { escape(input); });
      for (const Node* node : block->nodes) {
        if (node->op == Opcode::Store && candidate(node->in(1)) == nullptr && node->in(1)->op != Opcode::Load)
          escape(node->in(0));
        if (node->op >= Opcode::Call && node->op != Opcode::Guard && node->op != Opcode::Branch) {
          for (Node* input : node->inputs) escape(input);
        }
      }
    }
    std::erase_if(objects_, [](const Candidate& object) { return object.escapes; });
    number_candidates();
    return !objects_.empty();
  }

  void number_candidates() {
    number_.assign(graph_.node_count, 0);
    for (const Candidate& object : objects_) number_[object.node->id] = index_of(object) + 1;
  }

  void walk() {
    has_fault_ = false;
    loaded_.assign(number_.size(), nullptr);
    new_phis_.clear();
    new_states_.clear();
    heaps_.assign(graph_.blocks.size(), {});
    for (Block* block : graph_.blocks) {
      enter(*block);
      for (Node* node : block->nodes) visit(*node);
      heaps_[block->id] = heap_;
      for (Block* next : block->successors) {
        if (next->id <= block->id) close_loop(*block, *next);
      }
    }
    for (const Block* block : graph_.blocks) {
      for (const Node* phi : block->phis) std::ranges::for_each(phi->inputs, [&](Node* input) { escape(input); });
    }
  }

  Node* value_in(const Contents& contents, const Entry& field) {
    const auto found = std::ranges::find(contents.entries, field.offset, &Entry::offset);
    return found != contents.entries.end() ? found->value : unit_.constant(widened(field.kind), 0);
  }

  const Contents* with(const Contents& contents, const Entry& field) {
    const std::size_t place =
        std::ranges::find(contents.entries, field.offset, &Entry::offset) - contents.entries.begin();
    const std::span<Entry> entries = zone_.uninitialized<Entry>(std::max(contents.entries.size(), place + 1));
    std::ranges::copy(contents.entries, entries.begin());
    entries[place] = field;
    return zone_.make<Contents>(contents.locks, entries);
  }

  Node* new_phi(Block& block, Kind kind, Node* first) {
    Node* phi = unit_.make(Opcode::Phi, widened(kind));
    phi->inputs = zone_.array<Node*>(block.predecessors.size(), first);
    phi->block = &block;
    return new_phis_.emplace_back(phi);
  }

  void enter(Block& block) {
    heap_ =
        block.id == 0 ? zone_.array<const Contents*>(objects_.size()) : zone_.copy(heaps_[block.predecessors[0]->id]);
    if (block.predecessors.size() < 2) return;
    for (Candidate& object : objects_) {
      const Contents*& contents = heap_[index_of(object)];
      if (contents == nullptr || object.escapes) continue;
      if (!block.is_loop_header) {
        contents = merge(block, object);
        continue;
      }
      for (auto& [header, field] : object.loop_fields) {
        if (header != &block) continue;
        Node* first = value_in(*contents, field);
        field.value = first == nullptr || candidate(first) != nullptr ? nullptr : new_phi(block, field.kind, first);
        contents = with(*contents, field);
      }
    }
    if (block.is_loop_header) header_heaps_[&block] = zone_.copy(heap_);
  }

  const Contents* merge(Block& block, Candidate& object) {
    const auto contents_from = [&](const Block* from) { return heaps_[from->id][index_of(object)]; };
    const Contents* first = contents_from(block.predecessors[0]);
    if (std::ranges::count(block.predecessors, nullptr, contents_from) != 0) return nullptr;
    if (std::ranges::count(block.predecessors, first, contents_from) == block.predecessors.size()) return first;
    const Contents* merged = zone_.make<Contents>(first->locks);
    for (const Block* from : block.predecessors) {
      if (contents_from(from)->locks != first->locks) escape(object.node);
      for (Entry field : contents_from(from)->entries) {
        if (std::ranges::count(merged->entries, field.offset, &Entry::offset) != 0) continue;
        const auto value_from = [&](const Block* other) { return value_in(*contents_from(other), field); };
        if (std::ranges::count(block.predecessors, field.value, value_from) != block.predecessors.size()) {
          const auto is_unmergeable = [&](const Node* value) {
            return value == nullptr || candidate(value) != nullptr;
          };
          const bool is_lost = std::ranges::any_of(block.predecessors, is_unmergeable, value_from);
          Node* phi = is_lost ? nullptr : new_phi(block, field.kind, nullptr);
          if (phi != nullptr) std::ranges::transform(block.predecessors, phi->inputs.begin(), value_from);
          field.value = phi;
        }
        merged = with(*merged, field);
      }
    }
    return merged;
  }

  void close_loop(const Block& from, Block& header) {
    const auto edge = std::ranges::find(header.predecessors, &from) - header.predecessors.begin();
    for (Candidate& object : objects_) {
      const Contents* at_header = header_heaps_[&header][index_of(object)];
      const Contents* now = heap_[index_of(object)];
      if (at_header == nullptr || now == nullptr || object.escapes) continue;
      if (at_header->locks != now->locks) escape(object.node);
      for (const Entry& field : now->entries) {
        const auto known = std::ranges::find_if(object.loop_fields, [&](const LoopField& other) {
          return other.header == &header && other.field.offset == field.offset;
        });
        if (known == object.loop_fields.end()) {
          if (value_in(*at_header, field) == field.value) continue;
          object.loop_fields.push_back({&header, {field.offset, field.kind, nullptr}});
          has_fault_ = true;
        } else if (Node* phi = known->field.value) {
          phi->inputs[edge] = field.value;
          escape(field.value == nullptr ? object.node : field.value);
        }
      }
    }
  }

  // Null if this walk has already found that it escapes.
  const Contents*& contents_of(const Candidate& object) { return heap_[index_of(object)]; }

  bool is_plain_access(const Node& node, const Candidate& object) {
    const Address address = Address::of(node);
    if (address.index != nullptr || node.has(kRaw)) return false;
    if (object.node->op == Opcode::New)
      return address.field != nullptr && object.node->klass->is_subtype_of(*address.field->holder);
    const i64 index = (address.offset - kArrayDataOffset) >> size_shift_of(address.kind);
    return node.has(kElement) && index >= 0 && index < object.node->in(1)->value && address.kind == object.node->access;
  }

  void visit_access(Node& node, Candidate& object) {
    Entry field{static_cast<u32>(node.value), node.access, nullptr};
    if (!is_plain_access(node, object)) return escape(object.node);
    if (node.op == Opcode::Load) {
      loaded_[node.id] = value_in(*contents_of(object), field);
      if (loaded_[node.id] == nullptr) escape(object.node);
      return;
    }
    field.value = resolve(node.in(0));
    const Type room = range_of(field.kind);
    if (field.value->type.min < room.min || field.value->type.max > room.max) {
      // The store would cut it, so it turns into the node that does.
      Node* narrowed = unit_.make(Opcode::Narrow, Kind::Int, {field.value});
      narrowed->access = field.kind == Kind::Boolean ? Kind::Byte : field.kind;
      narrowed->block = node.block;
      field.value = narrowed;
    }
    loaded_[node.id] = field.value;
    contents_of(object) = with(*contents_of(object), field);
  }

  void visit(Node& node) {
    if (Candidate* object = candidate(&node)) {
      contents_of(*object) = zone_.make<Contents>();
      return;
    }
    const std::size_t base = node.op == Opcode::Store ? 1 : 0;
    Candidate* object = node.inputs.size() > base ? candidate(resolve(node.in(base))) : nullptr;
    if (object != nullptr) {
      switch (node.op) {
        case Opcode::Load:
        case Opcode::Store: return visit_access(node, *object);
        case Opcode::ClassOf:
          loaded_[node.id] = unit_.constant(Kind::Int, static_cast<u32>(id_of(object->node->type.klass)));
          return;
        case Opcode::ArrayLength:
          loaded_[node.id] = object->node->op == Opcode::NewArray ? object->node->in(1) : unit_.constant(Kind::Int, 0);
          return;
        case Opcode::MonitorEnter:
        case Opcode::MonitorExit: {
          const Contents& old = *contents_of(*object);
          if (node.op == Opcode::MonitorExit && old.locks == 0) return escape(object->node);
          contents_of(*object) =
              zone_.make<Contents>(node.op == Opcode::MonitorEnter ? old.locks + 1 : old.locks - 1, old.entries);
          [[fallthrough]];
        }
        case Opcode::KeepAlive: loaded_[node.id] = object->node; return;
        default: break;
      }
    }
    const bool compares = node.op == Opcode::Guard || node.op == Opcode::Branch || node.op == Opcode::Test;
    if (!compares) std::ranges::for_each(node.inputs, [&](Node* input) { escape(input); });
    if (node.state != nullptr) describe_objects(node);
  }

  void describe_objects(Node& node) {
    List<VirtualObject> described;
    const auto add = [&](Node* value) {
      const Candidate* object = value == nullptr ? nullptr : candidate(resolve(value));
      if (object == nullptr || std::ranges::count(described, object->node, &VirtualObject::identity) != 0) return;
      const Contents& contents = *contents_of(*object);
      const i32 length = object->node->op == Opcode::New ? 0 : static_cast<i32>(object->node->in(1)->value);
      described.push(zone_, {object->node, object->node->type.klass, length, contents.locks, contents.entries});
    };
    for_each_state_value(*node.state, add);
    for (u32 i = 0; i < described.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
      for (const Entry& entry : described[i].entries) {
        if (entry.value == nullptr) escape(described[i].identity);
        add(entry.value);
      }
    }
    if (described.empty()) return;
    auto* state = zone_.make<FrameState>(*node.state);
    state->entries = zone_.copy(state->entries);
    state->objects = {described.begin(), described.end()};
    new_states_.emplace_back(&node, state);
  }

  // A virtual object is the same as itself alone.
  void decide_comparison(Node& node) {
    Node* a = resolve(node.in(0));
    Node* b = resolve(node.in(1));
    if (candidate(a) == nullptr && candidate(b) == nullptr) return;
    node.inputs[0] = unit_.constant(Kind::Int, 0);
    node.inputs[1] = unit_.constant(Kind::Int, a == b ? 0 : 1);
  }

  void carry_out() {
    for (const auto& [node, state] : new_states_) node->state = state;
    for (Node* phi : new_phis_) phi->block->phis.push(zone_, phi);
    for (Block* block : graph_.blocks) {
      for (Node*& node : block->nodes) {
        if (node->op == Opcode::Guard || node->op == Opcode::Branch || node->op == Opcode::Test)
          decide_comparison(*node);
        Node* value = loaded_[node->id];
        if (node->op == Opcode::Store && value != nullptr && value != resolve(node->in(0))) {
          node = value;
        } else {
          node->link = value;
        }
      }
      block->nodes.remove_if([&](const Node* node) { return candidate(node) != nullptr; });
    }
    for (const Candidate& object : objects_) {
      if (object.escapes) continue;
      object.node->op = Opcode::Virtual;
      object.node->inputs = {};
      object.node->state = nullptr;
      object.node->block = nullptr;
    }
    apply_replacements(graph_);
    remove_redundant_phis(unit_);
  }

  Compilation& unit_;
  Zone& zone_;
  Graph& graph_;
  std::vector<Candidate> objects_;
  std::vector<u32> number_;  // By node: its place among the candidates, from 1.

  // Of one walk.
  bool has_fault_ = false;
  Heap heap_;
  std::vector<Heap> heaps_;  // At the end of each block.
  std::unordered_map<const Block*, Heap> header_heaps_;
  std::vector<Node*> loaded_;  // By node: what replaces it.
  std::vector<Node*> new_phis_;
  std::vector<std::pair<Node*, FrameState*>> new_states_;
};

}  // namespace

void replace_allocations(Compilation& unit) { EscapeAnalysis{unit}.run(); }

}  // namespace jarhost::vm::jit
