#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <vector>

namespace jarhost::host {

using Task = std::function<void()>;

// Runs each task at once: on the thread that came to rest last, or on a new one. A thread ends after an idle minute.
// A plugin may keep a thread for ever, so they are never joined, and the pool must last as long as the process.
class SpareThreads {
 public:
  explicit SpareThreads(const char* thread_name) : thread_name_(thread_name) {}

  // If no thread can be started, the task waits for a busy one.
  void run(Task task);
  // The same, but then it is false, and the task never runs.
  [[nodiscard]] bool try_run(Task task);
  // Whether so many threads are busy that new blocking work should be refused.
  [[nodiscard]] bool exhausted();

 private:
  struct Sleeper {
    std::condition_variable wake;
    Task task;
  };

  bool hand_out(Task task);
  void work();
  Task next_task(Sleeper& self);

  const char* thread_name_;
  std::mutex mutex_;
  std::vector<Sleeper*> sleepers_;
  std::deque<Task> backlog_;  // For threads that are still starting.
  std::size_t threads_ = 0;
};

}  // namespace jarhost::host
