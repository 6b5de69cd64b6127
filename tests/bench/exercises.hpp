// What several sections do to a running host.
#pragma once

#include <functional>
#include <string>

#include "tests/bench/running_host.hpp"

namespace jarhost::bench {

struct Traffic {
  std::string target;
  int connections = 32;
  int body_bytes = 0;  // Posted, unless there are none.
};

struct Served {
  double cpu_us;   // The server's, for each request.
  double wall_us;  // Between one reply and the next.
  double p99_ms;
};

// Runs wrk. `meanwhile` is called again and again until that ends.
Served serve_traffic(RunningHost& host, const Traffic& traffic, int seconds,
                     const std::function<void()>& meanwhile = {});

// The best of runs of a second each, which go on while they improve, so that no JIT at work or noisy moment counts.
Served serve_until_steady(const Plan& plan, RunningHost& host, const Traffic& traffic);

// The mean of what `timed` returns, when it is called again and again for that long, and at least once.
double mean_over(double milliseconds, const std::function<double()>& timed);

// Load, execute and unload; placing the jar is not timed.
double cycle_milliseconds(RunningHost& host, const std::string& jar);

struct Cycles {
  double running_mean_ms;
  double mean_ms;       // With the collection that a host puts off until the cycles have ended.
  double collected_ms;  // From asking for the last unload until that loader is collected.
};

// Measures for that long, after a warm-up of half as long.
Cycles run_cycles(const Plan& plan, RunningHost& host, const std::string& jar, double milliseconds);

// Adds a map to the live heap: "numbers" has 4 million entries, and "records" takes 100 MB.
void add_ballast(RunningHost& host, const std::string& kind);

}  // namespace jarhost::bench
