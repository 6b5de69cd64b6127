// Programs made at random must print the same on HotSpot, in our interpreter, and under each mode of our compiler.
// JARHOST_FIRST_SEED moves on to other programs; a failure names the file, which is kept in the build folder.
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>

#include "tests/java/runner/java_commands.hpp"
#include "tests/java/runner/program_generator.hpp"

namespace jarhost::e2e {
namespace {

class GeneratedProgram : public testing::TestWithParam<unsigned> {};

TEST_P(GeneratedProgram, PrintsWhatHotSpotPrints) {
  const char* first_seed = std::getenv("JARHOST_FIRST_SEED");
  const unsigned seed = GetParam() + (first_seed == nullptr ? 1 : std::stoul(first_seed));
  const std::string name = "Generated" + std::to_string(seed);
  const std::string source = JARHOST_JAVA_TESTS "/" + name + ".java";
  std::ofstream{source} << generate_program(name, seed);
  const Outcome compiled = run({{in_jdk("bin/javac"), "-J-XX:TieredStopAtLevel=1", "-nowarn", source}});
  ASSERT_EQ(compiled.code, 0) << compiled.err;

  const Arguments program{"-cp", JARHOST_JAVA_TESTS, name, "800"};
  const Outcome expected = run({Arguments{in_jdk("bin/java"), "-XX:TieredStopAtLevel=1"} + program});
  ASSERT_EQ(expected.code, 0) << expected.err;
  for (const char* mode : {"-Xint", "-Xjarhost:jit-eager", "-Xjarhost:jit-stress=300",
                           "-Xjarhost:jit-wait,jit-quick-calls=20,jit-full-calls=150,gc-stress=300"}) {
    const Outcome actual = run(our_java(Arguments{mode} + program));
    EXPECT_EQ(actual.code, 0) << source << " " << mode << "\n" << actual.err;
    EXPECT_EQ(actual.out, expected.out) << source << " " << mode;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, GeneratedProgram, testing::Range(0U, 8U));

}  // namespace
}  // namespace jarhost::e2e
