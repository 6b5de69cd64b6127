#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>

namespace jarhost::host {

using Clock = std::chrono::steady_clock;

// For what gives no notice when it happens: asks often at first, then every few milliseconds.
void poll_until(Clock::duration patience, const std::function<bool()>& done);

// Jobs that each get a thread, and that are told to finish and waited for when this goes.
class Background {
 public:
  Background() = default;
  Background(const Background&) = delete;
  ~Background() { finish(); }

  void run(std::function<void()> job);  // A job's exception is logged.
  // For jobs: sleeps, and returns false at once when it is time to finish.
  bool pause(Clock::duration duration);
  void finish();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  int running_ = 0;
  bool finishing_ = false;
};

}  // namespace jarhost::host
