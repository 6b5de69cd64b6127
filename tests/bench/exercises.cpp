#include "tests/bench/exercises.hpp"

#include <fmt/core.h>

#include <sstream>

#include "tests/bench/comparison.hpp"

namespace jarhost::bench {
namespace {

void load_once(RunningHost& host, const std::string& name) {
  if (host.get("/plugins").find('"' + name + '"') != std::string::npos) return;
  host.place(name, jar_named(name));
  host.load(name);
}

// If the host leaves the loader to some later collection, this has one made, and returns kLater.
double milliseconds_until_collected(RunningHost& host) {
  host.install("offering", jar_named("witness"));
  host.expect("GET", "/p/witness/", "held");
  const Stopwatch stopwatch;
  host.unload("offering");
  if (e2e::eventually([&] { return host.get("/p/witness/") == "collected"; }, std::chrono::seconds(3))) {
    return stopwatch.milliseconds();
  }
  if (!e2e::eventually([&] { return host.get("/p/witness/collect") == "collected"; })) {
    throw std::runtime_error("an unloaded plugin's loader cannot be collected");
  }
  return kLater;
}

}  // namespace

Served serve_traffic(RunningHost& host, const Traffic& traffic, int seconds, const std::function<void()>& meanwhile) {
  const e2e::TempDir folder;
  std::string script = R"(done = function(summary, latency)
      local e = summary.errors
      io.stderr:write(summary.requests, " ", summary.duration, " ", latency:percentile(99) / 1e3, " ",
                      e.connect + e.read + e.write + e.status + e.timeout)
    end
  )";
  if (traffic.body_bytes != 0) {
    script += fmt::format("wrk.method = 'POST' wrk.body = string.rep('x', {})", traffic.body_bytes);
  }
  const double cpu_before = host.cpu_seconds();
  e2e::Process wrk({{"wrk", "-t1", fmt::format("-c{}", traffic.connections), fmt::format("-d{}s", seconds), "--timeout",
                     "30s", "-s", e2e::write_file(folder / "script.lua", script), host.url(traffic.target)}});
  while (meanwhile && wrk.running()) meanwhile();
  wrk.wait();
  double requests = 0;
  double microseconds = 0;
  double p99_ms = 0;
  int errors = 0;
  if (!(std::istringstream(wrk.err()) >> requests >> microseconds >> p99_ms >> errors) || errors != 0 ||
      requests == 0) {
    throw std::runtime_error("wrk met errors:\n" + wrk.out() + wrk.err());
  }
  return {1e6 * (host.cpu_seconds() - cpu_before) / requests, microseconds / requests, p99_ms};
}

Served serve_until_steady(const Plan& plan, RunningHost& host, const Traffic& traffic) {
  Served best = serve_traffic(host, traffic, 1);
  for (int runs = 1, steady = 0; runs < plan.repeat(14) && steady < 5; ++runs) {
    const Served next = serve_traffic(host, traffic, 1);
    steady = next.cpu_us < 0.95 * best.cpu_us ? 0 : steady + 1;
    best = std::ranges::min(best, next, {}, &Served::cpu_us);
  }
  return best;
}

double mean_over(double milliseconds, const std::function<double()>& timed) {
  double total = 0;
  int count = 0;
  for (const Stopwatch running; count == 0 || running.milliseconds() < milliseconds; ++count) total += timed();
  return total / count;
}

double cycle_milliseconds(RunningHost& host, const std::string& jar) {
  host.place("cycled", jar);
  return milliseconds_of([&] {
    host.load("cycled");
    host.execute("cycled");
    host.unload("cycled");
  });
}

Cycles run_cycles(const Plan& plan, RunningHost& host, const std::string& jar, double milliseconds) {
  if (plan.quick) milliseconds = 0;
  load_once(host, "witness");
  int cycles = 0;
  const auto cycle = [&] {
    ++cycles;
    return cycle_milliseconds(host, jar);
  };
  mean_over(milliseconds / 2, cycle);
  cycles = 0;
  const double mean = mean_over(milliseconds, cycle);
  // The witness's unload is one more cycle, and all that the host does until that loader is gone counts as its cost.
  const double cpu_before = host.cpu_seconds();
  const double collected = milliseconds_until_collected(host);
  const double last = std::min(collected, 1e3 * (host.cpu_seconds() - cpu_before));
  return {mean, (mean * cycles + last) / (cycles + 1), collected};
}

void add_ballast(RunningHost& host, const std::string& kind) {
  load_once(host, "ballast");
  host.expect("GET", "/p/ballast/" + kind, "added");
}

}  // namespace jarhost::bench
