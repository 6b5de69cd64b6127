// Exceptions that compiled code handles itself.
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/interpreter/liveness.hpp"
#include "core/vm/jit/builder/builder.hpp"
#include "core/vm/loading/loader.hpp"
#include "core/vm/loading/resolution.hpp"

namespace jarhost::vm::jit {
namespace {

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

}  // namespace jarhost::vm::jit
