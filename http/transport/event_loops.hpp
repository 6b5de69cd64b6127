// Quick calls run on the thread that read the request, and slow ones hold up nobody:
//
// One thread at a time leads a loop. It waits for I/O, then takes a *turn* with the connection that became ready.
// When a turn lingers, or is known to be slow, a spare thread becomes the leader, and the old one finishes its
// turn on its own and joins the spares.
//
// Invariant: a connection has at most one operation pending, so whichever thread has the turn owns it, without locks.
// Turns run outside Asio's handlers, where an operation started by a deposed leader would wake nobody.
#pragma once

#include <array>
#include <atomic>
#include <boost/asio/io_context.hpp>
#include <chrono>
#include <cstdint>
#include <deque>
#include <memory>
#include <string_view>

#include "http/transport/lanes.hpp"

namespace jarhost::http {

// Whether a plugin's calls have been slow of late. Only a hint, so races and shared slots do no harm.
class Pace {
 public:
  [[nodiscard]] bool slow() const { return quick_calls_owed_.load(std::memory_order_relaxed) != 0; }
  void mark_slow() { quick_calls_owed_.store(kQuickCallsToRecover, std::memory_order_relaxed); }
  void record(std::chrono::nanoseconds duration);

 private:
  static constexpr std::uint8_t kQuickCallsToRecover = 16;
  std::atomic<std::uint8_t> quick_calls_owed_{0};
};

class TurnTaker {
 public:
  virtual void take_turn() = 0;

 protected:
  ~TurnTaker() = default;
};

class EventLoops;

class EventLoop {
 public:
  explicit EventLoop(EventLoops& group) : group_(group) {}

  boost::asio::io_context& io() { return io_; }
  // For completion handlers: gives `taker` the turn as soon as the handler returns.
  void give_turn(std::shared_ptr<TurnTaker> taker) { ready_ = std::move(taker); }

  // These three are for a turn's own thread. The second names whose fault it is should the turn linger.
  [[nodiscard]] bool is_led_by_this_thread() const;
  void blame(Pace& pace);
  void step_down();

 private:
  friend class EventLoops;

  void lead();
  bool replace_leader(std::uint64_t turn);

  EventLoops& group_;
  boost::asio::io_context io_;
  std::shared_ptr<TurnTaker> ready_;
  std::atomic<std::uint64_t> turn_{0};  // Odd during a turn. Whoever makes it even again has the leadership.
  std::atomic<Pace*> blamed_{nullptr};
  std::uint64_t leaders_first_turn_ = 0;
  std::uint64_t turn_last_seen_ = 0;  // The watchdog's.
};

// The loops, their threads, and the watchdog that replaces lingering leaders. Lasts as long as the process.
class EventLoops {
 public:
  EventLoops();

  void start();
  EventLoop& first() { return loops_.front(); }
  EventLoop& next() { return loops_[next_++ % loops_.size()]; }
  SpareThreads& threads() { return threads_; }
  Pace& pace_of(std::string_view plugin) { return paces_[std::hash<std::string_view>{}(plugin) % paces_.size()]; }

 private:
  friend class EventLoop;

  void watch();
  bool inspect_loops();
  void wake_watchdog();

  SpareThreads threads_{"jarhost-http"};
  std::deque<EventLoop> loops_;
  std::atomic<std::size_t> next_{0};
  std::atomic<bool> watchdog_asleep_{false};
  std::array<Pace, 4096> paces_;
};

}  // namespace jarhost::http
