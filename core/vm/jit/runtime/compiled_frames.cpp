#include "core/vm/jit/runtime/compiled_frames.hpp"

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "core/vm/base/text.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/jit/runtime/stubs.hpp"

namespace jarhost::vm::jit {
namespace {

// Where marked frames would have gone on, by their exit.
struct MarkedFrames {
  std::mutex mutex;
  std::unordered_map<const Slot*, CodeAddress> addresses;
};

MarkedFrames& marked_frames() {
  static MarkedFrames& frames = *new MarkedFrames;  // Never freed: threads may still run while the process exits.
  return frames;
}

// What rebuilding the frames would need, besides the frame's own values. The visitor gets copies, which keeps the
// objects alive; the cells themselves are updated with their code or their loader.
void keep_state_alive(const CompiledMethod& code, const SiteRecord& site, RootVisitor visit) {
  const auto keep = [&](Ref copy) {
    if (copy != Ref::Null) visit(copy);
  };
  const auto keep_constant = [&](ValueLocation location) {
    if (location.tag == ValueLocation::kConstantIndex) keep(code.constants[location.value]);
  };
  for (u32 offset = site.frame; offset != 0;) {
    FrameRecord record{code, offset};
    keep(record.code->method->holder->mirror_ref);
    for (u64 count = record.values.number(); count != 0; --count) {
      record.values.number();
      keep_constant(record.values.location());
    }
    offset = record.caller;
  }
  for_each_object_record(code, site, [&](ObjectRecord object) {
    keep(object.type->mirror_ref);
    for (u32 i = 0; i < object.count; ++i) {
      object.entries.number();
      object.entries.number();
      keep_constant(object.entries.location());
    }
  });
}

}  // namespace

CompiledFrame::CompiledFrame(void* exit) : exit_(static_cast<Slot*>(exit)), resume_at_(*exit_) {
  if (is_marked()) [[unlikely]] {
    const std::lock_guard lock{marked_frames().mutex};
    resume_at_ = marked_frames().addresses.at(exit_);
  }
  if (resume_at_ >= kCodeBase + kStubSpace) code_ = &owner_of_code(resume_at_ - 1);
}

SiteRecord CompiledFrame::site() const {
  const u32 offset = resume_at_ - code_->start;
  const auto found = std::ranges::lower_bound(code_->sites, offset, {}, &SiteIndex::return_offset);
  JARHOST_CHECK(found != code_->sites.end() && found->return_offset == offset);
  return SiteRecord::read(code_->record(found->record));
}

bool CompiledFrame::is_marked() const { return *exit_ == stubs.deoptimize_on_return; }

void CompiledFrame::mark_for_deoptimization() const {
  if (is_marked()) return;
  const std::lock_guard lock{marked_frames().mutex};
  marked_frames().addresses[exit_] = resume_at_;
  *exit_ = stubs.deoptimize_on_return;
}

void CompiledFrame::unmark() const {
  if (!is_marked()) return;
  const std::lock_guard lock{marked_frames().mutex};
  marked_frames().addresses.erase(exit_);
  *exit_ = resume_at_;
}

FrameRecord::FrameRecord(const CompiledMethod& compiled, u32 offset)
    : values(compiled.record(offset)),
      caller(values.number()),
      code(compiled.methods[values.number()]),
      insn(code->at(values.number() * alignof(Insn))) {}

void for_each_object_record(const CompiledMethod& compiled, const SiteRecord& site,
                            FunctionRef<void(ObjectRecord)> visit) {
  if (site.objects == 0) return;
  SiteReader in = compiled.record(site.objects);
  for (u64 remaining = in.number(); remaining != 0; --remaining) {
    const ObjectRecord object{class_at(static_cast<ClassId>(in.number())), static_cast<i32>(in.number()),
                              static_cast<u32>(in.number()), static_cast<u32>(in.number()), in};
    visit(object);
    for (u32 i = 0; i < object.count; ++i) {
      in.number();
      in.number();
      in.location();
    }
  }
}

void for_each_compiled_frame(Thread& thread, FunctionRef<void(const CompiledFrame&)> visit) {
  const auto visit_behind = [&](void* exit) {
    if (exit == nullptr) return;
    for (CompiledFrame frame{exit}; frame; frame = frame.caller()) visit(frame);
  };
  visit_behind(thread.compiled_exit);
  for (const Frame* frame = thread.top_frame; frame != nullptr; frame = frame->caller) {
    if (frame->method == nullptr) visit_behind(frame->saved_compiled_exit);
  }
}

bool for_each_activation(void* compiled_exit, FunctionRef<bool(const Activation&)> visit) {
  for (CompiledFrame frame{compiled_exit}; frame; frame = frame.caller()) {
    for (u32 offset = frame.site().frame; offset != 0;) {
      const FrameRecord record{frame.code(), offset};
      if (!visit({record.code->method, record.insn})) return false;
      offset = record.caller;
    }
  }
  return true;
}

void visit_frame_roots(void* compiled_exit, RootVisitor visit) {
  const auto visit_slot = [&](Slot& slot) {
    Ref& ref = reinterpret_cast<Ref&>(slot);
    if (ref != Ref::Null) visit(ref);
  };
  for (CompiledFrame frame{compiled_exit}; frame; frame = frame.caller()) {
    const SiteRecord site = frame.site();
    keep_state_alive(frame.code(), site, visit);
    if (site.references == 0) continue;
    SiteReader in = frame.code().record(site.references);
    for (u64 mask = in.number(); mask != 0; mask &= mask - 1) visit_slot(frame.registers()[std::countr_zero(mask)]);
    for (u64 count = in.number(); count != 0; --count) visit_slot(frame.slots()[in.number()]);
  }
}

void deoptimize_stack(Thread& thread) {
  for_each_compiled_frame(thread, [](const CompiledFrame& frame) { frame.mark_for_deoptimization(); });
}

Slot* find_handler(Thread& thread) noexcept {
  CompiledFrame frame{thread.compiled_exit};
  for (; frame && !frame.is_marked(); frame = frame.caller()) {
    const SiteRecord site = frame.site();
    if (site.unwinding == Unwinding::Pop) continue;
    // Only the interpreter knows which handlers a thread that is being stopped must skip.
    if (site.unwinding == Unwinding::Land && (thread.requests.load(std::memory_order_relaxed) & kAsyncRequest) == 0) {
      *frame.exit() = frame.code().start + site.landing;
    } else {
      frame.mark_for_deoptimization();
    }
    break;
  }
  return frame.exit();
}

}  // namespace jarhost::vm::jit
