#include "core/vm/runtime/safepoint.hpp"

#include <algorithm>

#include "core/vm/runtime/futex.hpp"
#include "core/vm/runtime/thread_list.hpp"

namespace jarhost::vm {
namespace {

std::mutex stopper_mutex;
std::atomic<Thread*> stopper = nullptr;
std::atomic<int> waiting_stoppers = 0;
std::atomic<int> stop_reports = 0;
std::atomic<int> resumptions = 0;

void stop_others(Thread& thread) {
  constexpr std::int64_t kLookAgainNanos = 200'000;
  ThreadList& list = thread_list();
  std::unique_lock lock{list.mutex};
  list.world = ThreadList::World::Stopping;
  for (Thread* other : list.threads) {
    if (other != &thread) other->requests |= kSafepointRequest;
  }
  for (;;) {
    const int reports = stop_reports;
    const auto is_running = [&](const Thread* other) { return other != &thread && other->state == ThreadState::Java; };
    if (std::ranges::none_of(list.threads, is_running)) break;
    lock.unlock();
    futex_wait(stop_reports, reports, deadline_after(kLookAgainNanos, 1));
    lock.lock();
  }
  list.world = ThreadList::World::Stopped;
}

void resume_others() {
  ThreadList& list = thread_list();
  {
    const std::lock_guard lock{list.mutex};
    list.world = ThreadList::World::Running;
    list.threads.insert(list.threads.end(), list.arrivals.begin(), list.arrivals.end());
    list.arrivals.clear();
    for (Thread* other : list.threads) other->requests &= ~kSafepointRequest;
  }
  ++resumptions;
  futex_wake_all(resumptions);
}

}  // namespace

void report_stopped() {
  ++stop_reports;
  futex_wake_all(stop_reports);
}

void wait_at_safepoint(Thread& thread) {
  const auto is_requested = [&] { return (thread.requests & kSafepointRequest) != 0; };
  while (is_requested()) {
    thread.state = ThreadState::Native;
    report_stopped();
    for (int seen = resumptions; is_requested(); seen = resumptions) futex_wait(resumptions, seen);
    thread.state = ThreadState::Java;
  }
}

bool world_is_wanted() { return waiting_stoppers != 0; }

StoppedWorld::StoppedWorld(Thread& thread) : outermost_(stopper != &thread) {
  if (!outermost_) return;
  if (!stopper_mutex.try_lock()) {
    ++waiting_stoppers;
    const InNative in_native{thread};
    stopper_mutex.lock();
    --waiting_stoppers;
  }
  stopper = &thread;
  stop_others(thread);
}

StoppedWorld::~StoppedWorld() {
  if (!outermost_) return;
  stopper = nullptr;
  resume_others();
  stopper_mutex.unlock();
}

}  // namespace jarhost::vm
