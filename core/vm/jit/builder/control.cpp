// The walk over a method: its entry, blocks, loops, branches and returns.
#include <algorithm>
#include <optional>

#include "core/vm/interpreter/liveness.hpp"
#include "core/vm/jit/builder/builder.hpp"
#include "core/vm/jit/settings.hpp"

namespace jarhost::vm::jit {
namespace {

constexpr u32 kMostNodes = 60'000;
constexpr float kHighestFrequency = 1e18F;
// A side of a branch counts as never taken once the other was taken this often.
constexpr u32 kRunsToTrust = 30;

}  // namespace

const Graph* Builder::flow_of(Code& code) {
  const auto [entry, is_new] = flows_.try_emplace(&code);
  if (is_new) entry->second = find_flow(unit.zone, code, code.first);
  return entry->second;
}

void Builder::build() {
  Code& code = unit.root;
  const Graph* flow = unit.loop == nullptr ? flow_of(code) : find_flow(unit.zone, code, unit.loop);
  if (flow == nullptr) throw Abandoned{"its loops are tangled"};
  Frame frame{nullptr, code, *flow, unit.zone.array<Node*>(code.register_count + 1)};
  frame_ = &frame;
  if (unit.loop == nullptr) {
    take_parameters();
    if (is_quick()) count_towards_full_code(nullptr);
  } else {
    take_replaced_frame();
  }
  run(frame);
  frame_ = nullptr;
}

void Builder::take_parameters() {
  const Method& method = *unit.root.method;
  u16 position = 0;
  const auto take = [&](Kind kind, const Type& type) {
    Node* node = unit.make(Opcode::Parameter, widened(kind));
    node->value = position;
    node->type = type;
    reg(position++) = add(node);
  };
  if (!method.is_static()) {
    Class* holder = method.holder->is_interface() ? nullptr : method.holder;
    take(Kind::Reference, {.klass = holder, .exact = has_no_subtypes(*method.holder), .non_null = true});
  }
  for (const std::string_view type : Parameters{method.descriptor})
    take(kind_of(type[0]), declared_type(*method.holder, type));
}

void Builder::take_replaced_frame() {
  const LiveRegisters live = live_before(unit.root, unit.loop);
  for (u32 number = 0; number < unit.root.register_count; ++number) {
    if (!live.is_live(number)) continue;
    const Kind kind = live.is_reference(number) ? Kind::Reference : kind_of_register(unit.root, unit.loop, number);
    if (kind == Kind::Void) continue;
    Node* node = unit.make(Opcode::Parameter, kind);
    node->value = number;
    reg(number) = add(node);
  }
}

void Builder::run(Frame& frame) {
  frame.meetings = unit.zone.array<Meeting>(frame.flow.blocks.size());
  frame.block = static_cast<const FlowBlock*>(frame.flow.blocks[0]);
  jump(static_cast<const FlowBlock*>(frame.block->successors[0])->first);
  for (const Block* next : frame.flow.blocks) {
    if (frame.meetings[next->id].arrivals.empty()) continue;
    if (unit.graph.node_count > kMostNodes) throw Abandoned{"it is too large"};
    const auto& block = *static_cast<const FlowBlock*>(next);
    enter(block);
    for (Insn* insn = block.first; insn != block.end && is_reachable(); insn = insn->next()) {
      frame.insn = insn;
      if (settings.stress != 0 && insn->op != Op::Catch) stress();
      translate(*insn);
    }
    jump(block.end);
  }
}

void Builder::enter(const FlowBlock& block) {
  const List<Arrival>& arrivals = frame_->meetings[block.id].arrivals;
  frame_->block = &block;
  frame_->insn = block.first;
  frame_->registers = arrivals[0].registers;

  if (arrivals.size() == 1) {
    resume(arrivals[0].from);
  } else {
    const std::span<Block*> sources = unit.zone.uninitialized<Block*>(arrivals.size());
    std::ranges::transform(arrivals, sources.begin(), &Arrival::from);
    merge(sources);
    const LiveRegisters live = live_before(frame_->code, block.first);
    const std::span<Node*> inputs = unit.zone.uninitialized<Node*>(arrivals.size());
    const u32 exception = frame_->code.register_count;
    for (u32 number = 0; number <= exception; ++number) {
      bool is_live = number == exception ? block.first->op == Op::Catch : live.is_live(number);
      for (u32 i = 0; is_live && i < arrivals.size(); ++i) {
        inputs[i] = arrivals[i].registers[number];
        is_live = inputs[i] != nullptr && inputs[i]->kind == inputs[0]->kind;
      }
      frame_->registers[number] = is_live ? phi(inputs) : nullptr;
    }
  }
  if (block.is_loop_header) enter_loop(block);
}

void Builder::enter_loop(const FlowBlock& block) {
  const bool is_landing = block.first->op == Op::Catch;
  if (!is_quick()) {
    Node* anchor = unit.make(Opcode::Anchor, Kind::Void);
    anchor->state = is_landing ? nullptr : state_before();
    add(anchor);
  }
  Meeting& meeting = frame_->meetings[block.id];
  meeting.header = begin_loop(kAllMemory, std::min(this->block()->frequency * block.rounds, kHighestFrequency));
  meeting.phis = unit.zone.array<Node*>(frame_->registers.size());
  const LiveRegisters live = live_before(frame_->code, block.first);
  for (u32 number = 0; number < frame_->registers.size(); ++number) {
    Node*& value = frame_->registers[number];
    if (value == nullptr || !block.assigned[number]) continue;
    const bool is_live = number == frame_->code.register_count ? is_landing : live.is_live(number);
    value = meeting.phis[number] = is_live ? loop_phi(value) : nullptr;
  }
}

void Builder::jump(const Insn* target) {
  if (!is_reachable()) return;
  Meeting& meeting = frame_->meetings[frame_->block->successor_at(target)->id];
  if (meeting.header == nullptr)
    return meeting.arrivals.push(unit.zone, {suspend(), unit.zone.copy(frame_->registers)});
  for (u32 number = 0; number < meeting.phis.size(); ++number) {
    Node* value = frame_->registers[number];
    if (Node* phi = meeting.phis[number]) add_input(phi, value != nullptr && value->kind == phi->kind ? value : phi);
  }
  close_loop(meeting.header);
}

void Builder::leave_to(Join& join, Node* value) {
  if (!is_reachable()) return;

  join.blocks.push(unit.zone, suspend());
  if (value != nullptr) join.values.push(unit.zone, value);
}

Node* Builder::arrive_at(Join& join) {
  merge({join.blocks.begin(), join.blocks.end()});
  return join.values.empty() ? nullptr : phi({join.values.begin(), join.values.end()});
}

void Builder::fork(const Condition& condition) {
  const auto& insn = frame_->insn->as<BranchInsn>();
  const Insn* target = insn.plus(insn.offset);
  Condition decided = condition;
  if (const std::optional<bool> holds = decide(decided)) return jump(*holds ? target : insn.next());

  const u32 taken = insn.taken;
  const u32 not_taken = insn.not_taken;
  if (!is_quick() && (taken == 0 || not_taken == 0) && taken + not_taken >= kRunsToTrust &&
      !has_failed(Reason::Unreached)) {
    const Condition usual = taken == 0 ? decided.negated() : decided;
    if (usual.a->op == Opcode::Phi && usual.a->block == block() && usual.b->is_constant()) {
      // This stays a branch, with the phi in no state, so that the paths into it can be threaded.
      const Fork sides = branch(usual, 1);
      const Site unreached = site(Reason::Unreached);
      resume(sides.other);
      frame_->insn = taken == 0 ? insn.plus(insn.offset) : insn.next();
      deoptimize(unreached, checkpoint());
      resume(sides.taken);
    } else {
      require(usual, Reason::Unreached);
    }
    return jump(taken == 0 ? insn.next() : target);
  }
  const Fork sides = branch(decided, weight_of(taken) / (weight_of(taken) + weight_of(not_taken)));
  resume(sides.taken);
  count(insn.taken);
  jump(target);
  resume(sides.other);
  count(insn.not_taken);
  jump(insn.next());
}

void Builder::return_value(Node* value) {
  if (frame_->caller != nullptr) return leave_to(frame_->returns, value);
  finish(value == nullptr ? unit.make(Opcode::Return, Kind::Void) : unit.make(Opcode::Return, Kind::Void, {value}));
}

void Builder::poll() { safepoint(unit.make(Opcode::Poll, Kind::Void), state_before()); }

}  // namespace jarhost::vm::jit
