// One load of one plugin. Loaders and threads point at their owner; null stands for the JDK and the embedder.
#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <unordered_set>
#include <vector>

#include "core/vm/control/owned_objects.hpp"
#include "core/vm/include/vm_control.hpp"
#include "core/vm/loading/loader.hpp"

namespace jarhost::vm {

struct Owner {
  i32 id = 0;
  std::string name;
  OwnerLimits limits;

  std::atomic<StopReason> stop_reason = StopReason::None;
  // Its classes have no code and no statics any more, and each lives only as long as something needs that very class.
  std::atomic<bool> hollow = false;
  std::atomic<u32> holds = 1;  // The embedder's, and each OwnerHold.
  std::atomic<u32> threads = 0;

  // The full collection's.
  std::atomic<u64> live_bytes = 0;
  std::atomic<u64> live_objects = 0;
  std::atomic<u64> native_bytes_since = 0;
  bool has_soft_referents = false;
  bool loses_soft_referents = false;

  // Whether another's code has ever linked to its classes; and whether that code was still there at the hollowing.
  std::atomic<bool> was_linked_to = false;
  bool keeps_arenas = false;

  // Guards what follows, and is never held across a safepoint.
  std::mutex mutex;
  std::unordered_set<Loader*> loaders;
  OwnedObjects resources;
  OwnedObjects made_through_libraries;
  u64 ended_threads_cpu_nanos = 0;
  u64 ended_threads_allocated_bytes = 0;
  Revocation revocation;

  [[nodiscard]] bool is_stopped() const { return stop_reason.load() != StopReason::None; }
  // Good until the next safepoint, or for as long as the loaders are held.
  [[nodiscard]] std::vector<Loader*> present_loaders();
  [[nodiscard]] std::size_t metadata_bytes();
};

// Keeps the record across safepoints.
class OwnerHold {
 public:
  explicit OwnerHold(Owner& owner) : owner_(owner) { ++owner.holds; }
  OwnerHold(const OwnerHold&) = delete;
  OwnerHold& operator=(const OwnerHold&) = delete;
  ~OwnerHold() { --owner_.holds; }

 private:
  Owner& owner_;
};

Owner& new_owner(std::string name, OwnerLimits limits);
// False in a VM that hosts no plugin, which then pays nothing for any of this.
bool any_owner_exists();
// Both are good until the next safepoint.
Owner* find_owner(i32 id);
std::vector<Owner*> all_owners();
// While the world is stopped: frees those that no one holds and that have nothing left.
void free_finished_owners();

void give_loader_to(Owner* owner, Loader& loader);

OwnerAccount account_of(Owner& owner);
// Before a thread's record goes, or when it stops being the owner's.
void settle_thread_account(Thread& thread);

}  // namespace jarhost::vm
