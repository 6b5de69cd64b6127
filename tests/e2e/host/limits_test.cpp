// Where the two kinds of JVM differ: what only the built-in one enforces, and what a stock one does instead.
#include <future>

#include "tests/e2e/host/host_test.hpp"

namespace jarhost::e2e {
namespace {

class BuiltinOnly : public HostTest {
 protected:
  void SetUp() override {
    if (!on_builtin_jvm()) GTEST_SKIP() << "a stock JVM cannot do this";
  }

  bool comes_back(const std::string& name, int restarts) {
    return eventually([&] {
      const Json info = plugin(name);
      return info["restarts"] == restarts && info["state"] == "running";
    });
  }
};

class StockOnly : public HostTest {
 protected:
  void SetUp() override {
    if (on_builtin_jvm()) GTEST_SKIP() << "the built-in JVM does better";
  }
};

TEST_F(BuiltinOnly, AForcedStopFailsThePluginsOtherCallsAndRestartsIt) {
  start();
  deploy("probe", Jar::probe());
  ASSERT_THAT(configure("probe", {{"limits", {{"timeoutMs", 4000}}}}), Answers(200));
  auto spinning = std::async(std::launch::async, [this] { return call("probe", "spin"); });
  ASSERT_TRUE(eventually([this] { return plugin("probe")["calls"]["inFlight"] == 1; }));
  std::this_thread::sleep_for(std::chrono::seconds(2));  // So that this call's own deadline comes well after the stop.
  const Reply other = call("probe", "await", "never");
  EXPECT_THAT(spinning.get(), Answers(504));
  EXPECT_THAT(other, Answers(503, "restarting"));
  EXPECT_TRUE(comes_back("probe", 1));
  EXPECT_EQ(ask("probe", "version"), "v1");
  EXPECT_EQ(count_of("stopping v1", server.output()), 1);  // For the change of limits; not after the forced stop.
}

TEST_F(BuiltinOnly, ThePluginThatHoldsTooMuchIsTheOneThatFails) {
  start({"--ephemeral", "-J-Xmx128m", "--plugin-memory", "1g"});
  deploy("small", Jar::probe());
  deploy("greedy", Jar::probe());
  ASSERT_THAT(call("small", "keep", "5000000"), Answers(200));
  const std::string ballast(200'000, 'x');
  Reply last;
  do {
    ASSERT_THAT(server.request("POST", "/p/small/bytes", ballast), Answers(200));
    last = call("greedy", "keep", "1000000");
  } while (last.status == 200);
  EXPECT_THAT(last.body, HasSubstr("memory"));
  EXPECT_TRUE(comes_back("greedy", 1));
  EXPECT_EQ(plugin("small")["restarts"], 0);
}

TEST_F(BuiltinOnly, APluginsInterruptsReachItsOwnCallsAndNoOthers) {
  start();
  const std::string go = server.root() / "go";
  const auto await_in = [&](const std::string& name) {
    deploy(name, Jar::probe());
    return std::async(std::launch::async, [this, name, go] { return call(name, "await", go); });
  };
  auto own = await_in("rude");
  auto other = await_in("neighbour");
  EXPECT_TRUE(eventually([this] { return count_of("awaiting", server.output()) == 2; }));
  EXPECT_THAT(call("rude", "interrupt-all"), Answers(200));
  EXPECT_THAT(own.get(), Answers(500, "InterruptedException"));
  put("go", "");
  EXPECT_THAT(other.get(), Answers(200));
}

TEST_F(BuiltinOnly, BesideALargeHeapOnlyALargePluginsUnloadIsWorthACollection) {
  start({"--ephemeral", "-J-verbose:gc", "-J-Xmx1g", "--plugin-memory", "1g"});
  for (const char* name : {"small", "large"}) deploy(name, Jar::probe());
  ASSERT_THAT(call("large", "keep", "150000000"), Answers(200));
  const auto collections = [this] { return count_of("Pause Full (JvmtiEnv", server.output()); };
  ASSERT_THAT(unload("small"), Answers(200));
  std::this_thread::sleep_for(std::chrono::seconds(3));  // Longer than the host waits for unloads to pause.
  EXPECT_EQ(collections(), 0);
  ASSERT_THAT(unload("large"), Answers(200));
  EXPECT_TRUE(eventually([&] { return collections() == 1 && resident_kib() < 100'000; }));
}

TEST_F(BuiltinOnly, AnOverflowedStackIsGivenBack) {
  start({"--ephemeral", "-J-Xss32m"});
  deploy("deep", Jar::boot("cases.UnboundedRecursion"));
  const std::size_t before = resident_kib();
  ASSERT_THAT(execute("deep"), Answers(500, "StackOverflowError"));
  EXPECT_GT(status_kib("VmHWM:"), before + 6000);
  EXPECT_LT(resident_kib(), before + 6000);
}

TEST_F(BuiltinOnly, ItIsTheDefault) {
  start({"--ephemeral"}, {{"JARHOST_JVM", ""}});
  EXPECT_THAT(server.output(), AllOf(HasSubstr("builtin: "), Not(HasSubstr("not enforced"))));
}

TEST_F(BuiltinOnly, AccountsShowWhatAPluginUses) {
  start();
  deploy("probe", Jar::probe().add_provider("cases.SleepingThread"));
  deploy("neighbour", Jar().add_provider("fixtures.Marker").add_provider("fixtures.Neighbour", kHandlerServices));
  ASSERT_THAT(execute("probe"), Answers(200));
  ASSERT_THAT(call("probe", "keep", "8000000"), Answers(200));
  ASSERT_THAT(execute("neighbour"), Answers(200));
  ASSERT_THAT(server.get("/p/neighbour/witness"), Answers(200));  // Which collects.
  const Json probe = plugin("probe");
  EXPECT_EQ(probe["threads"], 1);
  EXPECT_GT(probe["cpuSeconds"], 0);
  EXPECT_GE(probe["memory"]["allocatedBytes"], 8'000'000);
  EXPECT_GE(probe["memory"]["liveBytes"], 8'000'000);
  EXPECT_GT(probe["memory"]["metadataBytes"], 0);
  EXPECT_LT(plugin("neighbour")["memory"]["liveBytes"], 1'000'000);
}

TEST_F(BuiltinOnly, WhatAPluginsThreadsUsedIsStillCountedAfterASwap) {
  start();
  deploy("probe", Jar::probe());
  ASSERT_THAT(call("probe", "log", "by a thread too"), Answers(200));
  const Json before = plugin("probe");
  deploy("probe", Jar::probe("v2"));
  const Json after = plugin("probe");
  EXPECT_GE(after["cpuSeconds"], before["cpuSeconds"]);
  EXPECT_GE(after["memory"]["allocatedBytes"], before["memory"]["allocatedBytes"]);
}

TEST_F(BuiltinOnly, FilesAreClosedWhenUnloadAnswers) {
  start();
  deploy("probe", Jar::probe());
  ASSERT_THAT(call("probe", "open", put("left-open", "")), Answers(200));
  const auto is_open = [this] {
    for (const auto& fd :
         std::filesystem::directory_iterator("/proc/" + std::to_string(server.process().pid()) + "/fd")) {
      std::error_code gone;
      if (std::filesystem::read_symlink(fd, gone).filename() == "left-open") return true;
    }
    return false;
  };
  ASSERT_TRUE(is_open());
  ASSERT_THAT(unload("probe"), Answers(200));
  EXPECT_FALSE(is_open());
}

TEST_F(BuiltinOnly, OnlyHusksOutliveACollection) {
  start();
  deploy("clean", Jar::boot("cases.LambdasAndStreams"));
  deploy("held", Jar::boot("cases.HeldByHostClassPath"));
  for (const char* name : {"clean", "held"}) {
    ASSERT_THAT(execute(name), Answers(200));
    ASSERT_THAT(unload(name), Answers(200));
  }
  Json reports;
  ASSERT_TRUE(eventually([&] {
    return (reports = server.get("/api/v1/unloads").json()).at(0).dump().find("husks") != std::string::npos;
  }));
  EXPECT_THAT(reports.at(1).dump(), Not(HasSubstr("husks")));
}

TEST_F(BuiltinOnly, WithoutRevocationTheCollectorFreesACleanPlugin) {
  start({"--ephemeral", "-J-Xjarhost:no-revocation"});
  deploy("clean", Jar::boot("cases.ReflectionAndProxy").add_provider("cases.LambdasAndStreams"));
  deploy("held", Jar::boot("cases.HeldByHostClassPath"));
  for (const char* name : {"clean", "held"}) ASSERT_THAT(execute(name), Answers(200));
  EXPECT_EQ(unload_report("clean")["outcome"], "freed");
  EXPECT_EQ(unload_report("held")["outcome"], "pinned");
}

TEST_F(StockOnly, TheStartSaysWhatIsNotEnforced) {
  start();
  EXPECT_THAT(server.output(), HasSubstr("--plugin-memory and --plugin-threads are not enforced"));
}

TEST_F(StockOnly, APluginCannotTakeHostThreadsWithoutEnd) {
  start();
  deploy("stuck", Jar::boot("cases.Deadlock"));
  ASSERT_THAT(configure("stuck", {{"limits", {{"timeoutMs", 100}}}}), Answers(200));
  for (int i = 0; i < 8; ++i) ASSERT_THAT(execute("stuck"), Answers(504));
  EXPECT_THAT(execute("stuck"), Answers(503, "8 calls stuck"));
  deploy("stuck", Jar::boot());
  ASSERT_THAT(configure("stuck", {{"limits", {{"timeoutMs", nullptr}}}}), Answers(200));
  EXPECT_THAT(execute("stuck"), Answers(200));
  EXPECT_EQ(server.stop(), 0);
}

}  // namespace
}  // namespace jarhost::e2e
