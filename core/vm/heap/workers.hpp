// The collector's helper threads. A collection starts on one thread, and calls for help only once it has turned out to
// be long: waking a thread costs more than most minor collections do.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "core/vm/base/function_ref.hpp"
#include "core/vm/heap/work_stack.hpp"

namespace jarhost::vm {

bool has_helpers();

// Runs `lead` on this thread, and `help` on each helper that wakes before `lead` returns; and waits for those.
void run_with_helpers(FunctionRef<void()> lead, FunctionRef<void()> help);

// Lets threads that each have a WorkStack even out their work, and find out when all of it is done.
template <class T>
class WorkExchange {
 public:
  // First, in each thread that takes part.
  void join() {
    const std::lock_guard lock{mutex_};
    ++busy_;
  }

  // Now and then, from a thread that has work.
  void offer(WorkStack<T>& stack) {
    if (!is_wanted_.load(std::memory_order_relaxed) || stack.size() < 2) return;
    const std::lock_guard lock{mutex_};
    stack.give_half(offered_);
    is_wanted_.store(false, std::memory_order_relaxed);
    changed_.notify_one();
  }

  // From a thread whose stack is empty. False when every thread's is.
  bool refill(WorkStack<T>& stack) {
    std::unique_lock lock{mutex_};
    --busy_;
    ++waiting_;
    while (offered_.empty() && busy_ != 0) {
      is_wanted_.store(true, std::memory_order_relaxed);
      changed_.wait(lock);
    }
    --waiting_;
    if (offered_.empty()) {
      changed_.notify_all();
      return false;
    }
    ++busy_;
    for (const T item : offered_) stack.push(item);
    offered_.clear();
    is_wanted_.store(waiting_ != 0, std::memory_order_relaxed);
    return true;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<T> offered_;
  unsigned busy_ = 0;
  unsigned waiting_ = 0;
  std::atomic<bool> is_wanted_ = false;
};

}  // namespace jarhost::vm
