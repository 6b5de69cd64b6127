#pragma once

#include <cstddef>
#include <deque>
#include <mutex>
#include <string>
#include <unordered_map>

#include "core/host/support/spare_threads.hpp"

namespace jarhost::http {

using host::SpareThreads;
using host::Task;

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
