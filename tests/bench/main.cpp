#include <fmt/core.h>
#include <sys/resource.h>

#include <array>
#include <cstdio>
#include <iterator>
#include <string_view>

#include "tests/bench/sections.hpp"

namespace jarhost::bench {
namespace {

// One table. A name chooses all that have it.
struct Section {
  std::string_view name;
  bool (*measure)(const Plan&);
  std::string_view title;
};

constexpr std::array kSections{
    Section{"start", measure_start, "From process start to the first /execute"},
    Section{"cycle", measure_cycles, "Load, execute and unload over HTTP"},
    Section{"calls", measure_calls, "Calls from wrk on 32 connections"},
    Section{"swap", measure_swap_latency, "One plugin's latency while another is replaced ten times a second"},
    Section{"interfaces", measure_api, "The management API"},
    Section{"interfaces", measure_command_line, "The command line's client commands"},
    Section{"scaling", measure_many_plugins, "10 and 1,000 plugins"},
    Section{"scaling", measure_large_jars, "Jars of 1 MB and 100 MB"},
    Section{"scaling", measure_heavy_traffic, "Large bodies and many connections"},
    Section{"scaling", measure_large_heap, "100 MB and 4 GB of live heap"},
    Section{"hello", measure_hello, "`jarhost java Hello` beside `java Hello`"},
    Section{"interpreter", measure_interpreter, "`jarhost java -Xint` beside `java -Xint` on tests/workloads"},
    Section{"jit", measure_jit, "`jarhost java` beside `java` on tests/workloads"},
};

int print_usage() {
  fmt::print("usage: ./dev bench [--quick] [--only=NAME]... [--peer=OPTION]... [SECTION...]\n\n");
  for (const Section& section : kSections) fmt::print("  {:14} {}\n", section.name, section.title);
  fmt::print(
      "\n  --quick        Only see that everything runs; the figures mean nothing\n"
      "  --only=NAME    A workload, or a host as the tables name it\n"
      "  --peer=OPTION  A JVM option for the peers, in place of those that each section gives them\n");
  return 2;
}

// For wrk's thousands of connections.
void allow_all_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

int run_sections(const std::vector<std::string_view>& arguments) {
  Plan plan;
  std::vector<Section> chosen;
  for (const std::string_view argument : arguments) {
    if (argument == "--quick") {
      plan.quick = true;
    } else if (argument.starts_with("--only=")) {
      plan.only.emplace_back(argument.substr(argument.find('=') + 1));
    } else if (argument.starts_with("--peer=")) {
      plan.peer_options.emplace_back(argument.substr(argument.find('=') + 1));
    } else if (std::ranges::count(kSections, argument, &Section::name) != 0) {
      std::ranges::copy_if(kSections, std::back_inserter(chosen),
                           [&](const Section& section) { return section.name == argument; });
    } else {
      return print_usage();
    }
  }
  if (chosen.empty()) chosen.assign(kSections.begin(), kSections.end());

  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  allow_all_descriptors();
  bool complete = true;
  for (const Section& section : chosen) {
    fmt::print("\n### {} (`{}`)\n\n", section.title, section.name);
    complete &= section.measure(plan);
  }
  return complete ? 0 : 1;
}

}  // namespace
}  // namespace jarhost::bench

int main(int argc, char** argv) { return jarhost::bench::run_sections({argv + 1, argv + argc}); }
