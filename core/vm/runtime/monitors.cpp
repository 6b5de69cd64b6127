// Every change of a thin lock is a compare-and-swap, so a contender can inflate it without stopping its owner.
#include "core/vm/runtime/monitors.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <vector>

#include "core/vm/base/memory.hpp"
#include "core/vm/jdk/java_threads.hpp"
#include "core/vm/runtime/async_exceptions.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm {
namespace {

struct Monitor {
  std::atomic<u32> owner = 0;  // A Thread::lock_word.
  u32 recursions = 0;
  std::atomic<u32> hash = 0;
  std::atomic<u32> users = 0;  // Threads that are blocked on it or waiting, which keep it from being deflated.
  std::atomic<u32> entering_count = 0;
  Ref object = Ref::Null;

  std::mutex mutex;  // For the two queues.
  std::vector<Thread*> entering;
  std::vector<Thread*> waiting;

  bool try_take(const Thread& thread) {
    u32 free = 0;
    return owner.compare_exchange_strong(free, thread.lock_word);
  }
  // The first in the queue tries again; a thread that comes by meanwhile may win, and wakes it in turn.
  void wake_next() {
    if (entering_count == 0) return;
    const std::lock_guard lock{mutex};
    if (!entering.empty()) entering.front()->monitor_parker.unpark();
  }
  void release() {
    owner = 0;
    wake_next();
  }
};

// As many as a mark can name take gigabytes of addresses, too many under `ulimit -v`.
u32 most_monitors() {
  rlimit addresses{};
  getrlimit(RLIMIT_AS, &addresses);
  return addresses.rlim_cur == RLIM_INFINITY ? 1U << (32 - mark::kPayloadShift) : 1U << 22;
}

struct MonitorTable {
  std::mutex mutex;
  const u32 capacity = most_monitors();
  Monitor* all = static_cast<Monitor*>(map_pages(sizeof(Monitor) * capacity));
  u32 made = 0;
  std::vector<u32> free;
  std::vector<u32> in_use;
};

MonitorTable& monitor_table() {
  static auto* table = new MonitorTable;
  return *table;
}

u32 tag_of(u32 word) { return word & mark::kTagMask; }
u32 thin_owner(u32 word) { return word & ~(mark::kAgeMask | mark::kRecursionMask); }
Monitor& monitor_in(u32 word) { return monitor_table().all[word >> mark::kPayloadShift]; }

Monitor& inflate(Object* object) {
  u32 word = object->mark;
  if (tag_of(word) == mark::kInflated) return monitor_in(word);
  MonitorTable& table = monitor_table();
  const std::lock_guard lock{table.mutex};
  if (table.free.empty()) {
    JARHOST_CHECK(table.all != nullptr && table.made < table.capacity);
    new (table.all + table.made) Monitor;
    table.free.push_back(table.made++);
  }
  const u32 number = table.free.back();
  Monitor& monitor = table.all[number];
  monitor.object = encode(object);
  do {
    if (tag_of(word) == mark::kInflated) return monitor_in(word);
    const bool thin = tag_of(word) == mark::kThin;
    monitor.owner = thin ? thin_owner(word) : 0;
    monitor.recursions = thin ? (word & mark::kRecursionMask) / mark::kRecursion : 0;
    monitor.hash = thin ? 0 : word >> mark::kPayloadShift;
  } while (!object->mark.compare_exchange_weak(
      word, number << mark::kPayloadShift | (word & mark::kAgeMask) | mark::kInflated));
  table.free.pop_back();
  table.in_use.push_back(number);
  return monitor;
}

// Keeps the monitor inflated, and shows what the thread is held up by.
class MonitorUse {
 public:
  MonitorUse(Thread& thread, Monitor& monitor) : thread_(thread), monitor_(monitor) {
    ++monitor.users;
    thread.blocked_on = monitor.object;
  }
  MonitorUse(const MonitorUse&) = delete;
  MonitorUse& operator=(const MonitorUse&) = delete;
  ~MonitorUse() {
    --monitor_.users;
    thread_.blocked_on = Ref::Null;
    set_thread_status(thread_, ThreadStatus::Runnable);
  }

 private:
  Thread& thread_;
  Monitor& monitor_;
};

void park_on_monitor(Thread& thread, Deadline deadline = kNever) {
  const InNative in_native{thread};
  thread.monitor_parker.park(deadline);
}

void join_entry_queue(Monitor& monitor, Thread& thread) {
  monitor.entering.push_back(&thread);
  ++monitor.entering_count;
}

// The thread is in the entry queue. False if it gave up for an asynchronous exception.
bool take_when_free(Thread& thread, Monitor& monitor, bool may_give_up) {
  bool taken = false;
  while (!(taken = monitor.try_take(thread)) && !(may_give_up && has_async_request(thread))) {
    set_thread_status(thread, ThreadStatus::Blocked);
    park_on_monitor(thread);
  }
  {
    const std::lock_guard lock{monitor.mutex};
    std::erase(monitor.entering, &thread);
    --monitor.entering_count;
  }
  if (!taken) monitor.wake_next();
  return taken;
}

bool enter_contended(Thread& thread, Monitor& monitor) {
  const MonitorUse use{thread, monitor};
  ++thread.blocked_count;
  {
    const std::lock_guard lock{monitor.mutex};
    join_entry_queue(monitor, thread);
  }
  return take_when_free(thread, monitor, true);
}

void require_owner(Thread& thread, Object* object) {
  if (!holds_monitor(thread, object)) raise(thread, JavaError::IllegalMonitorState, "current thread is not owner");
}

u32 fresh_hash(Thread& thread) {
  u32 hash = 0;
  while (hash == 0) {
    u32& state = thread.hash_seed;
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    hash = state >> mark::kPayloadShift;
  }
  return hash;
}

}  // namespace

bool try_enter_monitor(Thread& thread, Object* object) {
  for (u32 word = object->mark; tag_of(word) != mark::kInflated;) {
    if ((word & ~mark::kAgeMask) == 0) {
      if (object->mark.compare_exchange_weak(word, word | thread.lock_word)) return true;
    } else if (tag_of(word) == mark::kThin && thin_owner(word) != thread.lock_word) {
      return false;
    } else if (tag_of(word) == mark::kUnlocked || (word & mark::kRecursionMask) == mark::kRecursionMask) {
      break;
    } else if (object->mark.compare_exchange_weak(word, word + mark::kRecursion)) {
      return true;
    }
  }
  Monitor& monitor = inflate(object);
  if (monitor.owner.load(std::memory_order_relaxed) != thread.lock_word) return monitor.try_take(thread);
  ++monitor.recursions;
  return true;
}

bool try_exit_monitor(Thread& thread, Object* object) {
  u32 word = object->mark;
  while (tag_of(word) != mark::kInflated) {
    if (thin_owner(word) != thread.lock_word) return false;
    const u32 after = (word & mark::kRecursionMask) != 0 ? word - mark::kRecursion : word & mark::kAgeMask;
    if (object->mark.compare_exchange_weak(word, after)) return true;
  }
  Monitor& monitor = monitor_in(word);
  if (monitor.owner.load(std::memory_order_relaxed) != thread.lock_word) return false;
  if (monitor.recursions > 0) {
    --monitor.recursions;
  } else {
    monitor.release();
  }
  return true;
}

void enter_monitor(Thread& thread, Object* object) {
  constexpr int kSpins = 60;
  for (int spin = 0; spin < kSpins; ++spin) {
    if (try_enter_monitor(thread, object)) return;
    __builtin_ia32_pause();
  }
  const HandleScope scope{thread};
  const Handle held = thread.hold(object);
  while (!enter_contended(thread, inflate(held.get()))) serve_requests(thread, Poll::Blocked);
}

void exit_monitor(Thread& thread, Object* object) {
  if (!try_exit_monitor(thread, object)) require_owner(thread, object);
}

void wait_on_monitor(Thread& thread, Object* object, i64 millis) {
  if (millis < 0) raise(thread, JavaError::IllegalArgument, "timeout value is negative");
  require_owner(thread, object);
  if (is_interrupted(thread, true)) raise(thread, JavaError::Interrupted);
  const Deadline deadline = millis == 0 ? kNever : deadline_after(millis, 1'000'000);
  Monitor& monitor = inflate(object);
  bool notified = false;
  {
    const MonitorUse use{thread, monitor};
    ++thread.waited_count;
    set_thread_status(thread, millis == 0 ? ThreadStatus::Waiting : ThreadStatus::TimedWaiting);
    std::unique_lock lock{monitor.mutex};
    monitor.waiting.push_back(&thread);
    lock.unlock();
    const u32 recursions = std::exchange(monitor.recursions, 0);
    monitor.release();
    for (;;) {
      const bool give_up = is_interrupted(thread, false) || has_async_request(thread) ||
                           (deadline != kNever && std::chrono::steady_clock::now() >= deadline);
      lock.lock();
      notified = std::ranges::find(monitor.waiting, &thread) == monitor.waiting.end();
      if (!notified && give_up) {
        std::erase(monitor.waiting, &thread);
        join_entry_queue(monitor, thread);
      }
      lock.unlock();
      if (notified || give_up) break;
      park_on_monitor(thread, deadline);
    }
    take_when_free(thread, monitor, false);
    monitor.recursions = recursions;
  }
  if (thread.async_exception != Ref::Null) is_interrupted(thread, true);  // Waiting uses up Thread.stop's interrupt.
  if (has_async_request(thread)) serve_requests(thread, Poll::Blocked);
  if (!notified && is_interrupted(thread, true)) raise(thread, JavaError::Interrupted);
}

// A notified thread moves to the entry queue, and wakes only when it can have the monitor.
void notify_monitor(Thread& thread, Object* object, bool all) {
  require_owner(thread, object);
  const u32 word = object->mark;
  if (tag_of(word) != mark::kInflated) return;
  Monitor& monitor = monitor_in(word);
  const std::lock_guard lock{monitor.mutex};
  const auto end = all || monitor.waiting.empty() ? monitor.waiting.end() : monitor.waiting.begin() + 1;
  std::for_each(monitor.waiting.begin(), end, [&](Thread* waiter) {
    set_thread_status(*waiter, ThreadStatus::Blocked);
    ++waiter->blocked_count;
    join_entry_queue(monitor, *waiter);
  });
  monitor.waiting.erase(monitor.waiting.begin(), end);
}

bool holds_monitor(const Thread& thread, Object* object) {
  const u32 word = object->mark;
  return (tag_of(word) == mark::kInflated ? monitor_in(word).owner.load() : thin_owner(word)) == thread.lock_word;
}

Thread* monitor_owner(Object* object) {
  const u32 word = object->mark;
  if (tag_of(word) == mark::kUnlocked) return nullptr;
  return thread_with_lock_word(tag_of(word) == mark::kInflated ? monitor_in(word).owner.load() : word);
}

i32 identity_hash(Thread& thread, Object* object) {
  for (u32 word = object->mark; tag_of(word) == mark::kUnlocked;) {
    if (const u32 hash = word >> mark::kPayloadShift) return static_cast<i32>(hash);
    const u32 hashed = word | fresh_hash(thread) << mark::kPayloadShift;
    if (object->mark.compare_exchange_weak(word, hashed)) word = hashed;
  }
  Monitor& monitor = inflate(object);
  if (u32 none = 0; monitor.hash == none) monitor.hash.compare_exchange_strong(none, fresh_hash(thread));
  return static_cast<i32>(monitor.hash.load());
}

void deflate_idle_monitors() {
  MonitorTable& table = monitor_table();
  std::erase_if(table.in_use, [&](u32 number) {
    const Monitor& monitor = table.all[number];
    if (monitor.owner != 0 || monitor.users != 0) return false;
    std::atomic<u32>& word = decode(monitor.object)->mark;
    word.store((word & mark::kAgeMask) | monitor.hash << mark::kPayloadShift, std::memory_order_relaxed);
    table.free.push_back(number);
    return true;
  });
}

void visit_monitor_roots(RootVisitor visit) {
  MonitorTable& table = monitor_table();
  for (const u32 number : table.in_use) visit(table.all[number].object);
}

}  // namespace jarhost::vm
