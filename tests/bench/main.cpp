#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <string_view>

#include "tests/bench/sections.hpp"

namespace jarhost::bench {
namespace {

struct Section {
  std::string_view name;
  bool (*measure)(const Plan&);
  std::string_view title;
};

constexpr std::array kSections{
    Section{"start", measure_start, "From process start to the first /execute"},
    Section{"cycle", measure_cycles, "Load, execute and unload over HTTP, a different jar each time; means"},
    Section{"calls", measure_calls, "Calls from wrk on 32 connections"},
    Section{"swap", measure_swap_latency, "One plugin's latency while another is replaced ten times a second"},
    Section{"hello", measure_hello, "`jarhost java Hello` beside `java Hello`"},
    Section{"interpreter", measure_interpreter, "`jarhost java -Xint` beside `java -Xint` on tests/workloads"},
    Section{"jit", measure_jit, "`jarhost java` beside `java` on tests/workloads"},
};

int print_usage() {
  fmt::print("usage: ./dev bench [--quick] [--only=NAME]... [SECTION...]\n\n");
  for (const Section& section : kSections) fmt::print("  {:13} {}\n", section.name, section.title);
  fmt::print(
      "\n  --quick       Only see that everything runs; the figures mean nothing\n"
      "  --only=NAME   A workload, or a host: builtin, system, durable, netty-pool, netty-loop, tomcat\n");
  return 2;
}

int run_sections(const std::vector<std::string_view>& arguments) {
  Plan plan;
  std::vector<Section> chosen;
  for (const std::string_view argument : arguments) {
    if (argument == "--quick") {
      plan.quick = true;
    } else if (argument.starts_with("--only=")) {
      plan.only.emplace_back(argument.substr(argument.find('=') + 1));
    } else if (const auto* section = std::ranges::find(kSections, argument, &Section::name);
               section != kSections.end()) {
      chosen.push_back(*section);
    } else {
      return print_usage();
    }
  }
  if (chosen.empty()) chosen.assign(kSections.begin(), kSections.end());

  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  bool complete = true;
  for (const Section& section : chosen) {
    fmt::print("\n## {}\n\n", section.title);
    complete &= section.measure(plan);
  }
  return complete ? 0 : 1;
}

}  // namespace
}  // namespace jarhost::bench

int main(int argc, char** argv) { return jarhost::bench::run_sections({argv + 1, argv + argc}); }
