#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

namespace jarhost::bench {

struct Plan {
  bool quick = false;                     // Only to see that everything runs; the figures mean nothing.
  std::vector<std::string> only;          // Names of hosts and workloads; empty for all.
  std::vector<std::string> peer_options;  // JVM options to try in place of the peers' own.

  [[nodiscard]] int repeat(int times) const { return quick ? 1 : times; }
  [[nodiscard]] bool includes(const std::string& name) const {
    return only.empty() || std::ranges::count(only, name) != 0;
  }
};

// Hosts, side by side. Each returns false if something could not be measured.
bool measure_start(const Plan& plan);
bool measure_cycles(const Plan& plan);
bool measure_calls(const Plan& plan);
bool measure_swap_latency(const Plan& plan);
bool measure_api(const Plan& plan);
bool measure_command_line(const Plan& plan);
bool measure_many_plugins(const Plan& plan);
bool measure_large_jars(const Plan& plan);
bool measure_heavy_traffic(const Plan& plan);
bool measure_large_heap(const Plan& plan);

// `jarhost java` beside `java`.
bool measure_hello(const Plan& plan);
bool measure_interpreter(const Plan& plan);
bool measure_jit(const Plan& plan);

class Stopwatch {
 public:
  [[nodiscard]] double milliseconds() const {
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - started_).count();
  }

 private:
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

template <class Action>
double milliseconds_of(const Action& action) {
  const Stopwatch stopwatch;
  action();
  return stopwatch.milliseconds();
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

}  // namespace jarhost::bench
