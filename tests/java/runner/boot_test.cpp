// The JIT's thread installs and retires code from the moment the boot is over. `--gtest_repeat` makes more starts.
#include <gtest/gtest.h>

#include "tests/java/runner/java_commands.hpp"

namespace jarhost::e2e {
namespace {

TEST(VmStart, SurvivesCompilationAtAnyPace) {
  for (int calls = 1; calls <= 10; ++calls) {
    const std::string pace =
        "-Xjarhost:jit-quick-calls=" + std::to_string(calls) + ",jit-full-calls=" + std::to_string(calls * calls);
    const Outcome outcome = run(our_java(Arguments{pace} + java_case("probes.Probe") + Arguments{"nothing"}));
    ASSERT_EQ(outcome.code, 0) << pace << "\n" << outcome.err;
  }
}

}  // namespace
}  // namespace jarhost::e2e
