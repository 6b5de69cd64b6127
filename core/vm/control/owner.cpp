#include "core/vm/control/owner.hpp"

#include <algorithm>
#include <ctime>
#include <memory>
#include <unordered_map>

#include "core/vm/heap/heap_usage.hpp"

namespace jarhost::vm {
namespace {

struct OwnerRegistry {
  std::mutex mutex;
  std::unordered_map<i32, std::unique_ptr<Owner>> by_id;
  std::atomic<i32> last_id = 0;
};

OwnerRegistry& owner_registry = *new OwnerRegistry;

u64 cpu_nanos_of(const Thread& thread) {
  clockid_t clock{};
  timespec time{};
  if (thread.os_id == 0 || pthread_getcpuclockid(thread.os_thread, &clock) != 0) return 0;
  clock_gettime(clock, &time);
  return static_cast<u64>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
}

}  // namespace

std::vector<Loader*> Owner::present_loaders() {
  const std::lock_guard lock{mutex};
  return {loaders.begin(), loaders.end()};
}

std::size_t Owner::metadata_bytes() {
  const std::lock_guard lock{mutex};
  std::size_t bytes = 0;
  for (const Loader* loader : loaders) bytes += loader->arena.size() + loader->record_bytes;
  return bytes;
}

Owner& new_owner(std::string name, OwnerLimits limits) {
  auto owner = std::make_unique<Owner>();
  owner->id = ++owner_registry.last_id;
  owner->name = std::move(name);
  owner->limits = limits;
  if (limits.memory_bytes == 0) owner->limits.memory_bytes = heap_usage().total.max / 4;
  const std::lock_guard lock{owner_registry.mutex};
  std::unique_ptr<Owner>& place = owner_registry.by_id[owner->id];
  place = std::move(owner);
  return *place;
}

bool any_owner_exists() { return owner_registry.last_id.load(std::memory_order_relaxed) != 0; }

Owner* find_owner(i32 id) {
  const std::lock_guard lock{owner_registry.mutex};
  const auto found = owner_registry.by_id.find(id);
  return found == owner_registry.by_id.end() ? nullptr : found->second.get();
}

std::vector<Owner*> all_owners() {
  const std::lock_guard lock{owner_registry.mutex};
  std::vector<Owner*> owners;
  owners.reserve(owner_registry.by_id.size());
  for (const auto& [id, owner] : owner_registry.by_id) owners.push_back(owner.get());
  return owners;
}

void free_finished_owners() {
  const std::lock_guard lock{owner_registry.mutex};
  std::erase_if(owner_registry.by_id, [](const auto& entry) {
    Owner& owner = *entry.second;
    if (owner.holds != 0) return false;
    owner.resources.clear();
    owner.made_through_libraries.clear();
    return owner.loaders.empty() && owner.threads == 0;
  });
}

void give_loader_to(Owner* owner, Loader& loader) {
  if (loader.owner != nullptr) {
    const std::lock_guard lock{loader.owner->mutex};
    loader.owner->loaders.erase(&loader);
  }
  loader.owner = owner;
  if (owner == nullptr) return;
  const std::lock_guard lock{owner->mutex};
  owner->loaders.insert(&loader);
  if (owner->is_stopped()) loader.revoked = true;
}

OwnerAccount account_of(Owner& owner) {
  OwnerAccount account{.live_bytes = owner.live_bytes,
                       .live_objects = owner.live_objects,
                       .metadata_bytes = owner.metadata_bytes(),
                       .memory_limit = owner.limits.memory_bytes,
                       .threads = owner.threads};
  for (Loader* loader : owner.present_loaders()) {
    const std::lock_guard lock{loader->mutex};
    account.loaders += loader->is_hidden_home ? 0 : 1;
    account.classes += std::ranges::count_if(loader->classes, [](const Class* type) { return !type->is_array(); });
  }
  const std::scoped_lock lock{thread_list_mutex(), owner.mutex};
  account.cpu_nanos = owner.ended_threads_cpu_nanos;
  account.allocated_bytes = owner.ended_threads_allocated_bytes;
  if (account.threads == 0) return account;
  for (const Thread* thread : all_threads()) {
    if (thread->owner != &owner) continue;
    account.cpu_nanos += cpu_nanos_of(*thread);
    account.allocated_bytes += bytes_allocated_by(*thread);
  }
  return account;
}

void settle_thread_account(Thread& thread) {
  Owner* owner = thread.owner;
  if (owner == nullptr) return;
  const std::scoped_lock lock{thread_list_mutex(), owner->mutex};
  owner->ended_threads_cpu_nanos += cpu_nanos_of(thread);
  owner->ended_threads_allocated_bytes += bytes_allocated_by(thread);
  thread.owner = nullptr;
  --owner->threads;
}

}  // namespace jarhost::vm
