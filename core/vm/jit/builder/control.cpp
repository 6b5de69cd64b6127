// Blocks, loops, branches, switches and exceptions.
#include <algorithm>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/vm/interpreter/liveness.hpp"
#include "core/vm/jit/builder/builder.hpp"
#include "core/vm/jit/settings.hpp"
#include "core/vm/loading/loader.hpp"
#include "core/vm/loading/resolution.hpp"
#include "core/vm/runtime/exceptions.hpp"

namespace jarhost::vm::jit {
namespace {

constexpr u32 kMostNodes = 60'000;
constexpr float kHighestFrequency = 1e18F;
// A side of a branch counts as never taken once the other was taken this often.
constexpr u32 kRunsToTrust = 30;

float weight_of(u32 count) { return static_cast<float>(count) + 0.01F; }

float weight_of(std::span<const SwitchInsn::Case> cases) {
  float sum = 0;
  for (const SwitchInsn::Case& one : cases) sum += weight_of(one.count);
  return sum;
}

Slot throw_again(Thread& thread, Slot* arguments) { raise(thread, from_slot<Object*>(arguments[0])); }

// The handler of this exception, if it is in the same method and never looks at it. Then none needs to be made.
const Insn* landing_that_ignores(Code& code, const Insn* insn, std::string_view error) {
  const Class* raised = boot_loader().find(error);
  const Insn* landing = nullptr;
  for_each_catch(code, insn, [&](const CatchEntry& entry) {
    const Class* type =
        entry.catch_type == 0 ? raised : already_resolved<Class>(*code.method->holder, entry.catch_type);
    if (raised == nullptr || type == nullptr) return false;
    if (raised->is_subtype_of(*type)) landing = code.at(entry.landing);
    return landing == nullptr;
  });
  if (landing == nullptr) return nullptr;
  // A handler starts by moving the exception to its variable.
  u16 holder = landing->a;
  const Insn* next = landing->next();
  if (next->op == Op::Goto) next = next->plus(next->as<BranchInsn>().offset);
  if (next->op == Op::MoveA && next->b == holder && !live_before(code, next->next()).is_live(holder)) {
    holder = next->a;
    next = next->next();
  }
  return live_before(code, next).is_live(holder) ? nullptr : landing;
}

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

// `taken` may be a copy.
void Builder::take_case(const SwitchInsn::Case& taken) {
  const auto& insn = frame_->insn->as<SwitchInsn>();
  const bool is_default = &taken == &insn.otherwise;
  count(is_default ? taken.count
                   : std::ranges::lower_bound(insn.cases(), taken.key, {}, &SwitchInsn::Case::key)->count);
  jump(frame_->insn->plus(taken.offset));
}

// `others` is the weight of the keys that come here and are in no case.
void Builder::choose(Node* key, std::span<const SwitchInsn::Case> cases, float others) {
  if (!is_reachable()) return;
  if (cases.empty()) return take_case(frame_->insn->as<SwitchInsn>().otherwise);
  const float total = weight_of(cases) + others;
  const auto hottest = std::ranges::max_element(cases, {}, &SwitchInsn::Case::count);
  if (cases.size() <= 3 || (!is_quick() && weight_of(hottest->count) > 0.6F * total)) {
    const Fork sides =
        branch({Cond::Eq, key, int_constant(hottest->key)}, std::min(weight_of(hottest->count) / total, 1.0F));
    resume(sides.taken);
    take_case(*hottest);
    resume(sides.other);
    const std::span<SwitchInsn::Case> rest = unit.zone.uninitialized<SwitchInsn::Case>(cases.size() - 1);
    std::copy(hottest + 1, cases.end(), std::copy(cases.begin(), hottest, rest.begin()));
    return choose(key, rest, others);
  }
  if (i64{cases.back().key} - cases.front().key < 8 * std::ssize(cases) && !key->is_constant()) {
    return choose_by_table(key, cases, others);
  }
  const std::span<const SwitchInsn::Case> lower = cases.first(cases.size() / 2);
  const Fork sides = branch({Cond::Lt, key, int_constant(cases[lower.size()].key)},
                            std::min((weight_of(lower) + others / 2) / total, 1.0F));
  resume(sides.taken);
  choose(key, lower, others / 2);
  resume(sides.other);
  choose(key, cases.subspan(lower.size()), others / 2);
}

void Builder::choose_by_table(Node* key, std::span<const SwitchInsn::Case> cases, float others) {
  const SwitchInsn::Case& otherwise = frame_->insn->as<SwitchInsn>().otherwise;
  const i32 size = cases.back().key - cases.front().key + 1;
  const float total = weight_of(cases) + others;
  Node* index = binary(Opcode::Sub, key, cases.front().key);
  const Fork sides = branch({Cond::Below, index, int_constant(size)}, 1 - others / total);
  resume(sides.other);
  take_case(otherwise);
  resume(sides.taken);
  if (!is_reachable()) return;

  Node* node = unit.make(Opcode::Switch, Kind::Void, {index});
  node->value = size;
  node->table = unit.zone.array<u32>(size).data();
  std::vector<const SwitchInsn::Case*> targets;
  std::vector<float> weights;
  std::unordered_map<i32, u32> by_offset;
  const auto successor_for = [&](const SwitchInsn::Case& one, float weight) {
    const auto [entry, is_new] = by_offset.try_emplace(one.offset, targets.size());
    if (is_new) {
      targets.push_back(&one);
      weights.push_back(0);
    }
    weights[entry->second] += weight;
    return entry->second;
  };
  if (size != std::ssize(cases)) successor_for(otherwise, others);
  for (const SwitchInsn::Case& one : cases)
    node->table[one.key - cases.front().key] = successor_for(one, weight_of(one.count));
  const Block* from = finish(node, targets.size());
  for (u32 i = 0; i < targets.size(); ++i) {
    from->successors[i]->frequency *= weights[i] / total;
    resume(from->successors[i]);
    take_case(*targets[i]);
  }
}

void Builder::return_value(Node* value) {
  if (frame_->caller != nullptr) return leave_to(frame_->returns, value);
  finish(value == nullptr ? unit.make(Opcode::Return, Kind::Void) : unit.make(Opcode::Return, Kind::Void, {value}));
}

// From the current instruction.
void Builder::throw_value(Node* exception) {
  for_each_catch(frame_->code, frame_->insn, [&](const CatchEntry& entry) {
    Block* uncaught = nullptr;
    if (entry.catch_type != 0) {
      Class* type = already_resolved<Class>(*frame_->code.method->holder, entry.catch_type);
      if (type == nullptr) {
        // Raising it with no landing brings it to the interpreter, which resolves the class.
        Node* call = unit.make(Opcode::CallRuntime, Kind::Void, {exception});
        call->function = reinterpret_cast<const void*>(&throw_again);
        safepoint(call, state_during(*frame_));
        finish(unit.make(Opcode::Throw, Kind::Void, {exception}));
        return false;
      }
      const Fork sides = branch({Cond::Subtype, class_of(exception), class_constant(*type)}, 0.5F);
      resume(sides.taken);
      uncaught = sides.other;
    }
    frame_->registers.back() = exception;
    jump(frame_->code.at(entry.landing));
    resume(uncaught);
    return is_reachable();
  });
  if (frame_->callers_catch) return leave_to(frame_->throws, exception);
  finish(unit.make(Opcode::Throw, Kind::Void, {exception}));
}

void Builder::check(const Condition& condition, std::string_view error) {
  const Insn* landing = has_failed(Reason::Raises) ? landing_that_ignores(frame_->code, frame_->insn, error) : nullptr;
  if (landing == nullptr || frame_->block->successor_at(landing) == nullptr) return require(condition);
  const Fork sides = branch(condition, 0.9F);
  resume(sides.other);
  frame_->registers.back() = null();
  jump(landing);
  resume(sides.taken);
}

void Builder::poll() { safepoint(unit.make(Opcode::Poll, Kind::Void), state_before()); }

}  // namespace jarhost::vm::jit
