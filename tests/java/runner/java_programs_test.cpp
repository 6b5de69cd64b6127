// Runs each Java program on HotSpot and, in each mode, on our JVM: both must print the same and exit alike.
//
// A case is a file under cases/, or a workload. Its first lines may say:
//   // options: -Xmx32m     for both JVMs
//   // arguments: one two
//   // exit: 3              the status that it must end with, if not 0
//   // stress: no           it allocates too much to collect every few allocations
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>
#include <sstream>

#include "tests/java/runner/java_commands.hpp"

namespace jarhost::e2e {
namespace {

namespace fs = std::filesystem;

struct Mode {
  std::string name;
  Arguments options;
};

struct Program {
  std::string name;
  Arguments command;  // All that follows a mode's options.
  int exit_code;
  std::vector<Mode> modes;
};

void PrintTo(const Program& program, std::ostream* out) { *out << program.name; }

const Mode kInterpreter{"interpreter", {"-Xint"}};
const Mode kDefault{"default", {}};
const Mode kEagerJit{"eager JIT", {"-Xjarhost:jit-eager"}};
const Mode kDeoptimizing{"deoptimising at random", {"-Xjarhost:jit-stress=300"}};
// Unlike the eager one, this compiles in the background, and so races with the program.
const Mode kHastyJit{"hasty JIT", {"-Xjarhost:jit-quick-calls=5,jit-full-calls=60"}};
const Mode kGcStress{"GC stress", {"-Xjarhost:gc-stress=500", "-Xjarhost:verify-heap"}};

std::set<fs::path> java_files(const fs::path& folder) {
  std::set<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator{folder}) {
    if (entry.path().extension() == ".java") files.insert(entry.path());
  }
  return files;
}

Arguments directive(const fs::path& file, const std::string& name) {
  std::ifstream in{file};
  for (std::string line; std::getline(in, line) && line.starts_with("//");) {
    if (!line.starts_with("// " + name + ":")) continue;
    std::istringstream words{line.substr(line.find(':') + 1)};
    return {std::istream_iterator<std::string>{words}, {}};
  }
  return {};
}

std::vector<Program> cases() {
  std::vector<Program> programs;
  for (const fs::path& file : java_files(JARHOST_TEST_SOURCES "/java/cases")) {
    const std::string name = file.parent_path().filename().string() + "." + file.stem().string();
    const Arguments exit_code = directive(file, "exit");
    programs.push_back({name,
                        directive(file, "options") + java_case(name) + directive(file, "arguments"),
                        exit_code.empty() ? 0 : std::stoi(exit_code[0]),
                        {kInterpreter, kDefault, kEagerJit, kHastyJit, kDeoptimizing}});
    if (directive(file, "stress").empty()) programs.back().modes.push_back(kGcStress);
  }
  return programs;
}

std::vector<Program> workloads() {
  std::vector<Program> programs;
  for (const fs::path& file : java_files(JARHOST_TEST_SOURCES "/workloads")) {
    const std::string name = file.stem();
    if (name == "Run") continue;
    std::string class_path = JARHOST_JAVA_TESTS "/workloads.jar";
    for (const std::string& jar : directive(file, "jars")) class_path += ":/usr/share/java/" + jar;
    programs.push_back(
        {name, {"-Xmx256m", "-cp", class_path, "workloads.Run", name, "1"}, 0, {kInterpreter, kDefault, kEagerJit}});
  }
  return programs;
}

class JavaProgram : public testing::TestWithParam<Program> {};

TEST_P(JavaProgram, PrintsWhatHotSpotPrints) {
  const Program& program = GetParam();
  const Outcome expected =
      run({Arguments{in_jdk("bin/java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"} + program.command});
  ASSERT_EQ(expected.code, program.exit_code) << expected.err;
  ASSERT_NE(expected.out, "");
  for (const Mode& mode : program.modes) {
    const Outcome actual = run(our_java(mode.options + program.command));
    EXPECT_EQ(actual.code, expected.code) << mode.name << "\n" << actual.err;
    EXPECT_EQ(expected.out, actual.out) << "- is HotSpot, + is ours in mode " << mode.name << "\n" << actual.err;
  }
}

INSTANTIATE_TEST_SUITE_P(Cases, JavaProgram, testing::ValuesIn(cases()));
INSTANTIATE_TEST_SUITE_P(Workloads, JavaProgram, testing::ValuesIn(workloads()));

}  // namespace
}  // namespace jarhost::e2e
