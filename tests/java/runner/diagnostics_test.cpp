// What has no counterpart to compare with: our JVM's logs, dumps, reports and footprint.
#include <gmock/gmock.h>

#include <csignal>
#include <sstream>

#include "tests/java/runner/java_commands.hpp"

namespace jarhost::e2e {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Command probe(const Arguments& options, const std::string& action) {
  return our_java(options + java_case("probes.Probe") + Arguments{action});
}

TEST(VmDiagnostics, VerboseClassShowsLazyLoadingAndUnloading) {
  const Outcome outcome = run(probe({"-verbose:class"}, "unload"));
  EXPECT_THAT(outcome.out, ContainsRegex(R"(s\]\[info\]\[class,load *\] probes\.Probe source: file:)"));
  EXPECT_THAT(outcome.out, ContainsRegex(R"(\[class,unload\] unloading class probes\.Probe\$Guest)"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("Probe$Unused")));
}

TEST(VmDiagnostics, VerboseGcShowsEachCollection) {
  EXPECT_THAT(run(probe({"-verbose:gc"}, "unload")).out, HasSubstr("Pause Full (System.gc())"));
}

TEST(VmDiagnostics, TracesTheMethodsThatAreNamed) {
  const Outcome outcome = run(probe({"-Xjarhost:trace-methods=Probe.traced"}, "trace"));
  EXPECT_THAT(outcome.out + outcome.err, HasSubstr("traced"));
  EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr("main")));
}

TEST(VmDiagnostics, SigquitDumpsThreadsAndGoesOn) {
  Process process{probe({}, "sleep")};
  ASSERT_TRUE(eventually([&] { return process.out().starts_with("ready"); }));
  process.signal(SIGQUIT);
  EXPECT_TRUE(eventually([&] { return process.out().find("probes.Probe.sleepForEver(") != std::string::npos; }));
  EXPECT_TRUE(process.running());
}

TEST(VmDiagnostics, ACrashReportsTheJavaStack) {
  const Outcome outcome = run(probe({}, "crash"));
  EXPECT_GT(outcome.code, 128);
  EXPECT_THAT(outcome.err, HasSubstr("probes.Probe.crash("));
}

TEST(VmDiagnostics, AnOptionThatChoosesACollectorGetsANotice) {
  const Outcome outcome = run(probe({"-XX:+UseG1GC", "-XX:MaxInlineLevel=3"}, "nothing"));
  EXPECT_EQ(outcome.code, 0);
  EXPECT_THAT(outcome.err, HasSubstr("UseG1GC"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("MaxInlineLevel")));
}

TEST(VmDiagnostics, OptionsThatCannotBeMetAreRefusedByName) {
  for (const auto& [option, cause] :
       {std::pair{"-Xmx40g", "the most is -Xmx3"}, std::pair{"-Xms40g", "the most is -Xmx3"},
        std::pair{"-Xmx512", "the least is 2048k"}, std::pair{"-Xss128k", "the least is 160k"},
        std::pair{"-XX:ThreadStackSize=1g", "the most is 1024m"},
        std::pair{"-XX:MaxRAMPercentage=101", "from 0 to 100"},
        std::pair{"-XX:VMOptionsFile=options", "no file of options"}}) {
    const Outcome outcome = run(probe({option}, "nothing"));
    EXPECT_EQ(outcome.code, 1) << option;
    EXPECT_THAT(outcome.err, HasSubstr(cause)) << option;
  }
}

TEST(VmDiagnostics, TheLeastStackIsEnoughToStart) { EXPECT_EQ(run(probe({"-Xss160k"}, "nothing")).code, 0); }

TEST(VmDiagnostics, OptionsForContainersTakeEffect) {
  EXPECT_EQ(run(probe({"-XX:MaxRAM=400m", "-XX:MaxRAMPercentage=75.0"}, "heap")).out, "300");
  const Outcome full =
      run(probe({"-Xmx16m", "-XX:+ExitOnOutOfMemoryError", "-XX:+HeapDumpOnOutOfMemoryError"}, "fill"));
  EXPECT_EQ(full.code, 3);
  EXPECT_THAT(full.err, HasSubstr("HeapDumpOnOutOfMemoryError is ignored"));
}

TEST(VmDiagnostics, AThreadThatBlocksInACriticalRegionStopsNoOther) {
  const Outcome outcome = run(probe({"-Xmx64m", "-Xjarhost:verify-heap"}, "critical"));
  EXPECT_EQ(outcome.out, "holdArray\nallocated\n7\n") << outcome.err;
}

TEST(VmDiagnostics, CompiledCodeGoesWithItsLoader) {
  const Outcome outcome = run(probe({"-Xjarhost:jit-eager"}, "compile"));
  long before = 0;
  long alive = 0;
  long after = 0;
  ASSERT_TRUE(std::istringstream{outcome.out} >> before >> alive >> after) << outcome.err;
  EXPECT_GT(alive - after, 500 * 100) << outcome.out;
  EXPECT_GT(alive - after, (alive - before) / 2) << outcome.out;
}

TEST(VmDiagnostics, TheStackNeverOverflowsInsideALock) {
  for (const char* mode : {"-Xint", "-Xjarhost:jit-eager"})
    EXPECT_EQ(run(probe({mode}, "overflow")).out, "0 false\n") << mode;
}

TEST(VmDiagnostics, NoPageIsWritableAndExecutable) {
  const Outcome outcome = run(probe({"-Xjarhost:jit-eager"}, "maps"));
  EXPECT_THAT(outcome.out, HasSubstr(" r-xs ")) << "the code cache";
  EXPECT_THAT(outcome.out, Not(HasSubstr(" rwx")));
}

TEST(VmDiagnostics, TenThousandLoadersLeaveMemoryFlat) {
  const Outcome outcome = run(probe({"-Xmx64m"}, "cycles"));
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  std::istringstream lines{outcome.out};
  std::vector<std::pair<long, long>> rounds;
  for (long method_area = 0, resident = 0; lines >> method_area >> resident;)
    rounds.emplace_back(method_area, resident);
  ASSERT_EQ(rounds.size(), 12U);
  EXPECT_LT(rounds.back().first - rounds[1].first, 500'000) << outcome.out;
  EXPECT_LT(rounds.back().second - rounds[1].second, 20'000'000) << outcome.out;
}

}  // namespace
}  // namespace jarhost::e2e
