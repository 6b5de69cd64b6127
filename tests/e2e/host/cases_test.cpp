// One test for each file under fixtures/host/java/cases. Comments at the top of a file may say:
//   // libraries: h2.jar                      Debian's jars to pack under lib/
//   // expect: 504 timeout                    the status of /execute and a part of its body, if not 200
//   // expect on a stock JVM: 200 success     the same, where that differs
//   // on a stock JVM: pinned                 the unload's outcome there, if not freed
#include <algorithm>
#include <sstream>

#include "tests/e2e/host/host_test.hpp"

namespace jarhost::e2e {
namespace {

struct Case {
  std::string name;
  std::string source;

  [[nodiscard]] std::string says(const std::string& key, const std::string& otherwise = "") const {
    const std::string lead = "// " + key + ": ";
    const std::size_t at = source.find(lead);
    return at == std::string::npos ? otherwise
                                   : source.substr(at + lead.size(), source.find('\n', at) - at - lead.size());
  }
  [[nodiscard]] std::string reply() const {
    const std::string usual = says("expect", "200 execute successfully");
    return on_builtin_jvm() ? usual : says("expect on a stock JVM", usual);
  }
  [[nodiscard]] std::string outcome() const { return on_builtin_jvm() ? "freed" : says("on a stock JVM", "freed"); }

  [[nodiscard]] Jar jar() const {
    Jar jar = Jar::boot("fixtures.Marker").add_provider("cases." + name);
    std::istringstream libraries(says("libraries"));
    for (std::string library; libraries >> library;) jar.add("lib/" + library, read_file(JAVA_LIBRARIES "/" + library));
    return jar;
  }

  friend std::ostream& operator<<(std::ostream& out, const Case& one) { return out << one.name; }
};

std::vector<Case> cases_in(const std::string& folder) {
  std::vector<Case> cases;
  for (const auto& file : std::filesystem::directory_iterator(CASES_FOLDER "/" + folder)) {
    cases.push_back({file.path().stem(), read_file(file.path())});
  }
  std::ranges::sort(cases, {}, &Case::name);
  return cases;
}

class BesideANeighbour : public HostTest {
 protected:
  void start_with_neighbour(const Arguments& arguments) {
    start(arguments);
    deploy("neighbour", Jar().add_provider("fixtures.Neighbour", kHandlerServices));
  }

  void expect_neighbour_works(const std::string& when) {
    EXPECT_THAT(server.get("/p/neighbour/?say=" + when), Answers(200, "sum 5000"));
    EXPECT_THAT(log_of("neighbour"), AllOf(HasSubstr("printed " + when), HasSubstr("logged " + when)));
  }
};

class Cases : public BesideANeighbour, public testing::WithParamInterface<Case> {
 protected:
  void run_case(bool neighbour_goes_first) {
    const Case& one = GetParam();
    const int status = std::stoi(one.reply());
    if (neighbour_goes_first) expect_neighbour_works("before");
    ASSERT_THAT(load("case", one.jar().bytes(false)), Answers(200));
    if (status == 504) {
      ASSERT_THAT(configure("case", {{"limits", {{"timeoutMs", 1500}}}}), Answers(200));
    }
    EXPECT_THAT(execute("case"), Answers(status, one.reply().substr(4)));
    // On a stock JVM the heap stays full until the plugin that filled it has been dropped and collected.
    EXPECT_TRUE(eventually([this] { return plugin("case")["state"] == "running"; }));
    expect_neighbour_works("during");

    const Json report = unload_report("case", one.outcome() == "freed" && !on_builtin_jvm());
    EXPECT_EQ(report["outcome"], one.outcome()) << report.dump(2);
    if (report["outcome"] == "freed") {
      EXPECT_TRUE(eventually([this] { return server.get("/p/neighbour/witness").body == "clear"; }));
    } else {
      EXPECT_EQ(server.get("/p/neighbour/witness").body, "held");
    }
    expect_neighbour_works("after");
    EXPECT_LT(server.output().size(), 64U << 20);
  }
};

TEST_P(Cases, LeavesNothingBehindAndTheNeighbourWorking) {
  start_with_neighbour({"--ephemeral", "-J-Xmx256m"});
  run_case(false);  // So that the case is the first to use the JDK's shared threads and defaults.
  if (GetParam().outcome() == "freed" && GetParam().says("libraries").empty()) run_case(true);
}

const auto kCaseName = [](const testing::TestParamInfo<Case>& one) { return one.param.name; };
INSTANTIATE_TEST_SUITE_P(Clean, Cases, testing::ValuesIn(cases_in("clean")), kCaseName);
INSTANTIATE_TEST_SUITE_P(Leak, Cases, testing::ValuesIn(cases_in("leak")), kCaseName);
INSTANTIATE_TEST_SUITE_P(Runaway, Cases, testing::ValuesIn(cases_in("runaway")), kCaseName);

TEST_F(BesideANeighbour, TwoThousandLeakingCyclesFailNoCallAndKeepMemoryFlat) {
  // HotSpot sizes its heap and compiles for long after any warm-up, which would drown what is measured here.
  start_with_neighbour(on_builtin_jvm() ? Arguments{"--ephemeral"}
                                        : Arguments{"--ephemeral", "-J-Xms48m", "-J-Xmx48m", "-J-XX:+AlwaysPreTouch",
                                                    "-J-XX:TieredStopAtLevel=1"});
  // Real libraries would make this a test of many minutes. So would the cases that only revocation frees, some of which
  // sit out a grace period, if they came as often as the rest.
  constexpr int kRoundsPerRevocationCase = 5;
  std::vector<std::string> names;
  for (int round = 0; round < kRoundsPerRevocationCase; ++round) {
    for (const Case& one : cases_in("leak")) {
      if (!one.says("libraries").empty() || one.outcome() != "freed") continue;
      if (round == 0) put(one.name + ".jar", one.jar().bytes());
      if (round == 0 || one.says("on a stock JVM").empty()) names.push_back(one.name);
    }
  }
  Traffic traffic(
      server.port(), "/p/neighbour/", [](const Reply& reply) { return reply.body == "sum 5000"; }, 1);
  const auto resident_after = [&](std::size_t cycles) {
    for (std::size_t i = 0; i < cycles && !HasFailure(); ++i) {
      const std::string& name = names[i % names.size()];
      EXPECT_THAT(load(name), Answers(200));
      EXPECT_THAT(execute(name), Answers(200));
      EXPECT_THAT(unload(name), Answers(200));
    }
    EXPECT_THAT(server.get("/p/neighbour/witness"), Answers(200));
    return resident_kib();
  };
  const std::size_t warm = resident_after(500);
  const std::size_t grown = resident_after(2000);
  RecordProperty("resident_kib", std::to_string(warm) + " to " + std::to_string(grown));
  EXPECT_LT(grown, warm + 20'000);
  EXPECT_EQ(traffic.finish(), "");
  EXPECT_TRUE(eventually([this] { return count_of("(unload) is ", server.output()) >= 2500; }));
  std::vector<std::string> pinned;
  std::istringstream log(server.output());
  for (std::string line; std::getline(log, line);) {
    if (line.find("is still pinned") != std::string::npos) pinned.push_back(line);
  }
  EXPECT_THAT(pinned, testing::IsEmpty());
}

}  // namespace
}  // namespace jarhost::e2e
