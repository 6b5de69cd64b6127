#include "core/vm/control/memory_limits.hpp"

#include <algorithm>
#include <chrono>

#include "core/vm/base/memory.hpp"
#include "core/vm/base/options.hpp"
#include "core/vm/control/owner.hpp"
#include "core/vm/control/ownership.hpp"
#include "core/vm/control/revocation.hpp"
#include "core/vm/control/stopping.hpp"
#include "core/vm/heap/collections.hpp"
#include "core/vm/heap/heap_usage.hpp"
#include "core/vm/heap/sizing.hpp"
#include "core/vm/heap/spaces.hpp"
#include "core/vm/jdk/known.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm {
namespace {

constexpr const char* kDirectBufferClass = "java/nio/DirectByteBuffer";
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
    owner->native_bytes_since = 0;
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

const Class* direct_buffer_class() {
  static KnownClass type{kDirectBufferClass};
  return type.if_loaded();
}

// Only the buffer that allocated the memory has a cleaner of this kind: not a view of it, and not a mapped file.
std::size_t native_bytes_of(Object* direct_buffer) {
  static KnownField<Object*> cleaner{kDirectBufferClass, "cleaner"};
  static KnownField<Object*> file{"java/nio/MappedByteBuffer", "fd"};
  static KnownField<i32> capacity{"java/nio/Buffer", "capacity"};
  return cleaner.get(direct_buffer) != nullptr && file.get(direct_buffer) == nullptr ? capacity.get(direct_buffer) : 0;
}

void note_native_allocation(Thread& thread, std::size_t size) {
  Owner* owner = size < kPageSize ? nullptr : acting_owner(thread);
  // The collection costs in proportion to the whole heap, so the owner must have earned it by that measure too.
  if (owner != nullptr &&
      (owner->native_bytes_since += size) > std::max(owner->limits.memory_bytes / 2, spaces.used())) {
    collect(thread, Collection::Full, "Direct Memory");
  }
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

bool is_collection_worthwhile(std::size_t most_garbage) {
  constexpr std::size_t kQuickToCollect = 64 * kMiB;
  const std::size_t used = spaces.old.used();  // Young garbage goes with the next minor collection.
  std::size_t garbage = used - std::min(used, sizing.live_after_last_full());
  for (const Owner* owner : all_owners()) garbage += owner->hollow ? owner->live_bytes.load() : 0;
  garbage = std::min(garbage, most_garbage);
  return used <= kQuickToCollect + garbage || garbage >= used / 4;
}

}  // namespace jarhost::vm
