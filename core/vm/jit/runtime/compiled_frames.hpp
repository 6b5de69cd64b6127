// Compiled frames on the native stack. A frame is named by the slot that holds the address at which it goes on, and
// Thread::compiled_exit is the topmost such slot.
#pragma once

#include "core/vm/jit/runtime/compiled_method.hpp"
#include "core/vm/jit/runtime/convention.hpp"
#include "core/vm/runtime/frames.hpp"

namespace jarhost::vm::jit {

class CompiledFrame {
 public:
  explicit CompiledFrame(void* exit);

  // False where C++ has called the code above.
  explicit operator bool() const { return code_ != nullptr; }
  [[nodiscard]] CompiledFrame caller() const { return CompiledFrame{caller_exit()}; }

  [[nodiscard]] CompiledMethod& code() const { return *code_; }
  [[nodiscard]] SiteRecord site() const;
  [[nodiscard]] Slot* exit() const { return exit_; }
  [[nodiscard]] Slot* slots() const { return exit_ + 1; }
  [[nodiscard]] Slot* caller_exit() const { return slots() + code_->frame_size / sizeof(Slot); }
  // Only where the site's records name registers.
  [[nodiscard]] Slot* registers() const { return (reinterpret_cast<SavedRegisters*>(exit_) - 1)->values; }

  // Makes it go on in the interpreter when it is returned to.
  void mark_for_deoptimization() const;
  [[nodiscard]] bool is_marked() const;
  void unmark() const;

 private:
  Slot* exit_;
  CodeAddress resume_at_;
  CompiledMethod* code_ = nullptr;
};

// Of a stopped thread or the calling one.
void for_each_compiled_frame(Thread& thread, FunctionRef<void(const CompiledFrame&)> visit);

// From now on, a fault that stands in for a null check deoptimises. Others go to the handler that was there.
void handle_null_faults();

// The start of a frame record. `values` goes on to its count of registers.
struct FrameRecord {
  FrameRecord(const CompiledMethod& compiled, u32 offset);

  SiteReader values;
  u32 caller;
  Code* code;
  Insn* insn;
};

// An allocation that was optimised away. `entries` goes on to `count` times an offset, a kind and a location.
struct ObjectRecord {
  Class* type;
  i32 length;
  u32 locks;
  u32 count;
  SiteReader entries;
};
void for_each_object_record(const CompiledMethod& compiled, const SiteRecord& site,
                            FunctionRef<void(ObjectRecord)> visit);

}  // namespace jarhost::vm::jit
