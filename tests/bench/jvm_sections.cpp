// The built-in JVM beside the stock one. Each cell is ours, the stock JVM's, and their ratio; less is better.
#include <fmt/core.h>
#include <malloc.h>

#include <array>
#include <cmath>
#include <fstream>
#include <functional>
#include <iterator>
#include <set>
#include <sstream>

#include "tests/bench/sections.hpp"
#include "tests/e2e/harness/process.hpp"

namespace jarhost::bench {
namespace {

enum class Jvm { Builtin, Stock };

struct JavaRun {
  double wall_ms;
  double peak_megabytes;
  std::string out;
  std::vector<double> iteration_ms;
};

// A child's peak starts at its parent's, which earlier sections have raised.
void forget_own_peak_memory() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
}

JavaRun run_java(Jvm jvm, const e2e::Arguments& arguments) {
  e2e::Command command{{e2e::in_jdk("bin/java")}, {{"JAVA_HOME", e2e::in_jdk()}}};
  if (jvm == Jvm::Builtin) command.arguments = {e2e::built("bin/jarhost"), "java"};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  forget_own_peak_memory();
  const Stopwatch stopwatch;
  e2e::Process java(command);
  if (java.wait() != 0) throw std::runtime_error(java.err());
  JavaRun run{stopwatch.milliseconds(), static_cast<double>(java.peak_resident_kib()) * 1024 / 1e6, java.out(), {}};
  std::istringstream lines(java.err());
  for (std::string line; std::getline(lines, line);) {
    // A library may warn in between.
    if (!line.empty() && line.find_first_not_of("0123456789.") == std::string::npos)
      run.iteration_ms.push_back(std::stod(line));
  }
  return run;
}

JavaRun run_workload(Jvm jvm, const std::string& mode, const std::string& name, int size, int iterations) {
  std::string classpath = e2e::built("bench/workloads.jar");
  const std::string source = e2e::read_file(fmt::format("{}/{}.java", JARHOST_WORKLOADS, name));
  std::istringstream head(source.substr(0, source.find('\n')));  // "// jars: a.jar b.jar"
  for (std::string word; head >> word;) {
    if (word.ends_with(".jar")) classpath += fmt::format(":{}/{}", JARHOST_JAVA_LIBRARIES, word);
  }
  return run_java(jvm,
                  {mode, "-cp", classpath, "workloads.Run", name, std::to_string(size), std::to_string(iterations)});
}

std::string side_by_side(double ours, double stock) {
  return fmt::format("{:7.1f} /{:7.1f} = {:5.2f}x", ours, stock, ours / stock);
}

struct Score {
  std::array<double, 3> figures;  // As in kScoreColumns.
  std::string digest;
};
constexpr std::array kScoreColumns{"warm, ms", "first call at n = 1, ms", "peak resident, MB"};

bool compare_jvms(const Plan& plan, const std::function<Score(Jvm, const std::string&)>& score) {
  std::set<std::string> workloads;
  for (const auto& file : std::filesystem::directory_iterator(JARHOST_WORKLOADS)) {
    const std::string name = file.path().stem();
    if (file.path().extension() == ".java" && name != "Run" && plan.includes(name)) workloads.insert(name);
  }
  constexpr const char* kRow = "| {:16} | {:>25} | {:>25} | {:>25} |\n";
  fmt::print(kRow, "ours / stock", kScoreColumns[0], kScoreColumns[1], kScoreColumns[2]);
  fmt::print("|{0:-<18}|{1:->27}|{1:->27}|{1:->27}|\n", "", ":");

  std::array<double, 3> log_sums{};
  std::size_t measured = 0;
  for (const std::string& name : workloads) {
    try {
      const Score ours = score(Jvm::Builtin, name);
      const Score stock = score(Jvm::Stock, name);
      if (ours.digest != stock.digest) throw std::runtime_error("the two JVMs gave different results");
      const auto cell = [&](std::size_t column) {
        log_sums.at(column) += std::log(ours.figures.at(column) / stock.figures.at(column));
        return side_by_side(ours.figures.at(column), stock.figures.at(column));
      };
      fmt::print(kRow, name, cell(0), cell(1), cell(2));
      ++measured;
    } catch (const std::exception& error) {
      fmt::print("| {:16} | failed: {:.300} |\n", name, error.what());
    }
  }
  const auto mean = [&](std::size_t column) {
    return fmt::format("{:.2f}x", std::exp(log_sums.at(column) / measured));
  };
  if (measured != 0) fmt::print(kRow, "geometric mean", mean(0), mean(1), mean(2));
  return measured == workloads.size();
}

}  // namespace

bool measure_hello(const Plan& plan) try {
  const e2e::Arguments hello{"-cp", e2e::built("bench/hello.jar"), "bench.Hello"};
  std::array<std::vector<double>, 2> times;
  std::array<std::vector<double>, 2> sizes;
  for (int run = 0; run < 2 * plan.repeat(31); ++run) {  // In turns, so that both meet the same noise.
    const JavaRun result = run_java(run % 2 == 0 ? Jvm::Builtin : Jvm::Stock, hello);
    times.at(run % 2).push_back(result.wall_ms);
    sizes.at(run % 2).push_back(result.peak_megabytes);
  }
  fmt::print("| ours / stock      | median |\n|---|--:|\n| time, ms          | {} |\n| peak resident, MB | {} |\n",
             side_by_side(median(times[0]), median(times[1])), side_by_side(median(sizes[0]), median(sizes[1])));
  return true;
} catch (const std::exception& error) {
  fmt::print("failed: {}\n", error.what());
  return false;
}

// An interpreter is warm once the classes are loaded, so the quickest of the later calls at n = 1 counts.
bool measure_interpreter(const Plan& plan) {
  return compare_jvms(plan, [&](Jvm jvm, const std::string& name) {
    const JavaRun run = run_workload(jvm, "-Xint", name, 1, 1 + plan.repeat(2));
    const double warm = *std::min_element(run.iteration_ms.begin() + 1, run.iteration_ms.end());
    return Score{{warm, run.iteration_ms.front(), run.peak_megabytes}, run.out};
  });
}

// Warm is the median of the last 10 of 60 calls at n = 10 (HotSpot is still compiling after 20), and the memory is that
// run's.
bool measure_jit(const Plan& plan) {
  return compare_jvms(plan, [&](Jvm jvm, const std::string& name) {
    std::vector<double> first_calls(plan.repeat(3));
    for (double& first : first_calls) first = run_workload(jvm, "-Xmixed", name, 1, 1).iteration_ms.at(0);
    const JavaRun run = run_workload(jvm, "-Xmixed", name, plan.repeat(10), plan.repeat(60));
    const double warm = median({run.iteration_ms.end() - plan.repeat(10), run.iteration_ms.end()});
    return Score{{warm, median(first_calls), run.peak_megabytes}, run.out};
  });
}

}  // namespace jarhost::bench
