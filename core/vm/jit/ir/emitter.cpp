#include "core/vm/jit/ir/emitter.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/vm/jit/ir/order.hpp"

namespace jarhost::vm::jit {
namespace {

bool computes_the_same(const Node& a, const Node& b) {
  return a.op == b.op && a.kind == b.kind && a.cond == b.cond && a.access == b.access && a.shift == b.shift &&
         a.flags == b.flags && a.value == b.value && std::ranges::equal(a.inputs, b.inputs);
}

}  // namespace

Emitter::Emitter(Compilation& unit)
    : unit_(unit),
      zone_(unit.zone),
      null_(unit.constant(Kind::Reference, 0)),
      numbered_(zone_.array<Numbered*>(unit.tier == Tier::Full ? 1024 : 128)) {
  memory_.reserve(kMemoryEntries);
  unit.graph.blocks = {};
  unit.graph.loops = {};
  resume(new_block(nullptr, 1));
}

Block* Emitter::new_block(Block* dominator, float frequency) {
  Block* block = zone_.make<Block>();
  block->id = unit_.graph.blocks.size();
  block->frequency = frequency;
  block->dominator = dominator;
  block->depth = dominator == nullptr ? 0 : dominator->depth + 1;
  unit_.graph.blocks.push(zone_, block);
  return block;
}

void Emitter::link(Block* from, Block* to) {
  Node* jump = unit_.make(Opcode::Goto, Kind::Void);
  jump->block = from;
  from->nodes.push(zone_, jump);
  from->successors.push(zone_, to);
  to->predecessors.push(zone_, from);
}

Block* Emitter::suspend() {
  if (block_ == nullptr) return nullptr;
  save_memory(block_);
  block_->checkpoint = checkpoint_;
  return std::exchange(block_, nullptr);
}

void Emitter::resume(Block* open) {
  block_ = open;
  if (open == nullptr) return;
  path_.resize(open->depth + 1);
  for (Block* step = open; step != nullptr && path_[step->depth] != step; step = step->dominator) {
    path_[step->depth] = step;
  }
  restore_memory(open);
  checkpoint_ = open->checkpoint;
}

void Emitter::merge(std::span<Block* const> open) {
  if (open.size() <= 1) return resume(open.empty() ? nullptr : open[0]);
  Block* dominator = open[0];
  float frequency = 0;
  for (Block* from : open) {
    dominator = common_dominator(dominator, from);
    frequency += from->frequency;
  }
  Block* joined = new_block(dominator, frequency);
  for (Block* from : open) link(from, joined);
  joined->memory = open[0]->memory;
  if (std::ranges::count(open, open[0]->checkpoint, &Block::checkpoint) == std::ssize(open))
    joined->checkpoint = open[0]->checkpoint;
  resume(joined);
  for (const Block* from : open.subspan(1)) intersect_memory(from);
}

Node* Emitter::phi(std::span<Node* const> inputs) {
  if (std::ranges::count(inputs, inputs[0]) == std::ssize(inputs)) return inputs[0];
  constexpr u32 kPhisCompared = 16;
  for (Node* other : std::span{block_->phis}.last(std::min(block_->phis.size(), kPhisCompared))) {
    if (std::ranges::equal(other->inputs, inputs)) return other;
  }
  Node* node = unit_.make(Opcode::Phi, inputs[0]->kind, inputs);
  node->type = join_types(inputs);
  node->block = block_;
  block_->phis.push(zone_, node);
  return node;
}

Block* Emitter::begin_loop(AliasSet written, float frequency) {
  forget(written);
  Block* before = suspend();
  Block* header = new_block(before, frequency);
  header->is_loop_header = true;
  header->memory = before->memory;
  link(before, header);
  resume(header);
  return header;
}

Node* Emitter::loop_phi(Node* first) {
  Node* node = unit_.make(Opcode::Phi, first->kind, {first});
  node->block = block_;
  block_->phis.push(zone_, node);
  return node;
}

void Emitter::close_loop(Block* header) { link(std::exchange(block_, nullptr), header); }

void Emitter::add_input(Node* phi, Node* input) {
  const std::size_t count = phi->inputs.size();
  if (std::has_single_bit(count)) {
    const std::span<Node*> larger = zone_.uninitialized<Node*>(2 * count);
    std::ranges::copy(phi->inputs, larger.begin());
    phi->inputs = larger;
  }
  phi->inputs = {phi->inputs.data(), count + 1};
  phi->inputs.back() = input;
}

Block* Emitter::finish(Node* terminator, unsigned successors) {
  if (block_ == nullptr) return nullptr;
  append(terminator);
  Block* from = successors == 0 ? std::exchange(block_, nullptr) : suspend();
  for (unsigned i = 0; i < successors; ++i) {
    Block* to = new_block(from, from->frequency);
    to->memory = from->memory;
    to->checkpoint = from->checkpoint;
    to->predecessors.push(zone_, from);
    from->successors.push(zone_, to);
  }
  return from;
}

Emitter::Fork Emitter::branch(Condition condition, float probability) {
  if (block_ == nullptr) return {};
  if (const std::optional<bool> holds = decide(condition)) {
    return *holds ? Fork{suspend(), nullptr} : Fork{nullptr, suspend()};
  }
  Block* from = finish(conditional(Opcode::Branch, Kind::Void, condition), 2);
  const Fork fork{from->successors[0], from->successors[1]};
  fork.taken->frequency *= probability;
  fork.other->frequency *= 1 - probability;
  block_ = from;
  learn(fork.taken, condition);
  learn(fork.other, condition.negated());
  block_ = nullptr;
  return fork;
}

// Guard i >= 0; Guard i < n  =>  Guard i <u n
void Emitter::absorb_sign_guard(Condition& condition, const FrameState* state, Reason reason) {
  if ((condition.cond != Cond::Lt && condition.cond != Cond::Gt) || condition.a->kind != Kind::Int) return;
  const bool index_is_first = condition.cond == Cond::Lt;
  Node* index = index_is_first ? condition.a : condition.b;
  const Node* limit = index_is_first ? condition.b : condition.a;
  if (limit->type.min < 0) return;
  List<Node*>& nodes = block_->nodes;
  for (u32 i = nodes.size(); i-- != 0;) {
    const Node* node = nodes[i];
    if (node->op == Opcode::ArrayLength) continue;
    if (node->op != Opcode::Guard || node->state != state) return;
    if (node->in(1) == null_) continue;
    if (node->cond != Cond::Ge || node->in(0) != index || !node->in(1)->is_constant(0) || node->site->reason != reason)
      return;
    std::copy(nodes.begin() + i + 1, nodes.end(), nodes.begin() + i);
    nodes.pop();
    condition.cond = index_is_first ? Cond::Below : Cond::Above;
    return;
  }
}

void Emitter::guard(Condition condition, const Site& site, FunctionRef<FrameState*()> state) {
  if (block_ == nullptr) return;
  if (const std::optional<bool> holds = decide(condition)) {
    if (!*holds) deoptimize(site, state());
    return;
  }
  FrameState* const back_to = state();
  absorb_sign_guard(condition, back_to, site.reason);
  Node* node = conditional(Opcode::Guard, Kind::Void, condition);
  node->state = back_to;
  node->site = zone_.make<Site>(site);
  append(node);
  learn(block_, condition);
}

void Emitter::deoptimize(const Site& site, FrameState* state) {
  Node* node = unit_.make(Opcode::Deoptimize, Kind::Void);
  node->state = state;
  node->site = zone_.make<Site>(site);
  finish(node);
}

Node* Emitter::conditional(Opcode op, Kind kind, const Condition& condition, Node* x, Node* y) {
  Node* node = x == nullptr ? unit_.make(op, kind, {condition.a, condition.b})
                            : unit_.make(op, kind, {condition.a, condition.b, x, y});
  node->cond = condition.cond;
  node->flags = condition.or_unordered ? kOrUnordered : 0;
  return node;
}

Node* Emitter::append(Node* node) {
  node->block = block_;
  block_->nodes.push(zone_, node);
  return node;
}

Node* Emitter::number(Node* node) {
  u64 hash = static_cast<u8>(node->op) + static_cast<u64>(node->value) * 31;
  for (const Node* input : node->inputs) hash = hash * 8191 + input->id;
  Numbered*& bucket = numbered_[(hash * 0x9e37'79b9'7f4a'7c15 >> 40) & (numbered_.size() - 1)];
  int patience = 24;
  for (const Numbered* entry = bucket; entry != nullptr && --patience != 0; entry = entry->next) {
    if (computes_the_same(*entry->node, *node) && dominates_here(entry->node->block)) return entry->node;
  }
  bucket = zone_.make<Numbered>(node, bucket);
  return append(node);
}

Node* Emitter::add(Node* node) {
  if (block_ == nullptr) return node;
  if (node->is(kPure)) {
    for (Node*& input : node->inputs) {
      if (input->facts == nullptr || input->kind != Kind::Int) continue;
      if (const Type known = type_of(input); known.min == known.max) input = int_constant(known.min);
    }
    if (Node* folded = fold(node)) return folded;
    if (node->kind == Kind::Int) {
      infer_range(node);
      if (node->type.min == node->type.max) return int_constant(node->type.min);
    }
    return number(node);
  }
  switch (node->op) {
    case Opcode::Load: return add_load(node);
    case Opcode::Store: return add_store(node);
    case Opcode::New:
    case Opcode::NewArray: note_allocation(node); return append(node);
    case Opcode::CallLeaf:
      if (node->has(kImmutable)) return number(node);
      [[fallthrough]];
    default: forget(written_by(*node)); return append(node);
  }
}

Node* Emitter::binary(Opcode op, Node* a, i64 b) {
  const bool counts = op >= Opcode::Shl && op <= Opcode::RotateLeft;
  return binary(op, a, unit_.constant(counts ? Kind::Int : a->kind, b));
}

Node* Emitter::narrow(Node* value, Kind kind) {
  if (kind == Kind::Boolean) return binary(Opcode::And, value, 1);
  if (widened(kind) == kind) return value;
  Node* node = unit_.make(Opcode::Narrow, Kind::Int, {value});
  node->access = kind;
  return add(node);
}

}  // namespace jarhost::vm::jit
