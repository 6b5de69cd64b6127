#pragma once

#include <algorithm>
#include <array>
#include <atomic>

#include "core/host/reports.hpp"

namespace jarhost::host {

// One plugin's figures, across its versions. Callers add to them without a lock.
struct Counters {
  void count_call(std::chrono::nanoseconds took) {
    const double seconds = std::chrono::duration<double>(took).count();
    const auto bucket = std::ranges::lower_bound(kLatencyBoundsSeconds, seconds) - kLatencyBoundsSeconds.begin();
    ++latency_buckets.at(static_cast<std::size_t>(bucket));
    nanoseconds += static_cast<std::uint64_t>(took.count());
  }

  [[nodiscard]] CallStats snapshot() const {
    CallStats stats{0, errors, timeouts, 0, static_cast<double>(nanoseconds) / 1e9, {}};
    for (std::size_t i = 0; i < latency_buckets.size(); ++i)
      stats.calls += stats.latency_buckets[i] = latency_buckets[i];
    return stats;
  }

  std::array<std::atomic<std::uint64_t>, kLatencyBoundsSeconds.size() + 1> latency_buckets{};
  std::atomic<std::uint64_t> nanoseconds = 0;
  std::atomic<std::uint64_t> errors = 0;
  std::atomic<std::uint64_t> timeouts = 0;
  // Of calls, whose CPU time is sampled, and of the threads of earlier instances.
  std::atomic<std::uint64_t> cpu_nanoseconds = 0;
  std::atomic<std::uint64_t> allocated_bytes = 0;
};

}  // namespace jarhost::host
