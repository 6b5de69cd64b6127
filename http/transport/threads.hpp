#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

namespace jarhost::http {

using Task = std::function<void()>;

// Runs each task at once: on the thread that came to rest last, or on a new one. A thread ends after an idle minute.
// A plugin may keep a thread for ever, so they are never joined, and the pool must last as long as the process.
class SpareThreads {
 public:
  void run(Task task);
  // Whether so many threads are busy that new blocking work should be refused.
  [[nodiscard]] bool exhausted();

 private:
  struct Sleeper {
    std::condition_variable wake;
    Task task;
  };

  void work();
  Task next_task(Sleeper& self);

  std::mutex mutex_;
  std::vector<Sleeper*> sleepers_;
  std::deque<Task> backlog_;  // For threads that are still starting.
  std::size_t threads_ = 0;
};

// Bounds the threads that one plugin's slow calls can hold, so that the others always get theirs.
// Calls past the bound wait in line without a thread.
class Lanes {
 public:
  explicit Lanes(SpareThreads& threads) : threads_(threads) {}

  // True if the caller may go now. Otherwise `when_free` runs on a spare thread at its turn. Either way, leave() after.
  bool enter(const std::string& name, Task when_free);
  void leave(const std::string& name);

 private:
  struct Lane {
    std::size_t running = 0;
    std::deque<Task> waiting;
  };

  SpareThreads& threads_;
  std::mutex mutex_;
  std::unordered_map<std::string, Lane> lanes_;
};

}  // namespace jarhost::http
