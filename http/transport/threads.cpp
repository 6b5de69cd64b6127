#include "http/transport/threads.hpp"

#include <pthread.h>
#include <spdlog/spdlog.h>

#include <chrono>
#include <system_error>
#include <thread>
#include <utility>

namespace jarhost::http {
namespace {

constexpr std::size_t kMaxBusyThreads = 4096;
constexpr std::size_t kLaneWidth = 256;
constexpr std::chrono::minutes kThreadIdleLife{1};

}  // namespace

void SpareThreads::run(Task task) {
  const std::lock_guard lock(mutex_);
  if (!sleepers_.empty()) {
    Sleeper* sleeper = sleepers_.back();
    sleepers_.pop_back();
    sleeper->task = std::move(task);
    sleeper->wake.notify_one();
    return;
  }
  backlog_.push_back(std::move(task));
  try {
    std::thread([this] { work(); }).detach();
    ++threads_;
  } catch (const std::system_error& error) {
    spdlog::error("cannot start a thread, so requests wait for a busy one: {}", error.what());
  }
}

bool SpareThreads::exhausted() {
  const std::lock_guard lock(mutex_);
  return threads_ - sleepers_.size() >= kMaxBusyThreads;
}

void SpareThreads::work() {
  pthread_setname_np(pthread_self(), "jarhost-http");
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

bool Lanes::enter(const std::string& name, Task when_free) {
  const std::lock_guard lock(mutex_);
  Lane& lane = lanes_[name];
  if (lane.running == kLaneWidth) {
    lane.waiting.push_back(std::move(when_free));
    return false;
  }
  ++lane.running;
  return true;
}

void Lanes::leave(const std::string& name) {
  const std::lock_guard lock(mutex_);
  Lane& lane = lanes_.at(name);
  if (!lane.waiting.empty()) {
    threads_.run(std::move(lane.waiting.front()));
    lane.waiting.pop_front();
  } else if (--lane.running == 0) {
    lanes_.erase(name);
  }
}

}  // namespace jarhost::http
