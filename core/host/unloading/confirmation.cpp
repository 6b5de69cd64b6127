// The collections that follow unloads, and what they tell.
#include <algorithm>
#include <thread>

#include "core/host/jvm/memory_beans.hpp"
#include "core/host/support/text.hpp"
#include "core/host/unloading/unloader.hpp"

namespace jarhost::host {
namespace {

using std::chrono::milliseconds;

// Finalizers, cleaners and the JIT's queue can each hold a loader through one collection.
constexpr int kCollectionsBeforePinned = 4;
constexpr milliseconds kQuietTime{100};
constexpr milliseconds kLongestDelay{2000};
// After a revocation no answer waits for the collection; it only gives memory back.
constexpr milliseconds kQuietTimeAfterRevoking{2000};
// The collections that the host asks for take at most one part in this many of the time.
constexpr int kRestPerCollection = 10;

std::uint64_t method_area_bytes() {
  try {
    [[maybe_unused]] static const VmInfo first = read_memory_beans();  // Which itself takes method area.
    return read_memory_beans().method_area_bytes;
  } catch (const JavaError&) {
    return 0;  // The heap is full, which is when the collection matters most.
  }
}

}  // namespace

void Unloader::confirm_now(const Unload& unload) {
  const auto pending = [&] {
    const std::lock_guard lock(mutex_);
    return unload.report.outcome == UnloadOutcome::Pending;
  };
  for (milliseconds pause{50}; pending(); pause = std::min(pause * 3, kLongestDelay)) {
    collect();
    if (pending()) std::this_thread::sleep_for(pause);
  }
}

// One collection serves a whole burst of unloads.
void Unloader::confirm_in_background() {
  const auto awaits_verdict = [](const auto& unload) {
    const UnloadOutcome outcome = unload->report.outcome;
    return outcome == UnloadOutcome::Pending ||
           (outcome == UnloadOutcome::Draining && !unload->revoking && unload->instance.expired());
  };
  const auto is_draining = [](const auto& unload) { return unload->report.outcome == UnloadOutcome::Draining; };

  Clock::time_point last_collection = Clock::now();
  for (Clock::duration pause = kQuietTime; background_.pause(pause);) {
    pause = kQuietTime;
    revoke_again();
    bool is_needed = false;
    {
      const std::lock_guard lock(mutex_);
      const bool verdicts = std::ranges::any_of(unconfirmed_, awaits_verdict);
      const bool garbage = std::ranges::any_of(history_, &Unload::left_garbage);
      confirming_ = verdicts || garbage || std::ranges::any_of(unconfirmed_, is_draining);
      if (!confirming_) return;
      const Clock::duration quiet = Clock::now() - last_unload_;
      const bool due = verdicts ? quiet >= kQuietTime || Clock::now() - last_collection >= kLongestDelay
                                : garbage && (much_garbage_ || quiet >= kQuietTimeAfterRevoking);
      if (!due) continue;
      is_needed = verdicts || much_garbage_;
    }
    if (!is_needed && forgo_collection()) continue;
    const Clock::time_point start = Clock::now();
    collect();
    last_collection = Clock::now();
    pause = std::clamp<Clock::duration>((last_collection - start) * kRestPerCollection, kQuietTime,
                                        std::chrono::seconds(10));
  }
}

void Unloader::revoke_again() {
  std::unique_lock lock(mutex_);
  for (const auto& unload : Unloads(unconfirmed_)) {
    if (!unload->revoking) continue;
    lock.unlock();
    const vm::Revocation revocation = unload->revoking->revoke({});
    lock.lock();
    if (!revocation.complete) continue;
    unload->take(revocation);
    unload->announce();
    std::erase(unconfirmed_, unload);
  }
}

// Beside a large heap, a small plugin's objects are not worth a pause: they go with the JVM's next collection.
bool Unloader::forgo_collection() {
  std::unique_lock lock(mutex_);
  const std::uint64_t most_garbage = most_garbage_;
  const std::uint64_t last_id = last_id_;
  lock.unlock();
  if (Confinement::is_collection_worthwhile(most_garbage)) return false;
  lock.lock();
  for (const auto& unload : history_) {
    if (unload->report.id <= last_id && unload->report.outcome == UnloadOutcome::Freed) unload->revoking.reset();
  }
  return true;
}

void Unloader::collect() {
  const std::lock_guard one_at_a_time(collecting_);
  Unloads dropped;
  Unloads revoked;
  {
    const std::lock_guard lock(mutex_);
    much_garbage_ = false;
    most_garbage_ = 0;
    std::ranges::copy_if(unconfirmed_, std::back_inserter(dropped),
                         [](const auto& unload) { return !unload->revoking; });
    std::ranges::copy_if(history_, std::back_inserter(revoked), &Unload::left_garbage);
  }
  const std::uint64_t before = dropped.empty() ? 0 : method_area_bytes();
  jvmti()->ForceGarbageCollection();
  const std::uint64_t after = dropped.empty() ? 0 : method_area_bytes();
  judge(before > after ? before - after : 0, dropped);
  note_husks(revoked);
}

// The JVM tells only what the whole collection freed, so that is shared out by the size of the class files.
void Unloader::judge(std::uint64_t freed_bytes, const Unloads& collected_for) {
  const std::lock_guard lock(mutex_);
  std::uint64_t freed_class_files = 0;
  for (const auto& unload : collected_for) {
    if (unload->loader.ref().is({})) freed_class_files += unload->class_file_bytes;
  }
  for (const auto& unload : collected_for) {
    UnloadReport& report = unload->report;
    if (report.outcome == UnloadOutcome::Draining && unload->instance.expired())
      report.outcome = UnloadOutcome::Pending;
    if (unload->loader.ref().is({})) {
      report.outcome = UnloadOutcome::Freed;
      report.freed_bytes = freed_bytes * unload->class_file_bytes / std::max<std::uint64_t>(freed_class_files, 1);
      unload->announce();
    } else if (report.outcome == UnloadOutcome::Pending && ++unload->collections == kCollectionsBeforePinned) {
      report.outcome = UnloadOutcome::Pinned;
      unload->announce();
    }
  }
  std::erase_if(unconfirmed_, [](const auto& unload) { return unload->report.outcome == UnloadOutcome::Freed; });
}

void Unloader::note_husks(const Unloads& collected_for) {
  for (const auto& unload : collected_for) {
    const vm::OwnerAccount left = unload->revoking->account();
    const std::lock_guard lock(mutex_);
    if (left.live_objects > 0) {
      unload->report.actions.push_back(
          {"left", "husks", fmt::format("{} objects, {}", left.live_objects, in_units(left.live_bytes))});
    }
    unload->revoking.reset();
  }
}

}  // namespace jarhost::host
