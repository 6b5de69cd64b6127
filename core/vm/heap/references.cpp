#include "core/vm/heap/references.hpp"

#include <algorithm>
#include <limits>

#include "core/vm/base/text.hpp"
#include "core/vm/heap/discovered_references.hpp"
#include "core/vm/heap/roots.hpp"
#include "core/vm/heap/spaces.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm {
namespace {

KnownField<Object*> reference_next{"java/lang/ref/Reference", "next"};
KnownField<Object*> reference_discovered{"java/lang/ref/Reference", "discovered"};
KnownClass soft_reference_class{"java/lang/ref/SoftReference"};
KnownField<i64> soft_reference_clock{"java/lang/ref/SoftReference", "clock"};
KnownField<i64> soft_reference_timestamp{"java/lang/ref/SoftReference", "timestamp"};

Ref pending_head = Ref::Null;
std::atomic<int> any_pending = 0;
i64 soft_clock_millis = 0;

void make_pending(Object* reference) {
  reference_discovered.set(reference, decode(pending_head));
  pending_head = encode(reference);
}

void clear_reference(Object* reference) {
  referent_slot(reference) = Ref::Null;
  make_pending(reference);
}

}  // namespace

Ref& pending_reference_root() { return pending_head; }

bool has_pending_references() { return any_pending.load() != 0; }

Object* take_pending_references() {
  return any_pending.exchange(0) != 0 ? decode(std::exchange(pending_head, Ref::Null)) : nullptr;
}

void wait_for_pending_references(Thread& thread) {
  const InNative in_native{thread};
  any_pending.wait(0);
}

bool awaits_finalization(Object* reference) {
  return reference->type().layout == Layout::FinalReference && reference_next.get(reference) != nullptr;
}

SoftReferencePolicy::SoftReferencePolicy(std::size_t free_bytes)
    : used_after_(free_bytes == 0 ? std::numeric_limits<i64>::max()
                                  : soft_clock_millis - static_cast<i64>(free_bytes / kMiB) * 1000) {}

bool SoftReferencePolicy::keeps(Object* reference) const {
  return soft_reference_timestamp.get(reference) >= used_after_;
}

void SoftReferencePolicy::advance_clock() {
  const Class* type = soft_reference_class.if_loaded();
  if (type == nullptr || !type->is_initialized()) return;
  soft_clock_millis = static_cast<i64>(uptime_seconds() * 1000);
  soft_reference_clock.set(type->mirror(), soft_clock_millis);
}

void DiscoveredReferences::clear_unreached(Layout layout, const Trace& trace) {
  for (Object* reference : list_of(layout)) {
    Ref& referent = referent_slot(reference);
    if (referent != Ref::Null && !trace.survives(referent)) clear_reference(reference);
  }
  list_of(layout).clear();
}

// All are chosen before any is revived, so that finalizable objects which refer to each other go together.
void DiscoveredReferences::revive_finalizable(const Trace& trace) {
  std::vector<Object*> due = std::exchange(list_of(Layout::FinalReference), {});
  std::erase_if(due, [&](Object* reference) { return trace.survives(referent_slot(reference)); });
  for (Object* reference : due) {
    if (awaits_finalization(reference)) continue;
    trace.revive(referent_slot(reference));
    reference_next.set(reference, reference);
    make_pending(reference);
  }
  trace.drain();
}

void DiscoveredReferences::process(const Trace& trace) {
  const auto clear_soft_and_weak = [&] {
    clear_unreached(Layout::SoftReference, trace);
    clear_unreached(Layout::WeakReference, trace);
  };
  clear_soft_and_weak();
  while (!list_of(Layout::FinalReference).empty()) {
    revive_finalizable(trace);
    clear_soft_and_weak();
  }
  clear_unreached(Layout::PhantomReference, trace);
  std::ranges::for_each(to_clear_, clear_reference);
  if (pending_head != Ref::Null && any_pending.exchange(1) == 0) any_pending.notify_all();
}

}  // namespace jarhost::vm
