#include "core/vm/heap/collections.hpp"

#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <mutex>

#include "core/vm/base/options.hpp"
#include "core/vm/base/text.hpp"
#include "core/vm/control/memory_limits.hpp"
#include "core/vm/heap/compactor.hpp"
#include "core/vm/heap/critical_regions.hpp"
#include "core/vm/heap/heap.hpp"
#include "core/vm/heap/heap_usage.hpp"
#include "core/vm/heap/heap_verifier.hpp"
#include "core/vm/heap/live_map.hpp"
#include "core/vm/heap/marker.hpp"
#include "core/vm/heap/sizing.hpp"
#include "core/vm/loading/loader.hpp"
#include "core/vm/management/vm_events.hpp"
#include "core/vm/runtime/monitors.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm {
namespace {

std::mutex history_mutex;
HeapUsage history;  // The figures that the spaces themselves do not tell.
std::atomic<u64> collections_so_far = 0;

// Processor time, so that a busy machine does not make the heap grow.
double thread_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

void measure(SpaceUsage& usage, std::size_t used, std::size_t committed, std::size_t max) {
  usage.used = used;
  usage.committed = std::max(used, std::min(committed, max));
  usage.max = std::max(max, usage.committed);
  usage.peak_used = std::max(usage.peak_used, used);
  if (usage.initial == 0) usage.initial = usage.committed;
}

void measure_spaces() {
  const auto measure_space = [](SpaceUsage& usage, const Space& space, std::size_t gaps = 0) {
    measure(usage, space.used() - gaps, space.capacity(), std::min(space.limit - space.start, sizing.max_heap()));
  };
  measure_space(history.eden, spaces.eden);
  measure_space(history.survivor, spaces.from());
  measure_space(history.old, spaces.old, spaces.old_gaps);
  measure(history.total, spaces.used() - spaces.old_gaps,
          history.eden.committed + history.survivor.committed + history.old.committed, sizing.max_heap());
  history.total.max = sizing.max_heap();
}

void record_collection(Collection kind, const char* cause, std::size_t used_before, std::chrono::nanoseconds pause) {
  const std::lock_guard lock{history_mutex};
  measure_spaces();
  for (SpaceUsage* usage : {&history.eden, &history.survivor, &history.old, &history.total}) {
    usage->used_after_collection = usage->used;
  }
  CollectorUsage& collector = kind == Collection::Minor ? history.minor : history.full;
  ++collector.count;
  collector.nanos += pause.count();
  collector.longest_nanos = std::max<u64>(collector.longest_nanos, pause.count());
  if (kind != Collection::Minor) history.last_full_uptime = uptime_seconds();
  const u64 number = collections_so_far++;
  if (!vm_options.verbose_gc) return;
  log_line("gc", fmt::format("GC({}) Pause {} ({}) {}M->{}M({}M) {:.3f}ms", number,
                             kind == Collection::Minor ? "Young" : "Full", cause, used_before / kMiB,
                             history.total.used / kMiB, history.total.committed / kMiB,
                             std::chrono::duration<double, std::milli>{pause}.count()));
}

// Gaps must never be why the heap is full. Under stress, every second compaction moves all that it can.
std::size_t most_gaps_for(Collection kind) {
  if (kind == Collection::LastResort || (vm_options.gc_stress != 0 && history.full.count % 2 == 0)) return 0;
  return sizing.free_now() / 4;
}

bool try_for_a_while(Thread& thread, FunctionRef<bool()> collect_now) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{1};
  while (!collect_now()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    give_critical_regions_time(thread);
  }
  return true;
}

}  // namespace

bool initialize_heap() {
  if (!sizing.initialize() || !live_map.reserve()) return false;
  measure_spaces();
  return true;
}

bool collect(Thread& thread, Collection kind, const char* cause) {
  const StoppedWorld stopped{thread};
  if (!objects_may_move()) return false;
  const auto began = std::chrono::steady_clock::now();
  const double seconds_before = thread_seconds();
  const std::size_t used_before = heap_usage().total.used;
  for (Thread* each : all_threads()) retire_allocation_buffer(*each);
  note_collection_start();
  deflate_idle_monitors();
  if (vm_options.verify_heap) verify_heap("before a collection");

  if (kind == Collection::Minor) {
    sizing.before_minor();
    const AgeTable ages = scavenge(sizing.tenuring_age());
    sizing.after_minor(ages, thread_seconds() - seconds_before);
  } else {
    mark_live_objects(SoftReferencePolicy{kind == Collection::LastResort ? 0 : sizing.free_after_last_full()});
    unload_unmarked_loaders(thread, [](const Class& type) { return is_class_marked(type); });
    compact_heap(most_gaps_for(kind));
    malloc_trim(0);  // Unloaded classes' arenas came from there.
    sizing.after_full(unloadable_metadata().bytes, thread_seconds() - seconds_before, kind == Collection::Requested);
  }

  SoftReferencePolicy::advance_clock();
  if (vm_options.verify_heap) verify_heap("after a collection");
  record_collection(kind, cause, used_before, std::chrono::steady_clock::now() - began);
  note_collection_end(kind == Collection::Minor, cause);
  if (kind != Collection::Minor && enforce_memory_limits(thread))
    collect(thread, Collection::Full, "Plugin Memory Limit");
  return true;
}

void collect_fully(Thread& thread, const char* cause) {
  try_for_a_while(thread, [&] { return collect(thread, Collection::Requested, cause); });
}

bool collect_and_visit(Thread& thread, const char* cause, FunctionRef<void(Object*)> visit) {
  return try_for_a_while(thread, [&] {
    const StoppedWorld stopped{thread};
    if (!collect(thread, Collection::Full, cause)) return false;
    for (std::uintptr_t at = spaces.old.start; at < spaces.old.top; at += object_size(object_at(at)))
      visit(object_at(at));
    return true;
  });
}

UnloadableMetadata unloadable_metadata() {
  // What else waits for a full collection with each loader: its tables, modules, owner and objects.
  constexpr std::size_t kLoaderOverhead = 4 * kKiB;
  UnloadableMetadata metadata;
  for_each_loader([&](const Loader& loader) {
    if (loader.permanent) return;
    ++metadata.loaders;
    metadata.bytes += sizeof(Loader) + loader.arena.size() + loader.record_bytes;
    if (!loader.is_hidden_home) metadata.bytes += kLoaderOverhead;
  });
  return metadata;
}

u64 collection_count() { return collections_so_far.load(std::memory_order_relaxed); }

HeapUsage heap_usage() {
  const std::lock_guard lock{history_mutex};
  measure_spaces();
  return history;
}

}  // namespace jarhost::vm
