#include "http/transport/time_slice.hpp"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>
#include <utility>

namespace jarhost::http {
namespace {

constexpr std::uint64_t kShortSliceNanoseconds = 100'000;

// The kernel's sched_attr, which the C library does not declare.
struct SchedulingAttributes {
  std::uint32_t size;
  std::uint32_t policy;
  std::uint64_t flags;
  std::int32_t nice;
  std::uint32_t priority;
  std::uint64_t slice;  // Zero for the usual one.
  std::uint64_t deadline;
  std::uint64_t period;
};

}  // namespace

void use_short_time_slice(bool on) {
  thread_local bool is_on = false;
  if (std::exchange(is_on, on) == on) return;
  SchedulingAttributes attributes{};
  if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 || attributes.policy != SCHED_OTHER) return;
  attributes.slice = on ? kShortSliceNanoseconds : 0;
  // Threads that a plugin starts get the usual slice. The flag would also cost them a raised priority.
  constexpr std::uint64_t kResetOnFork = 1;
  if (attributes.nice >= 0) attributes.flags |= kResetOnFork;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace jarhost::http
