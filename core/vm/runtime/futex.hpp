// The kernel's wait and wake, which unlike std::atomic::wait can time out.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

#include "core/vm/runtime/parker.hpp"

namespace jarhost::vm {

// Returns at once unless the word holds `expected`, and may return early.
inline void futex_wait(std::atomic<int>& word, int expected, Deadline deadline = kNever) {
  const auto nanos = deadline.time_since_epoch().count();
  const timespec until{nanos / 1'000'000'000, nanos % 1'000'000'000};
  syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, expected, deadline == kNever ? nullptr : &until, nullptr,
          FUTEX_BITSET_MATCH_ANY);
}

inline void futex_wake_all(std::atomic<int>& word) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT32_MAX); }

}  // namespace jarhost::vm
