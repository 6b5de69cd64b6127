// The figures that a plugin host is chosen by, beside every peer.
#include <thread>

#include "tests/bench/comparison.hpp"
#include "tests/bench/exercises.hpp"

namespace jarhost::bench {
namespace {

std::shared_ptr<RunningHost> start_with_small_plugin(const Contender& contender) {
  auto host = std::make_shared<RunningHost>(contender);
  host->start();
  host->install("small", jar_named("small"));
  return host;
}

}  // namespace

bool measure_start(const Plan& plan) {
  const Comparison table{.rows{{"time, ms", {{0.25}}}, {"resident then, MB", {{0.4}}}}, .tunings{Tuning::QuickStart}};
  return compare_in_turns(plan, table, {1, 21}, [](const Contender& contender) -> Round {
    return [contender] {
      RunningHost host(contender);
      host.place("small", jar_named("small"));
      const double time = milliseconds_of([&] {
        host.start();
        host.load("small");
        host.execute("small");
      });
      return Figures{time, host.resident_megabytes()};
    };
  });
}

bool measure_cycles(const Plan& plan) {
  const Comparison table{.rows{{"one-class plugin, ms", {{0.1}}},
                               {"plugin with Gson, ms", {{0.5}}},
                               {"the same beside 4 million live map entries, ms", {{0.1}}},
                               {"from an unload until the loader is collected, ms"},
                               {"the same beside the map, ms"}},
                         .tunings{Tuning::QuickCollection}};
  return compare_in_turns(plan, table, {0, 3}, [&](const Contender& contender) -> Round {
    return [&plan, contender] {
      RunningHost host(contender);
      host.start();
      const Cycles small = run_cycles(plan, host, jar_named("small"), 2000);
      const Cycles gson = run_cycles(plan, host, jar_named("gson-shaded"), 2000);
      add_ballast(host, "numbers");
      const Cycles crowded = run_cycles(plan, host, jar_named("gson-shaded"), 2000);
      return Figures{small.mean_ms, gson.mean_ms, crowded.mean_ms, small.collected_ms, crowded.collected_ms};
    };
  });
}

bool measure_calls(const Plan& plan) {
  const std::vector<Ratio> cpu{{0.5, Kind::PooledPeer}, {1, Kind::LoopPeer}};
  Comparison table{.rows{{"`/execute`: server CPU per call, µs", cpu},
                         {"`/execute`: time per 1,000 calls, ms"},
                         {"1 KB to `/p/` and back: server CPU per call, µs", cpu},
                         {"1 KB to `/p/` and back: time per 1,000 calls, ms"},
                         {"resident afterwards, MB", {{0.4}}}},
                   .tunings{Tuning::Throughput}};
  table.hosts.insert(table.hosts.end(), {"epoll-pool", "epoll-loop"});
  return compare_in_turns(plan, table, {7, 7}, [](const Contender& contender) -> Round {
    return [host = start_with_small_plugin(contender)] {
      const Served empty = serve_traffic(*host, {"/execute?pluginName=small"}, 1);
      const Served echo = serve_traffic(*host, {"/p/small/", 32, 1024}, 1);
      return Figures{empty.cpu_us, empty.wall_us, echo.cpu_us, echo.wall_us, host->resident_megabytes()};
    };
  });
}

bool measure_swap_latency(const Plan& plan) {
  const Comparison table{.rows{{"p99 of `/execute` on 4 connections, ms", {{0.25}}}},
                         .tunings{Tuning::QuickCollection, Tuning::ShortPauses}};
  const std::string gson = jar_named("gson-shaded");
  return compare_in_turns(plan, table, {2, 5}, [&](const Contender& contender) -> Round {
    const std::shared_ptr<RunningHost> host = start_with_small_plugin(contender);
    host->install("other", gson);
    return [host, &gson] {
      const auto swap = [&] {
        const auto next = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
        host->unload("other");
        host->install("other", gson);
        std::this_thread::sleep_until(next);
      };
      return Figures{serve_traffic(*host, {"/execute?pluginName=small", 4}, 2, swap).p99_ms};
    };
  });
}

}  // namespace jarhost::bench
