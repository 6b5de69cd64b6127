// A permit that one thread waits for.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace jarhost::vm {

using Deadline = std::chrono::steady_clock::time_point;
inline constexpr Deadline kNever = Deadline::max();

// Saturates to kNever.
Deadline deadline_after(std::int64_t amount, std::int64_t nanos_each);

class Parker {
 public:
  // Takes the permit, waiting for it until the deadline. May return early. Call it in Native state.
  void park(Deadline deadline = kNever);
  bool try_take() { return state_.exchange(kEmpty) == kPermit; }
  void unpark();

 private:
  static constexpr int kParked = -1;
  static constexpr int kEmpty = 0;
  static constexpr int kPermit = 1;
  std::atomic<int> state_ = kEmpty;
};

}  // namespace jarhost::vm
