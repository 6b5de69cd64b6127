// The states that deoptimisation goes back to.
#include <algorithm>
#include <vector>

#include "core/vm/interpreter/liveness.hpp"
#include "core/vm/jit/builder/builder.hpp"

namespace jarhost::vm::jit {

FrameState* Builder::capture(Frame& frame, Insn* pc, FunctionRef<bool(u16)> is_live) {
  if (frame.caller != nullptr && frame.caller_state == nullptr) frame.caller_state = state_during(*frame.caller);
  thread_local std::vector<FrameState::Entry> entries;
  entries.clear();
  for (u32 number = 0; number < frame.code.register_count; ++number) {
    if (frame.registers[number] != nullptr && is_live(number)) entries.push_back({frame.registers[number], number});
  }
  return unit.zone.make<FrameState>(frame.caller_state, &frame.code, pc, unit.zone.copy(std::span{entries}));
}

FrameState* Builder::state_before() {
  const LiveRegisters live = live_before(frame_->code, frame_->insn);
  return checkpoint_ = capture(*frame_, frame_->insn, [&](u16 number) { return live.is_live(number); });
}

// The instruction has read its operands, so only what the next one or a landing needs is kept.
FrameState* Builder::state_during(Frame& frame) {
  const Insn& insn = *frame.insn;
  const bool goes_on = falls_through(insn.op);
  const LiveRegisters after = goes_on ? live_before(frame.code, insn.next()) : LiveRegisters{};
  const int result = defined_kind(insn) == Kind::Void ? -1 : insn.a;
  List<LiveRegisters> landings;
  for_each_catch(frame.code, &insn, [&](const CatchEntry& entry) {
    return landings.push(unit.zone, live_before(frame.code, frame.code.at(entry.landing))), true;
  });
  return capture(frame, frame.insn, [&](u16 number) {
    return (goes_on && number != result && after.is_live(number)) ||
           std::ranges::any_of(landings, [&](const LiveRegisters& live) { return live.is_live(number); });
  });
}

FrameState* Builder::checkpoint() { return checkpoint_ != nullptr ? checkpoint_ : state_before(); }

void Builder::require(const Condition& condition, Reason reason) {
  guard(condition, site(reason), [&] { return checkpoint(); });
}

void Builder::give_up(Reason reason) {
  if (is_reachable()) deoptimize(site(reason), checkpoint());
}

Node* Builder::effect(Node* node) {
  checkpoint_ = nullptr;
  return add(node);
}

bool Builder::is_caught() const {
  bool is_covered = frame_->callers_catch;
  for_each_catch(frame_->code, frame_->insn, [&](const CatchEntry&) { return !(is_covered = true); });
  return is_covered;
}

Node* Builder::safepoint(Node* node, FrameState* state) {
  node->state = state;
  if (!is_caught()) node->flags |= kUnwinds;
  return add(node);
}

}  // namespace jarhost::vm::jit
