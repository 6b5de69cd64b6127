#include "http/transport/event_loops.hpp"

#include <sched.h>

#include <algorithm>
#include <boost/asio/executor_work_guard.hpp>
#include <thread>

#include "http/transport/time_slice.hpp"

namespace jarhost::http {
namespace {

constexpr std::chrono::microseconds kQuickCall{500};
constexpr std::chrono::milliseconds kWatchdogTick{1};
constexpr std::uint64_t kTurnsOfBusyLeader = 32;  // A turn counts twice.
constexpr int kIdleTicksBeforeSleep = 20;

// The turn that this thread is taking as a loop's leader, or 0.
thread_local std::uint64_t own_turn = 0;

// Half the cores: slow calls run on further threads, and fewer loops handle more events for each wake-up.
int loop_count() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return std::clamp(CPU_COUNT(&cores) / 2, 1, 32);
}

}  // namespace

void Pace::record(std::chrono::nanoseconds duration) {
  const std::uint8_t owed = quick_calls_owed_.load(std::memory_order_relaxed);
  if (duration > kQuickCall) {
    mark_slow();
  } else if (owed != 0) {
    quick_calls_owed_.store(owed - 1, std::memory_order_relaxed);
  }
}

void EventLoop::lead() {
  const auto keep_running = boost::asio::make_work_guard(io_);
  const std::uint64_t first_turn = turn_;
  const bool was_busy = first_turn - std::exchange(leaders_first_turn_, first_turn) >= kTurnsOfBusyLeader;
  for (;;) {
    // A leader that soon steps down, in a loop with little else to do, would only pay for the change.
    use_short_time_slice(was_busy || turn_.load(std::memory_order_relaxed) - first_turn >= kTurnsOfBusyLeader);
    io_.run_one();
    if (!ready_) continue;
    const std::shared_ptr<TurnTaker> taker = std::move(ready_);
    blamed_.store(nullptr, std::memory_order_relaxed);
    std::uint64_t turn = own_turn = ++turn_;
    group_.wake_watchdog();
    taker->take_turn();
    own_turn = 0;
    if (!turn_.compare_exchange_strong(turn, turn + 1)) return;
  }
}

bool EventLoop::replace_leader(std::uint64_t turn) {
  if (turn % 2 == 0 || !turn_.compare_exchange_strong(turn, turn + 1)) return false;
  group_.threads().run([this] { lead(); });
  return true;
}

bool EventLoop::is_led_by_this_thread() const {
  return own_turn != 0 && turn_.load(std::memory_order_relaxed) == own_turn;
}

void EventLoop::blame(Pace& pace) {
  if (is_led_by_this_thread()) blamed_.store(&pace, std::memory_order_relaxed);
}

void EventLoop::step_down() {
  replace_leader(own_turn);
  use_short_time_slice(false);
}

EventLoops::EventLoops() {
  for (int i = loop_count(); i > 0; --i) loops_.emplace_back(*this);
}

void EventLoops::start() {
  for (EventLoop& loop : loops_) threads_.run([&loop] { loop.lead(); });
  threads_.run([this] { watch(); });
}

void EventLoops::watch() {
  for (;;) {
    for (int idle_ticks = 0; idle_ticks < kIdleTicksBeforeSleep; idle_ticks = inspect_loops() ? 0 : idle_ticks + 1) {
      std::this_thread::sleep_for(kWatchdogTick);
    }
    // A turn that begins now is either seen by the inspection or sees the flag.
    watchdog_asleep_ = true;
    if (inspect_loops()) watchdog_asleep_ = false;
    watchdog_asleep_.wait(true);
  }
}

// Replaces each leader that is still in the turn it was in a tick ago. Returns whether any loop is at work.
bool EventLoops::inspect_loops() {
  bool active = false;
  for (EventLoop& loop : loops_) {
    const std::uint64_t turn = loop.turn_;
    if (std::exchange(loop.turn_last_seen_, turn) != turn) {
      active = true;
    } else if (turn % 2 != 0) {
      if (Pace* pace = loop.blamed_.load(std::memory_order_relaxed)) pace->mark_slow();
      loop.replace_leader(turn);
      active = true;
    }
  }
  return active;
}

void EventLoops::wake_watchdog() {
  if (watchdog_asleep_ && watchdog_asleep_.exchange(false)) watchdog_asleep_.notify_one();
}

}  // namespace jarhost::http
