// Calls into plugins: what goes in and out, what they leave behind, and what they print.
#include <future>

#include "tests/e2e/host/host_test.hpp"

namespace jarhost::e2e {
namespace {

class Calls : public HostTest {
 protected:
  void SetUp() override {
    start();
    deploy("probe", Jar::probe());
  }
};

TEST_F(Calls, AHandlerGetsTheRequestAndShapesTheResponse) {
  const Reply reply = server.request("PUT", "/p/probe/echo/%E4%B8%AD+a?x=1&arg=b+%26%zz", "身体 😀", {{"X-Note", "hi"}});
  EXPECT_EQ(reply.status, 202);
  EXPECT_EQ(reply.body, "PUT|/echo/中+a|b &%zz|hi|身体 😀");
  EXPECT_EQ(reply.header("content-type"), "text/plain; charset=utf-8");
  EXPECT_EQ(reply.headers.count("x-twice"), 2);

  std::string binary(1 << 20, '\0');
  for (std::size_t i = 0; i < binary.size(); ++i) binary[i] = static_cast<char>(i * 7);
  EXPECT_TRUE(server.request("POST", "/p/probe/bytes", binary).body == binary);
  EXPECT_THAT(call("probe", "header", "a\r\nSet-Cookie: b"), Answers(500, "line break"));
  EXPECT_THAT(call("probe", "null"), Answers(500, "returned null"));
}

TEST_F(Calls, AnExceptionComesBackAndItsTraceIsLogged) {
  const Reply reply = call("probe", "throw", "no such order");
  EXPECT_THAT(reply, Answers(500, "java.lang.IllegalArgumentException: no such order"));
  EXPECT_THAT(reply.body, HasSubstr("caused by java.io.IOException: the root of it"));
  EXPECT_THAT(reply.body, Not(HasSubstr("Probe.java")));
  EXPECT_THAT(log_of("probe"), HasSubstr("fixtures.Probe.act(Probe.java:"));
  EXPECT_EQ(ask("probe", "version"), "v1");
  EXPECT_EQ(plugin("probe")["calls"]["total"], 2);
  EXPECT_EQ(plugin("probe")["calls"]["errors"], 1);
}

TEST_F(Calls, NothingThatAPluginLeavesOnAThreadReachesAnother) {
  deploy("other", Jar::probe());
  Client client(server.port());
  for (int round = 0; round < 20; ++round) {
    ASSERT_THAT(client.get("/p/probe/soil-thread?arg=mine"), Answers(200));
    ASSERT_EQ(client.get("/p/other/thread").body, "null false true");
  }
  EXPECT_TRUE(eventually([&] {
    client.get("/p/probe/soil-thread?arg=mine");
    return client.get("/p/probe/thread").body == "mine false true";
  }));
}

TEST_F(Calls, ACallInFlightFinishesOnItsOwnVersion) {
  auto slow = std::async(std::launch::async, [this] { return ask("probe", "await", "go"); });
  ASSERT_TRUE(server.wait_for_output("awaiting go"));
  deploy("probe", Jar::probe("v2"));
  EXPECT_EQ(ask("probe", "version"), "v2");
  EXPECT_THAT(server.output(), Not(HasSubstr("stopping v1")));
  put("go", "");
  EXPECT_EQ(slow.get(), "v1");
  EXPECT_TRUE(server.wait_for_output("version 1 (swap) is freed"));
  EXPECT_THAT(server.output(), HasSubstr("stopping v1"));
}

TEST_F(Calls, UnloadWaitsForCallsAndThenStops) {
  auto slow = std::async(std::launch::async, [this] { return ask("probe", "await", "go"); });
  ASSERT_TRUE(server.wait_for_output("awaiting go"));
  auto unloading = std::async(std::launch::async, [this] { return unload("probe"); });
  ASSERT_TRUE(eventually([this] { return call("probe", "version").status == 404; }));
  EXPECT_EQ(unloading.wait_for(std::chrono::milliseconds(100)), std::future_status::timeout);
  put("go", "");
  EXPECT_EQ(slow.get(), "v1");
  EXPECT_THAT(unloading.get(), Answers(200, "uninstall successfully"));
  EXPECT_THAT(server.output(), HasSubstr("stopping v1"));
}

TEST_F(Calls, LoadsCallsAndUnloadsMayRace) {
  put("racer.jar", Jar::probe().bytes());
  const auto fine = [](const Reply& reply) { return reply.status == 200 || reply.status == 404; };
  Traffic loads(server.port(), "/loadFromRoot?jarName=racer", fine);
  Traffic unloads(server.port(), "/unload?pluginName=racer", fine);
  Traffic calls(server.port(), "/p/racer/version",
                [](const Reply& reply) { return reply.body == "v1" || reply.status == 404; });
  EXPECT_TRUE(eventually([this] { return count_of("[racer] stopping", server.output()) >= 100; }));
  EXPECT_EQ(loads.finish() + unloads.finish() + calls.finish(), "");
}

TEST_F(Calls, EveryWayOfLoggingIsAttributed) {
  deploy("other", Jar::probe());
  ASSERT_THAT(call("probe", "log", "hello"), Answers(200));
  std::map<std::string, std::string> sources;
  for (const Json& line : server.get("/api/v1/plugins/probe/logs").json()) {
    sources[line["text"]] = line["source"].get<std::string>() + " " + line["level"].get<std::string>();
  }
  EXPECT_EQ(sources["hello by stdout"], "stdout info");
  EXPECT_EQ(sources["hello by stderr"], "stderr info");
  EXPECT_EQ(sources["probe: hello by jul"], "jul warn");
  EXPECT_EQ(sources["hello by logger"], "logger error");
  EXPECT_EQ(sources["hello by a thread"], "stdout info");
  EXPECT_THAT(log_of("other"), Not(HasSubstr("hello")));
}

TEST_F(Calls, OutputStaysTextAndCannotBeClosed) {
  ASSERT_THAT(call("probe", "close-out"), Answers(200));
  ASSERT_THAT(call("probe", "print", "a\x1b[2J\n[other] b"), Answers(200));
  EXPECT_THAT(server.output(), HasSubstr("[probe] a\\x1b[2J\n[probe] [other] b\n"));
}

TEST_F(Calls, APropertyThatAPluginSetIsMasked) {
  ASSERT_THAT(call("probe", "property", "user.name"), Answers(200));
  ASSERT_THAT(call("probe", "property", "db.url"), Answers(200));
  const Reply info = server.anonymous("GET", "/info");
  EXPECT_THAT(info.body, Not(HasSubstr("set-by-plugin")));
  EXPECT_EQ(info.json()["os.name"], "Linux");
}

TEST_F(Calls, APluginHasItsOwnTimeout) {
  ASSERT_THAT(configure("probe", {{"limits", {{"timeoutMs", 3000}}}}), Answers(200));
  EXPECT_THAT(call("probe", "sleep"), Answers(504, "3000 ms"));
  EXPECT_EQ(ask("probe", "thread"), "null false true");
  EXPECT_EQ(plugin("probe")["calls"]["timeouts"], 1);
  EXPECT_THAT(server.deploy("probe", Jar::probe("hangs").bytes()), Answers(504));
  EXPECT_EQ(ask("probe", "version"), "v1");
}

TEST_F(Calls, StoppingTheHostStopsPluginsAndRunsTheirHooks) {
  ASSERT_THAT(call("probe", "hook"), Answers(200));
  EXPECT_EQ(server.stop(), 0);
  EXPECT_THAT(server.output(), HasSubstr("[probe] stopping v1\n[probe] hook ran\n"));
  for (const auto& file : std::filesystem::directory_iterator(server.home().path())) {
    EXPECT_THAT(file.path().filename().string(), Not(StartsWith("jarhost-ephemeral")));
  }
}

}  // namespace
}  // namespace jarhost::e2e
