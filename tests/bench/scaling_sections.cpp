// Each job at a small and a large size. Figures are per unit of the job, so the large may not be above the small.
#include <fmt/core.h>

#include <atomic>
#include <future>
#include <thread>

#include "tests/bench/comparison.hpp"
#include "tests/bench/exercises.hpp"

namespace jarhost::bench {
namespace {

// A row for each job at each size. Measure size by size, and pass the figures through `by_job`.
std::vector<Row> rows_by_job(const std::vector<std::string>& jobs, const std::vector<std::string>& sizes) {
  std::vector<Row> rows;
  for (const std::string& job : jobs) {
    for (const std::string& size : sizes) rows.push_back({fmt::format(fmt::runtime(job), size)});
  }
  return rows;
}

Figures by_job(const Figures& small, const Figures& large) {
  Figures figures;
  for (std::size_t job = 0; job < small.size(); ++job) figures.insert(figures.end(), {small[job], large.at(job)});
  return figures;
}

Figures with_plugins(const Plan& plan, const Contender& contender, int count) {
  const std::string jar = jar_named("small");
  const double span = plan.quick ? 0 : 500;
  const auto name = [](int number) { return fmt::format("plugin{}", number); };
  RunningHost host(contender);
  host.start();
  mean_over(2 * span, [&] { return cycle_milliseconds(host, jar); });

  for (int number = 0; number < count; ++number) host.place(name(number), jar);
  const double install = milliseconds_of([&] {
    for (int number = 0; number < count; ++number) {
      host.load(name(number));
      host.execute(name(number));
    }
  });
  const double resident = host.resident_megabytes();
  int next = 0;
  const auto call = [&] { return milliseconds_of([&] { host.execute(name(next++ % count)); }); };
  for (int warming = 0; warming < plan.repeat(20'000); ++warming) call();
  const double calls = mean_over(span, call);
  const double list =
      mean_over(span, [&] { return milliseconds_of([&] { host.expect("GET", "/plugins", name(0)); }); });

  double restart = kNoFigure;
  if (contender.name == "durable") {
    host.stop();
    restart = milliseconds_of([&] {
      host.start();
      host.execute(name(count - 1));
    });
  }
  const int unloads = std::min(count, 100);
  const double unload = milliseconds_of([&] {
    for (int number = 0; number < unloads; ++number) host.unload(name(number));
  });
  return {install / count, 1e3 * calls, 1e3 * list / count, unload / unloads, restart / count, resident};
}

// The longest that a neighbour's call takes, while the action runs.
double longest_wait(RunningHost& host, const std::function<void()>& action) {
  std::atomic<bool> done = false;
  std::future<double> longest = std::async(std::launch::async, [&] {
    e2e::Client client(host.port());
    double worst = 0;
    for (; !done; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
      const Stopwatch stopwatch;
      if (client.get("/execute?pluginName=small").status != 200) throw std::runtime_error("a neighbour's call failed");
      worst = std::max(worst, stopwatch.milliseconds());
    }
    return worst;
  });
  try {
    action();
  } catch (const std::exception&) {
    done = true;  // The future's destructor waits for the thread.
    throw;
  }
  done = true;
  return longest.get();
}

Figures with_more_heap(const Plan& plan, RunningHost& host, int megabytes) {
  const double growing = longest_wait(host, [&] {
    for (int added = 0; added < megabytes; added += 100) add_ballast(host, "records");
  });
  Cycles cycles{};
  const double cycling = longest_wait(host, [&] { cycles = run_cycles(plan, host, jar_named("gson-shaded"), 3000); });
  return {cycles.running_mean_ms, cycling, growing, host.resident_megabytes()};
}

}  // namespace

bool measure_many_plugins(const Plan& plan) {
  const Comparison table{
      rows_by_job({"load and execute {}, ms each", "call {} in turn, µs each", "list {}, µs each",
                   "unload one of {}, ms", "restart with {} stored, ms each", "resident with {}, MB"},
                  {"10", "1,000"}),
      {"ephemeral", "durable", "netty-loop"},
      {Tuning::QuickCollection}};
  return compare(plan, table, [&](const Contender& contender) {
    return by_job(with_plugins(plan, contender, 10), with_plugins(plan, contender, 1000));
  });
}

bool measure_large_jars(const Plan& plan) {
  const Comparison table{rows_by_job({"cycle, {} in 10 entries, ms per MB", "cycle, {} in entries of 2 KB, ms per MB"},
                                     {"1 MB", "100 MB"}),
                         {"ephemeral", "durable", "netty-loop"},
                         {Tuning::QuickCollection}};
  return compare(plan, table, [&](const Contender& contender) {
    RunningHost host(contender);
    host.start();
    const auto per_megabyte = [&](std::size_t megabytes, std::size_t entries) {
      const std::string jar = padded_jar(megabytes * 1'000'000, entries);
      cycle_milliseconds(host, jar);
      return mean_over(plan.quick ? 0 : 1000, [&] { return cycle_milliseconds(host, jar); }) / megabytes;
    };
    return Figures{per_megabyte(1, 10), per_megabyte(100, 10), per_megabyte(1, 500), per_megabyte(100, 50'000)};
  });
}

bool measure_heavy_traffic(const Plan& plan) {
  const bool has_epoll = std::ranges::count(contenders(), "epoll-loop", &Contender::name) != 0;
  const Comparison table{{{"1 KB to `/p/` and back: server CPU, µs per KB"},
                          {"10 MB to `/p/` and back: server CPU, µs per KB"},
                          {"`/execute` on 32 connections: server CPU per call, µs"},
                          {"`/execute` on 5,000 connections: server CPU per call, µs"},
                          {"`/execute` on 5,000 connections: p99, ms"}},
                         {"ephemeral", has_epoll ? "epoll-loop" : "netty-loop"},
                         {Tuning::LargeBodies}};
  return compare(plan, table, [&](const Contender& contender) {
    RunningHost host(contender);
    host.start();
    host.install("small", jar_named("small"));
    const Served small = serve_until_steady(plan, host, {"/p/small/", 32, 1000});
    const Served few = serve_until_steady(plan, host, {"/execute?pluginName=small", 32});
    const Served many = serve_traffic(host, {"/execute?pluginName=small", 5000}, 5);
    serve_traffic(host, {"/p/small/", 4, 10'000'000}, 2);
    const Served large = serve_traffic(host, {"/p/small/", 4, 10'000'000}, 2);
    return Figures{small.cpu_us, large.cpu_us / 10'000, few.cpu_us, many.cpu_us, many.p99_ms};
  });
}

bool measure_large_heap(const Plan& plan) {
  // On Netty's loop, a neighbour would also wait for the calls that fill the heap.
  const Comparison table{
      rows_by_job({"cycle with Gson beside {}, ms", "longest wait meanwhile, with a full collection of {}, ms",
                   "longest wait while the heap grows to {}, ms", "resident with {}, MB"},
                  {"100 MB", "4 GB"}),
      {"ephemeral", "netty-pool"},
      {Tuning::QuickCollection, Tuning::ShortPauses}};
  return compare(plan, table, [&](Contender contender) {
    const e2e::Arguments room =
        contender.ours() ? e2e::Arguments{"-J-Xmx8g", "--plugin-memory", "6g"} : e2e::Arguments{"-Xms6g", "-Xmx8g"};
    contender.options.insert(contender.options.end(), room.begin(), room.end());
    RunningHost host(contender);
    host.start();
    host.install("small", jar_named("small"));
    const Figures small = with_more_heap(plan, host, 100);
    return by_job(small, with_more_heap(plan, host, 3900));
  });
}

}  // namespace jarhost::bench
