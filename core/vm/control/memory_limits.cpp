#include "core/vm/control/memory_limits.hpp"

#include <chrono>

#include "core/vm/base/options.hpp"
#include "core/vm/control/owner.hpp"
#include "core/vm/control/ownership.hpp"
#include "core/vm/control/revocation.hpp"
#include "core/vm/control/stopping.hpp"
#include "core/vm/heap/heap_usage.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm {
namespace {

// An owner that holds less than this part of the heap is not why it is full.
constexpr std::size_t kLeastShareToBlame = 32;
constexpr std::chrono::seconds kPatienceForRelief{5};

Owner* largest_owner() {
  Owner* largest = nullptr;
  for (Owner* owner : all_owners()) {
    if (owner->hollow) continue;
    if (largest == nullptr || owner->live_bytes > largest->live_bytes) largest = owner;
  }
  return largest;
}

}  // namespace

bool enforce_memory_limits(Thread& thread) {
  free_finished_owners();
  bool try_again = false;
  for (Owner* owner : all_owners()) {
    const bool is_above =
        !owner->is_stopped() && owner->live_bytes + owner->metadata_bytes() > owner->limits.memory_bytes;
    owner->loses_soft_referents = is_above && owner->has_soft_referents;
    try_again |= owner->loses_soft_referents;
    if (is_above && !owner->loses_soft_referents) stop_owner(thread, *owner, StopReason::MemoryLimit);
  }
  return try_again;
}

void check_large_allocation(Thread& thread, std::size_t size) {
  const Owner* owner = acting_owner(thread);
  if (owner == nullptr || size <= owner->limits.memory_bytes || is_in_shared_initializer(thread)) return;
  raise(thread, JavaError::OutOfMemory,
        fmt::format("plugin '{}' asked for an array of {} bytes, above its memory limit of {} (--plugin-memory)",
                    owner->name, size, owner->limits.memory_bytes));
}

bool relieve_full_heap(Thread& thread, std::size_t size) {
  Owner* largest = largest_owner();
  if (largest == nullptr || largest->live_bytes < heap_usage().total.max / kLeastShareToBlame) return false;
  const Owner* asking = served_owner(thread);
  if (asking != largest && (asking == nullptr ? 0 : asking->live_bytes.load()) + size > largest->live_bytes)
    return false;
  const OwnerHold hold{*largest};
  stop_owner(thread, *largest, StopReason::HeapFull);
  return vm_options.revocation && !is_bound_to(thread, *largest) &&
         wait_until_hollow(thread, *largest, kPatienceForRelief, [] {});
}

}  // namespace jarhost::vm
