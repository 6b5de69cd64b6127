#include "core/vm/runtime/parker.hpp"

#include "core/vm/runtime/futex.hpp"

namespace jarhost::vm {

Deadline deadline_after(std::int64_t amount, std::int64_t nanos_each) {
  const Deadline now = std::chrono::steady_clock::now();
  if (amount <= 0) return now;
  return amount >= (kNever - now).count() / nanos_each ? kNever : now + std::chrono::nanoseconds{amount * nanos_each};
}

void Parker::park(Deadline deadline) {
  if (state_.fetch_sub(1) == kPermit) return;
  futex_wait(state_, kParked, deadline);
  state_.exchange(kEmpty);
}

void Parker::unpark() {
  if (state_.exchange(kPermit) == kParked) futex_wake_all(state_);
}

}  // namespace jarhost::vm
