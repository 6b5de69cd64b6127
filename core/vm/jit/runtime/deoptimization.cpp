// Turns the top compiled frame into interpreted ones, and runs them.
#include "core/vm/heap/heap.hpp"
#include "core/vm/heap/overdraft.hpp"
#include "core/vm/interpreter/interpreter.hpp"
#include "core/vm/jit/backend/backend.hpp"
#include "core/vm/jit/runtime/compiled_frames.hpp"
#include "core/vm/jit/runtime/stubs.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/monitors.hpp"

namespace jarhost::vm::jit {
namespace {

class Deoptimization {
 public:
  Deoptimization(Thread& thread, const CompiledFrame& frame)
      : thread_(thread), frame_(frame), code_(frame.code()), site_(frame.site()) {}

  void rebuild_frames() {
    const HandleScope scope{thread_};
    const FrameRecord top{code_, site_.frame};
    report(top);

    const Kind result_kind = takes_result() ? defined_kind(*top.insn) : Kind::Void;
    Slot result = frame_.registers()[kRax];
    const Handle result_object = result_kind == Kind::Reference ? thread_.hold(from_slot<Object*>(result)) : Handle{};
    allocate_objects();
    // No safepoint from here on.
    if (result_kind == Kind::Reference) result = to_slot(result_object);
    fill_objects();

    frame_.unmark();
    thread_.compiled_exit = frame_.caller_exit();
    if (code_.loop == nullptr) push_entry_frame(thread_);
    Frame& innermost = push_frames(site_.frame);
    if (!takes_result()) return;
    if (result_kind != Kind::Void) innermost.registers()[top.insn->a] = result;
    innermost.pc = top.insn->next();
  }

 private:
  [[nodiscard]] bool takes_result() const { return site_.resumption == Resumption::After && !thread_.has_exception(); }

  void report(const FrameRecord& top) {
    Site blame{top.code, top.insn, Reason::Invalidated};
    if (site_.reason != 0) {
      Code* blamed = code_.methods[site_.blamed_method];
      blame = {blamed, blamed->at(site_.blamed_insn * alignof(Insn)), static_cast<Reason>(site_.reason - 1)};
    } else if (thread_.has_exception() && site_.unwinding == Unwinding::Deoptimize) {
      blame.reason = Reason::Exception;
    }
    did_deoptimize(code_, *code_.root, blame);
  }

  // The program has made these objects already, so a full heap is overdrawn for them. Only past that are the rest
  // null, and the frames get the OutOfMemoryError.
  void allocate_objects() {
    if (site_.objects == 0) return;
    const Overdraft overdraft;
    const Handle pending = thread_.hold(thread_.take_exception());
    for_each_object_record(code_, site_, [&](const ObjectRecord& record) {
      Object* object = nullptr;
      try {
        if (!thread_.has_exception()) {
          object = record.type->is_array() ? new_array(thread_, *record.type, record.length)
                                           : new_object(thread_, *record.type);
        }
      } catch (const JavaThrow&) {
        object = nullptr;
      }
      objects_.push_back(thread_.hold(object));
    });
    if (pending) thread_.exception = encode(pending.get());
  }

  void fill_objects() {
    std::size_t index = 0;
    for_each_object_record(code_, site_, [&](ObjectRecord record) {
      Object* object = objects_[index++].get();
      if (object == nullptr) return;
      for (u32 i = 0; i < record.count; ++i) {
        const u64 offset = record.entries.number();
        const auto kind = static_cast<Kind>(record.entries.number());
        object->store(offset, kind, read(record.entries.location()));
      }
      // No other thread knows the object, so this never waits.
      for (u32 i = 0; i < record.locks; ++i) enter_monitor(thread_, object);
    });
  }

  Frame& push_frames(u32 offset) {
    FrameRecord record{code_, offset};
    if (record.caller != 0) push_frames(record.caller);
    Frame& frame = *push_frame(thread_, *record.code);
    frame.pc = record.insn;
    for (u64 count = record.values.number(); count != 0; --count) {
      const u64 reg = record.values.number();
      frame.registers()[reg] = read(record.values.location());
    }
    return frame;
  }

  [[nodiscard]] Slot read(ValueLocation location) const {
    switch (location.tag) {
      case ValueLocation::kRegister: return frame_.registers()[location.value];
      case ValueLocation::kStack: return frame_.slots()[location.value];
      case ValueLocation::kConstantIndex: return to_slot(code_.constants[location.value]);
      case ValueLocation::kVirtualIndex: return to_slot(objects_[location.value]);
      default: return location.value;
    }
  }

  Thread& thread_;
  const CompiledFrame& frame_;
  CompiledMethod& code_;
  SiteRecord site_;
  std::vector<Handle> objects_;
};

}  // namespace

Deoptimized deoptimize_top_frame(Thread& thread) noexcept {
  const CompiledFrame frame{thread.compiled_exit};
  // The code may be freed while the interpreter runs.
  Slot* caller_exit = frame.caller_exit();
  const Kind result = frame.code().root->method->result;
  const bool replaced_a_frame = frame.code().loop != nullptr;
  Deoptimization{thread, frame}.rebuild_frames();
  // The interpreter that it came from takes the frames back. Else a loop that goes to and fro would fill the stack.
  if (replaced_a_frame) return {0, caller_exit};
  return {clean_value(resume_interpreter(thread), result), caller_exit};
}

}  // namespace jarhost::vm::jit
