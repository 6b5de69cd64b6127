#include "core/host/unloading/visitors.hpp"

#include <algorithm>

#include "core/host/running/caller.hpp"

namespace jarhost::host {
namespace {

// Any call under way might be about to enter, so this wait is short; one that is seen inside gets longer.
constexpr std::chrono::milliseconds kPatienceWithCalls{100};
constexpr std::chrono::milliseconds kPatienceWithVisitors{1000};

bool has_visitors(const Instance& instance) {
  const Frame frame;
  return std::ranges::any_of(live_threads(), [&](Ref thread) {
    const Frame inner;
    return !instance.confinement()->owns_thread(thread) &&
           std::ranges::any_of(stack_of(thread), [&](const StackFrame& running) {
             return owner_of_class(running.type) == instance.id();
           });
  });
}

}  // namespace

void let_visitors_leave(const Instance& instance) {
  const Clock::time_point tidied = Clock::now();
  poll_until(kPatienceWithCalls, [&] { return !Caller::any_call_began_before(tidied); });
  poll_until(kPatienceWithVisitors, [&] { return !has_visitors(instance); });
}

}  // namespace jarhost::host
