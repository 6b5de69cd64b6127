#include "core/host/support/background.hpp"

#include <thread>

#include "core/host/support/log.hpp"

namespace jarhost::host {

void poll_until(Clock::duration patience, const std::function<bool()>& done) {
  constexpr std::chrono::microseconds kLongestPause{10'000};
  const Clock::time_point deadline = Clock::now() + patience;
  for (std::chrono::microseconds pause{50}; !done() && Clock::now() < deadline;
       pause = std::min(pause * 2, kLongestPause)) {
    std::this_thread::sleep_for(pause);
  }
}

void Background::run(std::function<void()> job) {
  const std::lock_guard lock(mutex_);
  std::thread([this, job = std::move(job)]() mutable {
    try {
      job();
    } catch (const std::exception& error) {
      log(Level::Error, "a background job failed: {}", error.what());
    }
    job = nullptr;  // What it holds must go before its owner does.
    const std::lock_guard done(mutex_);
    --running_;
    changed_.notify_all();
  }).detach();
  ++running_;
}

bool Background::pause(Clock::duration duration) {
  std::unique_lock lock(mutex_);
  return !changed_.wait_for(lock, duration, [this] { return finishing_; });
}

void Background::finish() {
  std::unique_lock lock(mutex_);
  finishing_ = true;
  changed_.notify_all();
  changed_.wait(lock, [this] { return running_ == 0; });
}

}  // namespace jarhost::host
