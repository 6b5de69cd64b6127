// jarhost beside the Netty and Tomcat hosts. In every row less is better.
#include <fmt/core.h>

#include <cmath>
#include <functional>
#include <limits>
#include <sstream>
#include <thread>

#include "tests/bench/running_host.hpp"

namespace jarhost::bench {
namespace {

using Figures = std::vector<double>;

// Prints a Markdown table with a column for each host, and after each of ours its ratio to the best peer.
bool compare(const Plan& plan, const std::vector<std::string>& rows,
             const std::function<Figures(const Contender&)>& measure) {
  std::vector<std::pair<Contender, Figures>> columns;
  bool complete = true;
  for (const Contender& contender : contenders()) {
    if (!plan.includes(contender.name)) continue;
    try {
      columns.emplace_back(contender, measure(contender));
    } catch (const std::exception& error) {
      fmt::print("{} failed: {}\n\n", contender.name, error.what());
      complete = false;
    }
  }

  std::string head = fmt::format("| {:48} |", "");
  std::string rule = fmt::format("|{:-<50}|", "");
  for (const auto& [contender, figures] : columns) {
    head += fmt::format(" {:>{}} |", contender.name, contender.ours ? 16 : 10);
    rule += fmt::format("{:->{}}|", ":", contender.ours ? 18 : 12);
  }
  fmt::print("{}\n{}\n", head, rule);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    double best_peer = std::numeric_limits<double>::quiet_NaN();
    for (const auto& [contender, figures] : columns) {
      if (!contender.ours) best_peer = std::fmin(best_peer, figures.at(row));
    }
    fmt::print("| {:48} |", rows[row]);
    for (const auto& [contender, figures] : columns) {
      std::string cell = fmt::format("{:.{}f}", figures[row], figures[row] < 10 ? 2 : 1);
      if (contender.ours && !std::isnan(best_peer)) cell += fmt::format(" ({:.2f}x)", figures[row] / best_peer);
      fmt::print(" {:>{}} |", cell, contender.ours ? 16 : 10);
    }
    fmt::print("\n");
  }
  return complete;
}

void install(RunningHost& host, const std::string& name, const std::string& jar) {
  host.place(name, jar);
  host.load(name);
  host.execute(name);
}

double one_cycle(RunningHost& host, const std::string& jar, bool confirm) {
  host.place("cycled", jar);
  const Stopwatch stopwatch;
  host.load("cycled");
  host.execute("cycled");
  confirm ? host.unload_and_confirm("cycled") : host.unload("cycled");
  return stopwatch.milliseconds();
}

// Runs long enough to include the collections that a host has put off, after a warm-up of half as long.
double mean_cycle(const Plan& plan, RunningHost& host, const std::string& jar, bool confirm = false) {
  double mean = 0;
  for (const double span : {plan.quick ? 1 : 2000, plan.quick ? 1 : 4000}) {
    double total = 0;
    int cycles = 0;
    for (; total < span; ++cycles) total += one_cycle(host, jar, confirm);
    mean = total / cycles;
  }
  return mean;
}

struct Load {
  double requests = 0;
  double seconds = 0;
  double p99_ms = 0;
};

// Posts a body of that size, unless it is 0. `meanwhile` is called again and again until wrk ends.
Load run_wrk(const std::string& url, int connections, int seconds, int body_bytes,
             const std::function<void()>& meanwhile = {}) {
  const e2e::TempDir folder;
  std::string script = R"(done = function(summary, latency)
      local e = summary.errors
      io.stderr:write(summary.requests, " ", summary.duration / 1e6, " ", latency:percentile(99) / 1e3, " ",
                      e.connect + e.read + e.write + e.status + e.timeout)
    end
  )";
  if (body_bytes != 0) script += fmt::format("wrk.method = 'POST' wrk.body = string.rep('x', {})", body_bytes);
  e2e::Process wrk({{"wrk", "-t1", fmt::format("-c{}", connections), fmt::format("-d{}s", seconds), "--timeout", "30s",
                     "-s", e2e::write_file(folder / "script.lua", script), url}});
  while (meanwhile && wrk.running()) meanwhile();
  wrk.wait();
  Load load;
  int errors = 0;
  if (!(std::istringstream(wrk.err()) >> load.requests >> load.seconds >> load.p99_ms >> errors) || errors != 0 ||
      load.requests == 0) {
    throw std::runtime_error("wrk met errors:\n" + wrk.out() + wrk.err());
  }
  return load;
}

}  // namespace

bool measure_start(const Plan& plan) {
  return compare(plan, {"time, ms (median)", "resident then, MB"}, [&](const Contender& contender) {
    Figures times;
    Figures sizes;
    for (int run = 0; run < plan.repeat(11); ++run) {
      RunningHost host(contender);
      host.place("small", "small");
      const Stopwatch stopwatch;
      host.start();
      host.load("small");
      host.execute("small");
      times.push_back(stopwatch.milliseconds());
      sizes.push_back(host.resident_megabytes());
    }
    return Figures{median(times), median(sizes)};
  });
}

bool measure_cycles(const Plan& plan) {
  const std::vector<std::string> rows{"one-class plugin, ms", "the same until its classes are gone, ms",
                                      "plugin with Gson, ms", "the same beside 4 million live map entries, ms"};
  return compare(plan, rows, [&](const Contender& contender) {
    RunningHost host(contender);
    host.start();
    Figures means{mean_cycle(plan, host, "small"), mean_cycle(plan, host, "small", true),
                  mean_cycle(plan, host, "gson-shaded")};
    install(host, "ballast", "ballast");
    means.push_back(mean_cycle(plan, host, "gson-shaded"));
    return means;
  });
}

bool measure_calls(const Plan& plan) {
  const std::vector<std::string> rows{"/execute: server CPU per call, µs", "/execute: time per 1,000 calls, ms",
                                      "1 KB to /p/ and back: server CPU per call, µs",
                                      "1 KB to /p/ and back: time per 1,000 calls, ms", "resident afterwards, MB"};
  return compare(plan, rows, [&](const Contender& contender) {
    RunningHost host(contender);
    host.start();
    install(host, "small", "small");
    Figures figures;
    for (const auto& [target, body_bytes] : {std::pair{"/execute?pluginName=small", 0}, {"/p/small/", 1024}}) {
      if (!plan.quick) run_wrk(host.url(target), 32, 8, body_bytes);  // Until the JIT has settled.
      const double cpu_before = host.cpu_seconds();
      const Load load = run_wrk(host.url(target), 32, plan.repeat(5), body_bytes);
      figures.push_back(1e6 * (host.cpu_seconds() - cpu_before) / load.requests);
      figures.push_back(1e6 * load.seconds / load.requests);
    }
    figures.push_back(host.resident_megabytes());
    return figures;
  });
}

bool measure_swap_latency(const Plan& plan) {
  return compare(plan, {"p99 of /execute on 4 connections, ms"}, [&](const Contender& contender) {
    RunningHost host(contender);
    host.start();
    install(host, "small", "small");
    install(host, "other", "gson-shaded");
    const auto swap = [&] {
      const auto next = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
      host.unload("other");
      install(host, "other", "gson-shaded");
      std::this_thread::sleep_until(next);
    };
    const std::string url = host.url("/execute?pluginName=small");
    if (!plan.quick) run_wrk(url, 4, 8, 0, swap);
    return Figures{run_wrk(url, 4, plan.repeat(8), 0, swap).p99_ms};
  });
}

}  // namespace jarhost::bench
