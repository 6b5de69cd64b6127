// Feeds the graph through an Emitter again, which now knows what each loop writes and what earlier passes have found.
// Nodes are reused; blocks and phis are new.
#include <algorithm>
#include <optional>

#include "core/vm/jit/ir/emitter.hpp"
#include "core/vm/jit/ir/order.hpp"
#include "core/vm/jit/passes/passes.hpp"

namespace jarhost::vm::jit {
namespace {

class Rebuilder : Emitter {
 public:
  Rebuilder(Compilation& unit, const Graph& old)
      : Emitter(unit),
        unit_(unit),
        old_(old),
        places_(unit.zone.array<Place>(old.blocks.size())),
        mark_(++unit.graph.last_mark) {}

  void run() {
    places_[0].arrivals.push(unit_.zone, {suspend(), 0});
    for (Block* block : old_.blocks) {
      if (places_[block->id].arrivals.empty()) continue;
      enter(*block);
      for (Node* node : block->nodes) {
        if (!is_reachable()) break;
        for (Node*& input : node->inputs) input = replacement_of(input);
        for_each_new_state_value(node->state, mark_, [](Node*& value) { value = replacement_of(value); });
        node->facts = nullptr;
        emit(*block, node);
      }
    }
  }

 private:
  struct Arrival {
    Block* from;
    u32 predecessor;  // In the old block.
  };
  // A field that a loop writes, and that goes round it in a phi instead of being loaded again.
  struct CarriedField {
    Address address;
    Node* value;
  };
  struct Place {
    List<Arrival> arrivals;
    Block* header;
    List<CarriedField> fields;
  };

  void enter(Block& block) {
    Place& place = places_[block.id];
    const std::span<Block*> sources = unit_.zone.uninitialized<Block*>(place.arrivals.size());
    std::ranges::transform(place.arrivals, sources.begin(), &Arrival::from);
    merge(sources);
    if (block.is_loop_header) {
      AliasSet written = 0;
      for (const Block* member : blocks_of(old_, *block.loop)) {
        for (const Node* node : member->nodes) written |= written_by(*node);
      }
      constexpr u32 kMostCarried = 4;
      if (written != kAllMemory && block.frequency > 3 * this->block()->frequency) {
        for_each_known_field(written, [&](const Address& address, Node* value) {
          if (place.fields.size() < kMostCarried) place.fields.push(unit_.zone, {address, value});
        });
      }
      place.header = begin_loop(written, block.frequency);
      for (CarriedField& field : place.fields) {
        field.address.flags &= ~kBarrier;
        field.value = loop_phi(field.value);
        field.value->type = range_of(field.address.kind);
        remember(field.address, field.value);
      }
    }
    this->block()->frequency = block.frequency;
    const std::span<Node*> inputs = unit_.zone.uninitialized<Node*>(sources.size());
    for (Node* old : block.phis) {
      std::ranges::transform(place.arrivals, inputs.begin(),
                             [&](const Arrival& arrival) { return replacement_of(old->in(arrival.predecessor)); });
      old->link = block.is_loop_header ? loop_phi(inputs[0]) : phi(inputs);
      if (block.is_loop_header) old->link->type = old->type;
    }
  }

  void go(const Block& from, u32 successor) {
    if (!is_reachable()) return;
    const Block& to = *from.successors[successor];
    const auto predecessor = static_cast<u32>(std::ranges::find(to.predecessors, &from) - to.predecessors.begin());
    // Where paths meet only to branch on what this one has already decided, it goes straight on.
    if (to.phis.empty() && to.nodes[0]->op == Opcode::Branch && to.predecessors.size() > 1 && !to.is_loop_header) {
      Condition condition = Condition::of(*to.nodes[0]);
      condition.a = replacement_of(condition.a);
      condition.b = replacement_of(condition.b);
      if (const std::optional<bool> holds = decide(condition)) return go(to, *holds ? 0 : 1);
    }
    Place& place = places_[to.id];
    if (place.header == nullptr) return place.arrivals.push(unit_.zone, {suspend(), predecessor});
    for (Node* old : to.phis) add_input(old->link, replacement_of(old->in(predecessor)));
    for (const CarriedField& field : place.fields) add_input(field.value, load(field.address));
    close_loop(place.header);
  }

  void emit(Block& block, Node* node) {
    switch (node->op) {
      case Opcode::Goto: return go(block, 0);
      case Opcode::Guard: return guard(Condition::of(*node), *node->site, [&] { return node->state; });
      case Opcode::Branch: {
        const Fork sides = branch(Condition::of(*node), 0.5F);
        resume(sides.taken);
        go(block, 0);
        resume(sides.other);
        return go(block, 1);
      }
      case Opcode::Switch:
        if (node->in(0)->is_constant() && static_cast<u64>(node->in(0)->value) < static_cast<u64>(node->value)) {
          return go(block, node->table[node->in(0)->value]);
        }
        break;
      default: break;
    }
    if (!node->is(kTerminator)) {
      if (Node* result = add(node); result != node) node->link = result;
      return;
    }
    const Block* from = finish(node, block.successors.size());
    for (u32 i = 0; i < block.successors.size(); ++i) {
      resume(from->successors[i]);
      go(block, i);
    }
  }

  Compilation& unit_;
  const Graph& old_;
  std::span<Place> places_;
  u32 mark_;
};

}  // namespace

void rebuild(Compilation& unit) {
  const Graph old = unit.graph;
  Rebuilder{unit, old}.run();
  order_blocks(unit.graph);
  remove_redundant_phis(unit);
}

}  // namespace jarhost::vm::jit
