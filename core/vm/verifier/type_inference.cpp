// Verification by type inference (JVMS §4.10.2): flows types through the method until nothing changes.
//
// A subroutine is analysed once for all its callers. Each state lists the subroutines it is inside and the locals that
// each has written, so that `ret` can hand every caller its own types back for the others (§4.10.2.5).
#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "core/vm/verifier/instruction_rules.hpp"

namespace jarhost::vm::verifier {
namespace {

struct Subroutine {
  std::uint32_t entry;
  std::vector<bool> written;
};

struct FlowState {
  Frame frame;
  std::vector<Subroutine> subroutines;
};

class TypeInference {
 public:
  explicit TypeInference(CheckedMethod& method)
      : method_(method),
        rules_(method, state_.frame),
        starts_block_(method.code.bytes.size()),
        states_(method.instructions().size()) {
    for (const Instruction& instruction : method.instructions()) {
      instruction.for_each_target([&](std::int32_t target) { starts_block_[target] = true; });
      if (is_call(instruction)) {
        starts_block_[instruction.bci] = true;  // So that its state is kept for the return.
        callers_[instruction.target].push_back(&instruction);
      }
    }
    for (const ExceptionHandler handler : method.code.handlers) starts_block_[handler.handler_pc] = true;
  }

  void run() {
    flow_into(0, {method_.entry_frame(), {}}, {});
    while (!pending_.empty()) run_block(pending_.extract(pending_.begin()).value());
  }

 private:
  static bool is_call(const Instruction& instruction) { return instruction.info().pushes == "R"; }
  [[nodiscard]] std::size_t weight(const FlowState& state) const {
    return state.frame.locals.size() + state.frame.stack.size() +
           state.subroutines.size() * (method_.code.max_locals + 8);
  }

  void run_block(std::uint32_t bci) {
    state_ = *states_[method_.position_of(bci)];
    method_.spend_steps(weight(state_));
    for (bool locals_changed = true;; locals_changed = !rules_.written_locals().empty()) {
      const Instruction& instruction = method_.instruction_at(bci);
      method_.move_to(instruction);
      flow_into_handlers(instruction, locals_changed);
      rules_.apply(instruction);
      for (Subroutine& subroutine : state_.subroutines) {
        for (const std::uint16_t slot : rules_.written_locals()) subroutine.written[slot] = true;
      }
      if (instruction.opcode == Opcode::Invokespecial && !rules_.written_locals().empty())
        flow_into_handlers(instruction, true);
      if (is_call(instruction)) return call(instruction);
      if (instruction.opcode == Opcode::Ret) return leave_subroutine(instruction);
      instruction.for_each_target([&](std::int32_t target) { flow_into(target, state_, state_.frame.stack); });
      if (instruction.info().has(kEndsFlow)) return;
      bci = instruction.next_bci();
      if (bci == starts_block_.size() || starts_block_[bci]) return flow_into(bci, state_, state_.frame.stack);
    }
  }

  void flow_into_handlers(const Instruction& instruction, bool locals_changed) {
    method_.spend_steps(method_.code.handlers.size() + 1);
    for (const ExceptionHandler handler : method_.code.handlers) {
      if (instruction.bci < handler.start_pc || instruction.bci >= handler.end_pc) continue;
      if (!locals_changed && instruction.bci != handler.start_pc) continue;
      const Type caught = method_.caught_type(handler);
      flow_into(handler.handler_pc, state_, {&caught, 1});
    }
  }

  // A subroutine could initialise an object behind the back of the caller's other copies of it.
  static void forget_uninitialized(std::vector<Type>& types) {
    std::ranges::replace_if(
        types, [](Type type) { return type.kind == Type::Kind::Uninitialized; }, kTop);
  }

  void call(const Instruction& jsr) {
    const auto entry = static_cast<std::uint32_t>(jsr.target);
    if (std::ranges::count(state_.subroutines, entry, &Subroutine::entry) != 0)
      method_.fail("Recursive call to jsr entry");
    forget_uninitialized(state_.frame.locals);
    forget_uninitialized(state_.frame.stack);
    state_.subroutines.push_back({entry, std::vector<bool>(method_.code.max_locals)});
    flow_into(entry, state_, state_.frame.stack);
    for (const auto& [bci, at_return] : returns_[entry]) resume_after(jsr, at_return);
  }

  void leave_subroutine(const Instruction& ret) {
    const Type address = state_.frame.local(ret.index);
    if (address.kind != Type::Kind::ReturnAddress) method_.fail("Register does not contain return address");
    const std::uint32_t entry = address.id;
    if (std::ranges::count(state_.subroutines, entry, &Subroutine::entry) == 0)
      method_.fail("Illegal return from subroutine");
    if (returns_[entry].insert_or_assign(ret.bci, state_).second) method_.spend_memory(weight(state_));
    for (const Instruction* jsr : callers_[entry]) {
      if (states_[method_.position_of(jsr->bci)]) resume_after(*jsr, state_);
    }
  }

  void resume_after(const Instruction& jsr, const FlowState& at_return) {
    const std::vector<bool>& written =
        std::ranges::find(at_return.subroutines, jsr.target, &Subroutine::entry)->written;
    FlowState after = *states_[method_.position_of(jsr.bci)];
    std::vector<Type>& locals = after.frame.locals;
    forget_uninitialized(locals);
    after.frame.this_uninitialized &= at_return.frame.this_uninitialized;
    if (!after.frame.this_uninitialized) std::ranges::replace(locals, kUninitializedThis, kTop);
    locals.resize(written.size());
    for (std::size_t slot = 0; slot < written.size(); ++slot) {
      if (!written[slot]) continue;
      locals[slot] = at_return.frame.local(slot);
      for (Subroutine& outer : after.subroutines) outer.written[slot] = true;
    }
    forget_torn_values(locals);
    flow_into(jsr.next_bci(), after, at_return.frame.stack);
  }

  // The instruction rules rely on both halves of a long or a double being there, or neither.
  static void forget_torn_values(std::vector<Type>& locals) {
    for (std::size_t slot = 0; slot < locals.size(); ++slot) {
      const Type type = locals[slot];
      if (type.is_wide() && slot + 1 < locals.size() && locals[slot + 1] == type.second_half()) {
        ++slot;
      } else if (type.is_wide() || type.is_second_half()) {
        locals[slot] = kTop;
      }
    }
  }

  void flow_into(std::uint32_t bci, const FlowState& from, std::span<const Type> stack) {
    if (bci == starts_block_.size()) method_.fail("Falling off the end of the code");
    method_.spend_steps(weight(from));
    std::unique_ptr<FlowState>& known = states_[method_.position_of(bci)];
    bool changed = true;
    if (known) {
      changed = merge_frame(known->frame, from.frame, stack);
      changed |= merge_subroutines(known->subroutines, from.subroutines);
    } else {
      method_.spend_memory(weight(from));
      known = std::make_unique<FlowState>(from);
      known->frame.stack.assign(stack.begin(), stack.end());
    }
    if (changed) pending_.insert(bci);
  }

  bool merge_frame(Frame& known, const Frame& from, std::span<const Type> stack) {
    if (known.stack.size() != stack.size()) method_.fail("Inconsistent stack height");
    method_.spend_steps(known.locals.size());
    bool changed = from.this_uninitialized && !std::exchange(known.this_uninitialized, true);
    const auto merge_slot = [&](Type& slot, Type incoming) {
      const Type merged = method_.types.merge(slot, incoming);
      changed |= std::exchange(slot, merged) != merged;
    };
    for (std::size_t i = 0; i < stack.size(); ++i) {
      const bool same = known.stack[i] == stack[i];
      merge_slot(known.stack[i], stack[i]);
      if (!same && known.stack[i] == kTop) method_.fail("Mismatched stack types");
    }
    for (std::size_t i = 0; i < known.locals.size(); ++i) merge_slot(known.locals[i], from.local(i));
    return changed;
  }

  // A point is inside a subroutine only if every path to it is.
  static bool merge_subroutines(std::vector<Subroutine>& known, const std::vector<Subroutine>& from) {
    bool changed = false;
    for (auto subroutine = known.begin(); subroutine != known.end();) {
      const auto other = std::ranges::find(from, subroutine->entry, &Subroutine::entry);
      if (other == from.end()) {
        subroutine = known.erase(subroutine);
        changed = true;
        continue;
      }
      for (std::size_t slot = 0; slot < other->written.size(); ++slot) {
        if (other->written[slot] && !subroutine->written[slot]) subroutine->written[slot] = changed = true;
      }
      ++subroutine;
    }
    return changed;
  }

  CheckedMethod& method_;
  FlowState state_;
  InstructionRules rules_;
  std::vector<bool> starts_block_;                  // By bci.
  std::vector<std::unique_ptr<FlowState>> states_;  // By instruction, where a block starts that flow has reached.
  std::set<std::uint32_t> pending_;
  std::map<std::uint32_t, std::vector<const Instruction*>> callers_;     // By subroutine entry.
  std::map<std::uint32_t, std::map<std::uint32_t, FlowState>> returns_;  // By subroutine entry, then by the ret's bci.
};

}  // namespace

void verify_by_type_inference(CheckedMethod& method) { TypeInference{method}.run(); }

}  // namespace jarhost::vm::verifier
