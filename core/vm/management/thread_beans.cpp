// ThreadMXBean: counts, CPU time, allocation, what each thread waits for, and deadlocks.
#include <algorithm>
#include <ctime>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "core/vm/heap/collections.hpp"
#include "core/vm/heap/heap.hpp"
#include "core/vm/heap/heap_usage.hpp"
#include "core/vm/jdk/backtrace.hpp"
#include "core/vm/jdk/java_threads.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/management/jmm.hpp"
#include "core/vm/management/vm_events.hpp"
#include "core/vm/runtime/calls.hpp"
#include "core/vm/runtime/frames.hpp"
#include "core/vm/runtime/monitors.hpp"

namespace jarhost::vm {
namespace {

constexpr const char* kOwnableSynchronizer = "java/util/concurrent/locks/AbstractOwnableSynchronizer";
KnownClass ownable_synchronizer{kOwnableSynchronizer};
KnownField<Object*> synchronizer_owner{kOwnableSynchronizer, "exclusiveOwnerThread"};
KnownField<i64> bean_thread_id{"java/lang/Thread", "tid"};
KnownField<ThreadStatus> bean_thread_status{"java/lang/Thread", "threadStatus"};
KnownField<Object*> bean_park_blocker{"java/lang/Thread", "parkBlocker"};
KnownMethod new_thread_info{"java/lang/management/ThreadInfo", "<init>",
                            "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;"
                            "[Ljava/lang/Object;[I[Ljava/lang/Object;)V"};

std::mutex thread_counts_mutex;
ThreadCounts thread_counts{};
std::atomic<u64> allocated_by_ended_threads = 0;

// Null for an id that no live thread has. Hold thread_list_mutex(), or stop the world.
std::vector<Thread*> threads_with_ids(std::span<const i64> ids) {
  std::unordered_map<i64, Thread*> by_id;
  for (Thread* thread : live_java_threads()) by_id[bean_thread_id.get(thread->object())] = thread;
  std::vector<Thread*> threads(ids.size());
  std::ranges::transform(ids, threads.begin(), [&](i64 id) { return by_id[id]; });
  return threads;
}

// Id 0 is the caller's; a thread that is not alive measures -1.
i64 measure_thread(Thread& caller, i64 id, FunctionRef<i64(const Thread&)> measure) {
  if (id == 0) return measure(caller);
  const std::lock_guard lock{thread_list_mutex()};
  for (const Thread* thread : live_java_threads()) {
    if (bean_thread_id.get(thread->object()) == id) return measure(*thread);
  }
  return -1;
}

jlong jmm_cpu_time(Thread& caller, jlong id, jboolean with_system) {
  return measure_thread(caller, id, [&](const Thread& thread) -> i64 {
    if (thread.os_id == 0) return 0;
    // How Linux numbers one thread's clocks; pthread_getcpuclockid offers only the one that includes system time.
    const auto clock =
        static_cast<clockid_t>(~static_cast<u32>(thread.os_id) << 3 | (with_system != JNI_FALSE ? 6U : 5U));
    timespec time{};
    return clock_gettime(clock, &time) == 0 ? time.tv_sec * 1'000'000'000 + time.tv_nsec : -1;
  });
}

jlong jmm_allocation(Thread& caller, jlong id) {
  return measure_thread(caller, id, [](const Thread& thread) -> i64 { return bytes_allocated_by(thread); });
}

template <auto Measure, class... Extra>
void jmm_measure_each(Thread& caller, jlongArray ids, jlongArray out, Extra... extra) {
  std::ranges::transform(handle_of(ids).array()->elements<i64>(), handle_of(out).array()->data<i64>(),
                         [&](i64 id) { return Measure(caller, id, extra...); });
}

jlong jmm_total_allocation(Thread& /*caller*/) {
  const std::lock_guard lock{thread_list_mutex()};
  u64 total = allocated_by_ended_threads;
  for (const Thread* thread : live_java_threads()) total += bytes_allocated_by(*thread);
  return static_cast<jlong>(total);
}

struct Awaited {
  Object* lock = nullptr;
  Object* owner = nullptr;  // A java.lang.Thread.
  bool is_monitor = false;
};

// While the world is stopped.
Awaited awaited_by(const Thread& thread) {
  const ThreadStatus status = bean_thread_status.get(thread.object());
  if (status == ThreadStatus::Parked || status == ThreadStatus::TimedParked) {
    Object* blocker = bean_park_blocker.get(thread.object());
    return {blocker, ownable_synchronizer.has_instance(blocker) ? synchronizer_owner.get(blocker) : nullptr, false};
  }
  Object* lock = decode(thread.blocked_on);
  if (lock == nullptr || status == ThreadStatus::Runnable) return {};
  const Thread* owner = monitor_owner(lock);
  return {lock, owner == nullptr || owner == &thread ? nullptr : owner->object(), true};
}

Object* array_of_handles(Thread& caller, std::string_view type, const std::vector<Handle>& handles) {
  return make_bean_array(caller, type, handles.size(), [&](std::size_t i) { return handles[i].get(); });
}

struct ThreadSnapshot {
  Handle thread;
  i32 state;
  Handle lock;
  Handle lock_owner;
  u64 blocked_count;
  u64 waited_count;
  StackSnapshot stack;
  std::vector<Handle> monitors = {};
  std::vector<Handle> synchronizers = {};
};

// Its status, with the flags that ThreadInfo knows.
i32 reported_state(Thread& thread) {
  constexpr i32 kSuspended = 0x100000;
  constexpr i32 kInNative = 0x400000;
  const ThreadStatus status = bean_thread_status.get(thread.object());
  const Method* top = thread.top_frame->method;
  const bool in_native = status == ThreadStatus::Runnable && thread.state == ThreadState::Native &&
                         thread.compiled_exit == nullptr && top != nullptr && top->is(kAccNative);
  return static_cast<i32>(status) | ((thread.requests & kSuspendRequest) != 0 ? kSuspended : 0) |
         (in_native ? kInNative : 0);
}

// While the world is stopped. A locked object is always in its locker's frames, which need it to unlock.
ThreadSnapshot snapshot_of(Thread& caller, Thread& thread, bool with_monitors, i32 max_depth) {
  const Awaited awaited = awaited_by(thread);
  ThreadSnapshot snapshot{caller.hold(thread.object()),
                          reported_state(thread),
                          caller.hold(awaited.lock),
                          caller.hold(awaited.owner),
                          thread.blocked_count,
                          thread.waited_count,
                          snapshot_stack(caller, thread, max_depth)};
  if (!with_monitors) return snapshot;
  std::unordered_set<Object*> seen{nullptr};
  visit_frame_roots(thread, [&](Ref& root) {
    if (seen.insert(decode(root)).second && holds_monitor(thread, decode(root)))
      snapshot.monitors.push_back(caller.hold(decode(root)));
  });
  return snapshot;
}

// Nothing records which have an owner, so this searches the heap.
std::vector<Handle> owned_synchronizers(Thread& caller) {
  std::vector<Handle> owned;
  if (ownable_synchronizer.if_loaded() == nullptr) return owned;
  const bool searched = collect_and_visit(caller, "Heap Inspection Initiated GC", [&](Object* object) {
    if (ownable_synchronizer.has_instance(object) && synchronizer_owner.get(object) != nullptr)
      owned.push_back(caller.hold(object));
  });
  if (!searched)
    raise(caller, JavaError::IllegalState, "DumpThreads: a JNI critical region keeps the heap from being searched");
  return owned;
}

Object* thread_info_of(Thread& caller, const ThreadSnapshot& snapshot) {
  constexpr i64 kNotMeasured = -1;
  const HandleScope scope{caller};
  const Handle stack = caller.hold(stack_trace_elements(caller, snapshot.stack));
  const Handle monitors = caller.hold(array_of_handles(caller, "java/lang/Object", snapshot.monitors));
  const Handle synchronizers = caller.hold(array_of_handles(caller, "java/lang/Object", snapshot.synchronizers));
  const Handle depths = caller.hold(new_array(caller, primitive_array_class(Kind::Int), monitors.array()->length));
  std::ranges::fill(depths.array()->elements<i32>(), -1);
  return construct(caller, new_thread_info, snapshot.thread, snapshot.state, snapshot.lock, snapshot.lock_owner,
                   snapshot.blocked_count, kNotMeasured, snapshot.waited_count, kNotMeasured, stack, monitors, depths,
                   synchronizers);
}

// Null `ids` asks for every thread, and a negative depth for every frame.
Object* jmm_dump_threads(Thread& caller, jlongArray ids, jboolean monitors, jboolean synchronizers, jint max_depth) {
  std::vector<Handle> owned;
  if (synchronizers != JNI_FALSE) owned = owned_synchronizers(caller);
  std::vector<std::optional<ThreadSnapshot>> snapshots;
  {
    const StoppedWorld stopped{caller};
    for (Thread* thread :
         ids == nullptr ? live_java_threads() : threads_with_ids(handle_of(ids).array()->elements<i64>())) {
      std::optional<ThreadSnapshot>& snapshot = snapshots.emplace_back();
      if (thread == nullptr) continue;
      snapshot = snapshot_of(caller, *thread, monitors != JNI_FALSE, max_depth);
      for (const Handle lock : owned) {
        if (synchronizer_owner.get(lock.get()) == thread->object()) snapshot->synchronizers.push_back(lock);
      }
    }
  }
  return make_bean_array(caller, "java/lang/management/ThreadInfo", snapshots.size(),
                         [&](std::size_t i) { return snapshots[i] ? thread_info_of(caller, *snapshots[i]) : nullptr; });
}

jint jmm_thread_info(Thread& caller, jlongArray ids, jint max_depth, jobjectArray out) {
  auto* infos = static_cast<Array*>(jmm_dump_threads(caller, ids, JNI_FALSE, JNI_FALSE, max_depth));
  for (i32 i = 0; i < infos->length; ++i) handle_of(out).array()->set(i, infos->get(i));
  return 0;
}

Object* jmm_deadlocks(Thread& caller, jboolean monitors_only) {
  std::vector<Handle> stuck;
  {
    const StoppedWorld stopped{caller};
    std::unordered_map<Object*, Object*> waits_for;
    for (const Thread* thread : live_java_threads()) {
      const Awaited awaited = awaited_by(*thread);
      const bool counts = awaited.is_monitor ? bean_thread_status.get(thread->object()) == ThreadStatus::Blocked
                                             : monitors_only == JNI_FALSE;
      if (counts && awaited.owner != nullptr && awaited.owner != thread->object())
        waits_for[thread->object()] = awaited.owner;
    }
    for (const auto& [start, first] : waits_for) {
      auto step = waits_for.find(first);
      for (std::size_t left = waits_for.size(); left > 0 && step != waits_for.end() && step->first != start; --left) {
        step = waits_for.find(step->second);
      }
      if (step != waits_for.end() && step->first == start) stuck.push_back(caller.hold(start));
    }
  }
  return stuck.empty() ? nullptr : array_of_handles(caller, "java/lang/Thread", stuck);
}

Object* jmm_monitor_deadlocks(Thread& caller) { return jmm_deadlocks(caller, JNI_TRUE); }

}  // namespace

void count_thread_start(const Thread& thread) {
  const std::lock_guard lock{thread_counts_mutex};
  ++thread_counts.started;
  thread_counts.daemons += thread.daemon ? 1 : 0;
  thread_counts.peak = std::max(thread_counts.peak, ++thread_counts.live);
}

void count_thread_end(const Thread& thread) {
  allocated_by_ended_threads += bytes_allocated_by(thread);
  const std::lock_guard lock{thread_counts_mutex};
  thread_counts.daemons -= thread.daemon ? 1 : 0;
  --thread_counts.live;
}

ThreadCounts count_threads() {
  const std::lock_guard lock{thread_counts_mutex};
  return thread_counts;
}

void reset_thread_peak() {
  const std::lock_guard lock{thread_counts_mutex};
  thread_counts.peak = thread_counts.live;
}

void add_thread_functions(JmmTable& table) {
  table.set<jmm_thread_info>(JmmSlot::ThreadInfo);
  table.set<jmm_dump_threads>(JmmSlot::DumpThreads);
  table.set<jmm_cpu_time>(JmmSlot::OneThreadCpuTime);
  table.set<jmm_measure_each<jmm_cpu_time, jboolean>>(JmmSlot::ThreadCpuTimes);
  table.set<jmm_allocation>(JmmSlot::OneThreadAllocation);
  table.set<jmm_measure_each<jmm_allocation>>(JmmSlot::ThreadAllocations);
  table.set<jmm_total_allocation>(JmmSlot::TotalThreadAllocation);
  table.set<jmm_deadlocks>(JmmSlot::Deadlocks);
  table.set<jmm_monitor_deadlocks>(JmmSlot::MonitorDeadlocks);
}

}  // namespace jarhost::vm
