#include "core/vm/jit/backend/plan.hpp"

#include <algorithm>

#include "core/vm/base/memory.hpp"

namespace jarhost::vm::jit {
namespace {

// An edge that is taken less often than this leads out of line.
constexpr float kUnlikely = 0.2F;

bool is_whole_load(const Node& node) {
  return node.op == Opcode::ClassOf || node.op == Opcode::ArrayLength ||
         (node.op == Opcode::Load && size_of(node.access) >= 4);
}

bool is_integer_comparison(const Node& node) {
  return (node.op == Opcode::Guard || node.op == Opcode::Branch || node.op == Opcode::Test) &&
         node.cond < Cond::Subtype && !is_floating(node.in(0)->kind);
}

// Whether the instruction for `user` can do the work of `node`, which comes just before it.
bool can_fold(const Node& node, const Node& user) {
  if (node.uses != 1 || user.inputs.size() != 2 || (user.in(0) != &node && user.in(1) != &node)) return false;
  if (is_integer_comparison(user)) {
    const bool is_zero_test = user.cond <= Cond::Ne && user.in(1)->is_constant(0);
    return is_whole_load(node) || (is_zero_test && (node.op == Opcode::And || node.op == Opcode::Test));
  }
  if (user.op == Opcode::And && node.op == Opcode::Load && size_of(node.access) < 4) {
    return user.in(1)->is_constant((1 << 8 * size_of(node.access)) - 1);
  }
  switch (user.op) {
    case Opcode::Add:
      if (node.op == Opcode::Shl && node.in(1)->is_constant())
        return node.in(1)->value >= 1 && node.in(1)->value <= 3 && !user.in(1)->is_constant();
      [[fallthrough]];
    case Opcode::Mul:
    case Opcode::And:
    case Opcode::Or:
    case Opcode::Xor: return is_whole_load(node) && !user.in(1)->is_constant();
    case Opcode::Sub: return is_whole_load(node) && user.in(1) == &node;
    default: return false;
  }
}

bool is_null_check(const Node& node, const Node* object) {
  return node.op == Opcode::Guard && node.cond == Cond::Ne && node.in(0) == object && node.in(1)->is_constant(0);
}

// It may run before a guard that it follows.
bool is_harmless(const Node& node) {
  return node.op >= Opcode::Add && node.op <= Opcode::Compare && node.op != Opcode::Div && node.op != Opcode::Rem;
}

}  // namespace

Plan::Plan(Graph& graph)
    : graph(graph),
      zone(graph.zone),
      nodes_(zone.array<NodePlan>(graph.node_count)),
      blocks_(zone.array<BlockPlan>(graph.blocks.size())) {
  order_blocks();
  u32 position = 0;
  for (Block* block : graph.blocks) {
    fold(*block);
    number(*block, position);
  }
  references = ValueSet{zone, values.size()};
  for (const Value* value : values) {
    if (value->node->kind == Kind::Reference) references.add(value->index);
  }
  for (Block* block : graph.blocks) note_uses(*block);
  find_live_values();
}

bool Plan::emits(const Node& node) const {
  return !(*this)[node].is_folded &&
         (node.uses != 0 || node.is(kEffect) || node.is(kSafepoint) || node.is(kTerminator) || node.has(kOrdered));
}

void Plan::order_blocks() {
  for (Block* block : graph.blocks) {
    BlockPlan& plan = (*this)[*block];
    plan.coldness = block->id == 0 ? 0 : ~0U;
    for (const Block* from : block->predecessors) {
      if (from->id >= block->id) continue;
      // A loop's exit is as likely as the loop was entered.
      float expected = from->frequency;
      u32 coldness = (*this)[*from].coldness;
      for (const Loop* loop = from->loop; loop != nullptr && block->id > loop->last->id; loop = loop->parent) {
        const Block& entry = *loop->header->predecessors[0];
        expected = std::min(from->frequency, entry.frequency);
      }
      const Opcode fork = from->terminator()->op;
      const bool is_unlikely = fork == Opcode::Try ? block == from->successors[1]
                                                   : block->frequency < expected * (fork == Opcode::Branch   ? kUnlikely
                                                                                    : fork == Opcode::Switch ? 0.001F
                                                                                                             : 0);
      plan.coldness = std::min(plan.coldness, coldness + (is_unlikely ? 1 : 0));
    }
    plan.is_edge = block->nodes.size() == 1 && block->phis.empty() && block->terminator()->op == Opcode::Goto &&
                   block->predecessors.size() == 1 && block->predecessors[0]->terminator()->op == Opcode::Branch;
    if (!plan.is_edge) layout.push(zone, block);
  }
  std::ranges::sort(layout, {}, [&](const Block* block) { return std::pair{(*this)[*block].coldness, block->id}; });
}

// The object that the node's first instruction on memory would fault on, were it null.
const Node* Plan::faulting_base(const Node& node) const {
  const Node* base = nullptr;
  if (node.op == Opcode::ClassOf || node.op == Opcode::ArrayLength) {
    base = node.in(0);
  } else if (node.op == Opcode::Load || node.op == Opcode::Store) {
    const Address address = Address::of(node);
    if (address.index == nullptr && static_cast<u64>(address.offset) < kPageSize) base = address.base;
  } else if (is_integer_comparison(node)) {
    for (const Node* input : node.inputs) {
      if (is_folded(input) && is_whole_load(*input)) base = faulting_base(*input);
    }
  }
  return base != nullptr && !base->is(kFloating) ? base : nullptr;
}

void Plan::fold(Block& block) {
  const Node* user = nullptr;
  const Node* access = nullptr;
  for (u32 i = block.nodes.size(); i-- != 0;) {
    const Node& node = *block.nodes[i];
    if (!emits(node)) continue;
    if (access != nullptr && node.op == Opcode::Guard && is_null_check(node, faulting_base(*access))) {
      (*this)[*std::exchange(access, nullptr)].null_check = &node;
      (*this)[node].is_folded = true;
    } else {
      (*this)[node].is_folded = user != nullptr && can_fold(node, *user);
    }
    user = (*this)[node].is_folded ? nullptr : &node;
    if (user != nullptr && !is_harmless(node)) access = user;
    // No other load may run before the guard.
    if (user == nullptr && node.op != Opcode::Guard && !is_harmless(node) && access != nullptr &&
        std::ranges::find(access->inputs, &node) == access->inputs.end())
      access = nullptr;
  }
}

void Plan::number(Block& block, u32& position) {
  const auto define = [&](Node& node) {
    (*this)[node].position = position;
    if (node.kind == Kind::Void) return;
    (*this)[node].value = zone.make<Value>(&node, values.size(), position, position);
    values.push(zone, (*this)[node].value);
  };
  (*this)[block].first = ++position;
  for (Node* phi : block.phis) define(*phi);
  for (Node* node : block.nodes) {
    if (!emits(*node)) continue;
    // Parameters all arrive at once.
    if (node->op != Opcode::Parameter) ++position;
    define(*node);
    if (node->op == Opcode::ArrayCopy || (node->op >= Opcode::Call && node->op <= Opcode::CallLeaf)) {
      ++(*this)[block].calls;
      note_call(*node);
    }
  }
  (*this)[block].last = position;
}

void Plan::note_call(const Node& node) {
  calls_out = true;
  calls_java |= node.is(kSafepoint);
  const std::size_t in_registers =
      node.op == Opcode::CallRuntime ? 0 : std::min(node.inputs.size(), kArgumentRegisters.size());
  outgoing_slots = std::max<u32>(outgoing_slots, node.inputs.size() - in_registers);
  for (std::size_t i = 0; i < in_registers; ++i) {
    Value* value = value_of(node.in(i));
    if (value != nullptr && value->hint == kNoRegister && !is_floating(value->node->kind))
      value->hint = kArgumentRegisters[i];
  }
}

template <class Visit>
void Plan::for_each_input(const Node& node, Visit&& visit) const {
  for (const Node* input : node.inputs) {
    if (input == nullptr || input->is(kFloating)) continue;
    if ((*this)[*input].is_folded) {
      for_each_input(*input, visit);
    } else {
      visit(*(*this)[*input].value);
    }
  }
}

// Leaves out the frames that have been visited since the stamp last changed.
template <class Visit>
void Plan::for_each_new_state_value(const Node& node, Visit&& visit) const {
  if (const Node* guard = (*this)[node].null_check) for_each_new_state_value(*guard, visit);
  if (node.state == nullptr || !(node.is(kSafepoint) || node.op == Opcode::Guard || node.op == Opcode::Deoptimize))
    return;
  const auto visit_node = [&](const Node* value) {
    if (!value->is(kFloating)) visit(*(*this)[*value].value);
  };
  for (FrameState* frame = node.state; frame != nullptr && frame->mark != stamp_; frame = frame->caller) {
    frame->mark = stamp_;
    for (const FrameState::Entry& entry : frame->entries) visit_node(entry.value);
  }
  for (const VirtualObject& object : node.state->objects) {
    for (const VirtualObject::Entry& entry : object.entries) visit_node(entry.value);
  }
}

void Plan::note_uses(Block& block) {
  for (const Node* phi : block.phis) {
    for (const Node* input : phi->inputs) {
      Value* value = value_of(input);
      if (value == nullptr || input == phi) continue;
      if (value->feeds == nullptr || value->feeds->node->block->frequency < block.frequency)
        value->feeds = value_of(phi);
    }
  }
  for (const Node* node : block.nodes) {
    if (emits(*node))
      for_each_input(*node, [&](Value& value) { value.uses.push(zone, {(*this)[*node].position, block.id}); });
  }
}

void Plan::find_live_out(const Block& block, ValueSet& live) {
  live.clear();
  for (const Block* successor : block.successors) {
    live.add_all((*this)[*successor].live_in);
    if (successor->phis.empty()) continue;
    const std::size_t edge = predecessor_index(*successor, block);
    for (const Node* phi : successor->phis) {
      if (const Value* input = value_of(phi->in(edge))) live.add(input->index);
    }
  }
}

void Plan::find_live_values() {
  for (BlockPlan& block : blocks_) block.live_in = ValueSet{zone, values.size()};
  ValueSet live{zone, values.size()};
  const auto use = [&](const Value& value) { live.add(value.index); };
  for (u32 id = graph.blocks.size(); id-- != 0;) {
    const Block& block = *graph.blocks[id];
    find_live_out(block, live);
    ++stamp_;
    for (u32 i = block.nodes.size(); i-- != 0;) {
      const Node& node = *block.nodes[i];
      if (!emits(node)) continue;
      if (const Value* value = (*this)[node].value) live.remove(value->index);
      for_each_new_state_value(node, use);
      for_each_input(node, use);
    }
    for (const Node* phi : block.phis) live.remove(value_of(phi)->index);
    blocks_[id].live_in.assign(live);
    // What is live into a loop is live throughout.
    if (block.loop == nullptr || block.loop->header != &block) continue;
    for (u32 inner = id + 1; inner <= block.loop->last->id; ++inner) blocks_[inner].live_in.add_all(live);
  }
  for (Block* block : graph.blocks) find_deaths(*block, live);
}

void Plan::find_deaths(Block& block, ValueSet& live) {
  BlockPlan& plan = (*this)[block];
  u32 pressure[2] = {};
  find_live_out(block, live);
  live.for_each([&](u32 index) {
    values[index]->last = plan.last;
    ++pressure[is_floating(values[index]->node->kind) ? 1 : 0];
  });
  ++stamp_;
  List<Value*> deaths;
  for (u32 i = block.nodes.size(); i-- != 0;) {
    const Node& node = *block.nodes[i];
    if (!emits(node)) continue;
    NodePlan& step = (*this)[node];
    for (const int bank : {0, 1}) plan.pressure[bank] = std::max(plan.pressure[bank], pressure[bank]);
    if (step.value != nullptr && live.contains(step.value->index)) {
      live.remove(step.value->index);
      --pressure[is_floating(node.kind) ? 1 : 0];
    }
    const u32 first_death = deaths.size();
    const auto use = [&](Value& value) {
      if (live.contains(value.index)) return;
      live.add(value.index);
      value.last = std::max(value.last, step.position);
      ++pressure[is_floating(value.node->kind) ? 1 : 0];
      deaths.push(zone, &value);
    };
    for_each_new_state_value(node, use);
    step.state_deaths = deaths.size() - first_death;
    for_each_input(node, use);
    // A list that grows leaves its old elements where they were.
    step.deaths = {deaths.begin() + first_death, deaths.end()};
  }
}

}  // namespace jarhost::vm::jit
