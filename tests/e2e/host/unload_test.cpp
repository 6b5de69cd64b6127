// Unloading: what comes back, what is put back, and what the report says.
#include "tests/e2e/host/host_test.hpp"

namespace jarhost::e2e {
namespace {

class Unloads : public HostTest {
 protected:
  std::string printed_by(const std::string& name, const std::string& text) {
    call(name, "print", text + "!");
    const std::string log = log_of(name);
    return log.substr(log.rfind(text + "!") + text.size() + 1);
  }
};

TEST_F(Unloads, AnIdleHostConfirmsAndTheNextLoadHasFreshStatics) {
  start();
  ASSERT_THAT(load("counting", Jar::boot().bytes()), Answers(200));
  execute("counting");
  execute("counting");
  ASSERT_THAT(unload("counting"), Answers(200));
  EXPECT_TRUE(server.wait_for_output("[counting] version 1 (unload) is freed"));
  EXPECT_THAT(server.output(), testing::ContainsRegex("freed: [1-9] class(es)? unloaded, .* of method area came back"));
  ASSERT_THAT(load("counting"), Answers(200));
  execute("counting");
  EXPECT_THAT(server.output(), HasSubstr("run 2 中文\n"));
  EXPECT_EQ(count_of("[counting] run 1 ", server.output()), 2);
}

TEST_F(Unloads, AThousandCyclesLeaveClassesAndFilesFlat) {
  start();
  put("clean.jar", Jar::probe().add_provider("cases.Hello").add("lib/a.jar", Jar::library('1').bytes()).bytes());
  Client client(server.port());
  const auto classes_after = [&](int cycles) {
    for (int i = 0; i < cycles && !HasFailure(); ++i) {
      for (const char* target : {"/loadFromRoot?jarName=clean", "/execute?pluginName=clean",
                                 "/p/clean/resources?arg=library/Library.class", "/unload?pluginName=clean"}) {
        EXPECT_THAT(client.get(target), Answers(200));
      }
    }
    load("clean");
    EXPECT_EQ(unload_report("clean")["outcome"], "freed");
    return server.get("/api/v1/vm").json()["classes"]["loaded"].get<std::size_t>();
  };
  classes_after(20);
  const std::size_t classes = classes_after(30);
  const std::size_t files = open_files();
  EXPECT_LE(classes_after(1000), classes + 30);  // A leak would be thousands; the JDK adds a few as it warms up.
  EXPECT_LE(open_files(), files + 5);
  const std::string maps = read_file("/proc/" + std::to_string(server.process().pid()) + "/maps");
  EXPECT_THAT(maps, Not(HasSubstr("jarhost-ephemeral")));
}

TEST_F(Unloads, TheReportSaysWhatWasFreedAndTidied) {
  start();
  deploy("leaky", Jar::boot("cases.JdbcDriver").add_provider("cases.SleepingThread"));
  ASSERT_THAT(execute("leaky"), Answers(200));
  const Json report = unload_report("leaky");
  EXPECT_EQ(report["outcome"], "freed");
  EXPECT_GE(report["classes"], 3);
  EXPECT_GT(report["freedBytes"], 0);
  EXPECT_THAT(report["actions"],
              testing::Contains(Json{{"verb", "stopped"}, {"kind", "thread"}, {"detail", "poller"}}));
  EXPECT_THAT(
      report["actions"],
      testing::Contains(Json{{"verb", "tidied"}, {"kind", "JDBC driver"}, {"detail", "cases.JdbcDriver$DemoDriver"}}));
  EXPECT_EQ(server.get("/api/v1/unloads").json().at(0)["id"], report["id"]);
}

TEST_F(Unloads, ChainsNameWhatStillHeldThePluginOnRequest) {
  start();
  deploy("held", Jar::boot("cases.HeldByHostClassPath"));
  ASSERT_THAT(execute("held"), Answers(200));
  const Json report = unload_report("held", true);
  EXPECT_EQ(report["outcome"], on_builtin_jvm() ? "freed" : "pinned");
  EXPECT_THAT(report["chains"], testing::Contains(Json{"static hostpath.Shared.LISTENERS",
                                                       "java.util.concurrent.CopyOnWriteArrayList.array", "element [0]",
                                                       "an instance of the plugin's cases.HeldByHostClassPath"}));
  if (!on_builtin_jvm()) {
    EXPECT_THAT(log_of("held"), HasSubstr("still pinned"));
    EXPECT_TRUE(server.get("/api/v1/unloads").json().at(0)["chains"].empty());
    EXPECT_EQ(server.get("/api/v1/unloads?chains=true").json().at(0)["chains"], report["chains"]);
  }
}

TEST_F(Unloads, TheHiddenClassesOfMethodHandlesAreNoRoots) {
  start();
  deploy("held", Jar::boot("cases.HotMethodHandle").add_provider("cases.HeldByHostClassPath"));
  ASSERT_THAT(execute("held"), Answers(200));
  const Json chains = unload_report("held", true)["chains"];
  ASSERT_EQ(chains.size(), 1) << chains;
  EXPECT_EQ(chains[0][0], "static hostpath.Shared.LISTENERS");
}

TEST_F(Unloads, StackedWrappersLeaveInEitherOrder) {
  start();
  deploy("printer", Jar::probe());
  for (const std::string order : {"ab", "ba"}) {
    for (const char* name : {"a", "b"}) {
      deploy(name, Jar::probe());
      ASSERT_THAT(call(name, "wrap-out", name), Answers(200));
    }
    EXPECT_EQ(printed_by("printer", "both"), "ab\n");
    EXPECT_EQ(unload_report(order.substr(0, 1))["outcome"], "freed");
    EXPECT_EQ(printed_by("printer", "one"), order.substr(1) + "\n");
    EXPECT_EQ(unload_report(order.substr(1))["outcome"], "freed");
    EXPECT_EQ(printed_by("printer", "none"), "\n");
  }
}

TEST_F(Unloads, DefaultsWithNothingOfThePluginInThemArePutBackToo) {
  start();
  for (const char* name : {"reader", "a", "b"}) deploy(name, Jar::probe());
  const std::string original = ask("reader", "defaults");
  call("a", "set-defaults", "fr");
  call("b", "set-defaults", "tr");
  EXPECT_EQ(ask("reader", "defaults"), "tr Asia/Tokyo OFF");
  unload("b");
  EXPECT_EQ(ask("reader", "defaults"), "fr Asia/Tokyo OFF");
  unload("a");
  EXPECT_EQ(ask("reader", "defaults"), original);
}

TEST_F(Unloads, ARootLoggerThatWasMutedLateSpeaksAgain) {
  start();
  for (const char* name : {"reader", "late"}) deploy(name, Jar::probe());
  for (int i = 0; i < 20; ++i) call("late", "version");
  call("late", "set-defaults", "fr");
  EXPECT_THAT(ask("reader", "defaults"), testing::EndsWith("OFF"));
  unload("late");
  EXPECT_THAT(ask("reader", "defaults"), testing::EndsWith("INFO"));
}

TEST_F(Unloads, AJarWithADoubledSuffixLoadsAndUnloadsByItsListedName) {
  start();
  put("x.jar.jar", Jar::boot().bytes());
  EXPECT_TRUE(server.get("/rootJars").json().contains("x.jar"));
  EXPECT_THAT(load("x.jar"), Answers(200));
  EXPECT_THAT(execute("x.jar"), Answers(200));
  EXPECT_THAT(unload("x.jar"), Answers(200));
}

TEST_F(Unloads, ASharedPoolOutlivesThePluginThatFirstUsedIt) {
  start();
  deploy("first", Jar::probe());
  deploy("second", Jar::probe());
  EXPECT_EQ(ask("first", "pool"), "pooled");
  EXPECT_EQ(unload_report("first")["outcome"], "freed");
  EXPECT_EQ(ask("second", "pool"), "pooled");
}

TEST_F(Unloads, TheHostGetsItsStopSignalBack) {
  start();
  deploy("probe", Jar::probe());
  ASSERT_THAT(call("probe", "take-signal", "TERM"), Answers(200));
  EXPECT_EQ(unload_report("probe")["outcome"], "freed");
  EXPECT_EQ(server.stop(), 0);
}

TEST_F(Unloads, ACallStuckInNativeCodeLeavesThePluginDrainingUntilItReturns) {
  start();
  deploy("probe", Jar::probe().add("libcounter.so", read_file(COUNTER_LIBRARY)));
  ASSERT_THAT(configure("probe", {{"limits", {{"timeoutMs", 3000}}}}), Answers(200));
  ASSERT_EQ(ask("probe", "native"), "1");
  EXPECT_THAT(call("probe", "await-in-native"), Answers(504));
  ASSERT_THAT(unload("probe"), Answers(200));
  const auto draining = [this] { return count_of("draining", server.get("/api/v1/unloads").body); };
  EXPECT_TRUE(eventually([&] { return draining() == 1; }));
  put("go", "");
  EXPECT_TRUE(server.wait_for_output(on_builtin_jvm() ? "(restart) is freed" : "(unload) is freed"));
  EXPECT_EQ(draining(), 0);
}

TEST_F(Unloads, HooksRunAndAFailingStopDoesNotHinder) {
  start();
  deploy("probe", Jar::probe("throws-in-stop"));
  ASSERT_THAT(call("probe", "hook"), Answers(200));
  EXPECT_EQ(unload_report("probe")["outcome"], "freed");
  EXPECT_THAT(server.output(), HasSubstr("refusing to stop"));
  EXPECT_EQ(server.stop(), 0);
  EXPECT_EQ(count_of("hook ran", server.output()), 1);
}

}  // namespace
}  // namespace jarhost::e2e
