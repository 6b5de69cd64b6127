#include "core/host/support/spare_threads.hpp"

#include <pthread.h>

#include <chrono>
#include <system_error>
#include <thread>
#include <utility>

#include "core/host/support/log.hpp"

namespace jarhost::host {
namespace {

constexpr std::size_t kMaxBusyThreads = 4096;
constexpr std::chrono::minutes kThreadIdleLife{1};

}  // namespace

// With the mutex held. False if the task is left last in the backlog, with no thread on its way.
bool SpareThreads::hand_out(Task task) {
  if (!sleepers_.empty()) {
    Sleeper* sleeper = sleepers_.back();
    sleepers_.pop_back();
    sleeper->task = std::move(task);
    sleeper->wake.notify_one();
    return true;
  }
  backlog_.push_back(std::move(task));
  try {
    std::thread([this] { work(); }).detach();
    ++threads_;
    return true;
  } catch (const std::system_error& error) {
    log(Level::Error, "cannot start a thread: {}", error.what());
    return false;
  }
}

void SpareThreads::run(Task task) {
  const std::lock_guard lock(mutex_);
  hand_out(std::move(task));
}

bool SpareThreads::try_run(Task task) {
  const std::lock_guard lock(mutex_);
  if (hand_out(std::move(task))) return true;
  backlog_.pop_back();
  return false;
}

bool SpareThreads::exhausted() {
  const std::lock_guard lock(mutex_);
  return threads_ - sleepers_.size() >= kMaxBusyThreads;
}

void SpareThreads::work() {
  pthread_setname_np(pthread_self(), thread_name_);
  Sleeper self;
  while (const Task task = next_task(self)) task();
}

Task SpareThreads::next_task(Sleeper& self) {
  std::unique_lock lock(mutex_);
  if (!backlog_.empty()) {
    Task task = std::move(backlog_.front());
    backlog_.pop_front();
    return task;
  }
  sleepers_.push_back(&self);
  if (!self.wake.wait_for(lock, kThreadIdleLife, [&] { return self.task != nullptr; })) {
    std::erase(sleepers_, &self);
    --threads_;
  }
  return std::exchange(self.task, nullptr);
}

}  // namespace jarhost::host
