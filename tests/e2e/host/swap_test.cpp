// Hot swap, rollback, configuration and --watch.
#include "tests/e2e/host/host_test.hpp"

namespace jarhost::e2e {
namespace {

namespace fs = std::filesystem;

class Swaps : public HostTest {
 protected:
  Reply rollback() { return server.request("POST", "/api/v1/plugins/probe/rollback"); }
  bool comes_to_answer(const std::string& version) {
    return eventually([&] { return ask("probe", "version") == version; });
  }
};

TEST_F(Swaps, TwoHundredUnderLoadFailNoCall) {
  start();
  const std::array jars{Jar::probe("v1").bytes(), Jar::probe("v2").bytes()};
  ASSERT_THAT(server.deploy("probe", jars[0]), Answers(201));
  Traffic traffic(
      server.port(), "/p/probe/version", [](const Reply& reply) { return reply.body == "v1" || reply.body == "v2"; },
      4);
  for (int swap = 1; swap <= 200; ++swap) {
    ASSERT_THAT(server.deploy("probe", jars.at(swap % 2)), Answers(200));
    ASSERT_EQ(ask("probe", "version"), swap % 2 == 0 ? "v1" : "v2");
  }
  EXPECT_EQ(traffic.finish(), "");
  EXPECT_GT(traffic.calls(), 0);
  EXPECT_EQ(plugin("probe")["calls"]["total"], traffic.calls() + 200);
  EXPECT_TRUE(eventually([this] { return count_of("(swap) is freed", server.output()) == 200; }));
}

TEST_F(Swaps, AVersionThatFailsLeavesTheOldOneServing) {
  start();
  deploy("probe", Jar::probe());
  EXPECT_THAT(server.deploy("probe", Jar::probe("throws").bytes()), Answers(500, "refusing to start"));
  EXPECT_THAT(server.deploy("probe", "rubbish"), Answers(422, "not a zip"));
  EXPECT_THAT(configure("probe", {{"settings", {{"start", "throws"}}}}), Answers(500, "refusing to start"));
  EXPECT_EQ(ask("probe", "version"), "v1");
  EXPECT_EQ(ask("probe", "config"), "{}");
  EXPECT_THAT(rollback(), Answers(409, "no earlier version"));
  EXPECT_TRUE(server.wait_for_output("(failed start) is freed"));
}

TEST_F(Swaps, TheLastFiveVersionsAreKeptAndTheRestPruned) {
  start({});
  const std::string store = server.root() / ".jarhost/jars";
  for (int version = 1; version <= 8; ++version) deploy("probe", Jar::probe("v" + std::to_string(version)));
  EXPECT_EQ(files_in(store), 5);
  server.kill();
  start({});
  for (int version = 7; version >= 4; --version) {
    ASSERT_THAT(rollback(), Answers(200));
    EXPECT_EQ(ask("probe", "version"), "v" + std::to_string(version));
    EXPECT_EQ(plugin("probe")["version"]["number"], version);
  }
  EXPECT_THAT(rollback(), Answers(409));
  ASSERT_THAT(unload("probe"), Answers(200));
  EXPECT_EQ(files_in(store), 0);
}

TEST_F(Swaps, SettingsAndDataOutliveSwapsAndRestartsAndSecretsAreNeverShown) {
  start({});
  deploy("probe", Jar::probe());
  ASSERT_THAT(call("probe", "save", "kept"), Answers(200));
  const Json settings{
      {"colour", "红"}, {"db.password", "hunter2"}, {"pin", {{"value", "hunter3"}, {"secret", true}}}, {"gone", "x"}};
  std::string shown = configure("probe", {{"settings", settings}, {"limits", {{"threads", 7}}}}).body;
  shown += configure("probe", {{"settings", {{"pin", "hunter4"}, {"gone", nullptr}}}}).body;
  deploy("probe", Jar::probe("v2"));
  shown += server.output();
  server.kill();
  start({});
  EXPECT_EQ(ask("probe", "config"), "{colour=红, db.password=hunter2, pin=hunter4}");
  EXPECT_EQ(ask("probe", "data"), "kept");
  EXPECT_EQ(plugin("probe")["limits"]["threads"], 7);
  shown += server.get("/api/v1/plugins").body + server.get("/plugins").body + server.output();
  EXPECT_THAT(shown, HasSubstr("红"));
  EXPECT_THAT(shown, Not(HasSubstr("hunter")));
  EXPECT_EQ(fs::status(server.root() / ".jarhost/state.db").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Swaps, WatchFollowsTheRootButNeverAHalfCopiedJar) {
  put("probe.jar", Jar::probe("v1").bytes());
  start({"--watch"});
  EXPECT_EQ(ask("probe", "version"), "v1");

  const std::string next = Jar::probe("v2").add("z", std::string(1000, 'z')).bytes(false);
  put("probe.jar", next.substr(0, next.size() / 2));
  ASSERT_TRUE(server.wait_for_output("truncated"));
  // A download in parts may write the end before the middle.
  put("probe.jar", patched(next, "zzzzzzzz", std::string(8, '\0')));
  ASSERT_TRUE(server.wait_for_output("CRC error"));
  EXPECT_EQ(ask("probe", "version"), "v1");
  put("probe.jar", next);
  EXPECT_TRUE(comes_to_answer("v2"));

  deploy("uploaded", Jar::probe());
  fs::remove(server.root() / "probe.jar");
  EXPECT_TRUE(eventually([this] { return call("probe", "version").status == 404; }));
  EXPECT_EQ(ask("uploaded", "version"), "v1");
}

TEST_F(Swaps, AWatchedJarThatComesBackHasItsSettingsAndVersions) {
  const auto take_away = [this] {
    fs::remove(server.root() / "probe.jar");
    return eventually([this] { return server.get("/plugins").body == "{}"; });
  };
  const auto bring = [this](const std::string& version) {
    put("probe.jar", Jar::probe(version).bytes());
    return comes_to_answer(version);
  };
  start({"--watch"});
  ASSERT_TRUE(bring("v1"));
  ASSERT_THAT(configure("probe", {{"settings", {{"colour", "red"}}}, {"limits", {{"threads", 7}}}}), Answers(200));
  ASSERT_TRUE(take_away() && bring("v2"));
  ASSERT_TRUE(take_away() && bring("v2"));
  EXPECT_EQ(ask("probe", "config"), "{colour=red}");
  ASSERT_THAT(rollback(), Answers(200));
  EXPECT_EQ(ask("probe", "version"), "v1");

  // As when a volume is mounted only after the host has started.
  server.kill();
  fs::remove(server.root() / "probe.jar");
  for (int round = 0; round < 2; ++round) {
    start({"--watch"});
    EXPECT_EQ(server.get("/plugins").body, "{}");
    server.kill();
  }
  start({"--watch"});
  EXPECT_EQ(files_in(server.root() / ".jarhost/jars"), 0);
  ASSERT_TRUE(bring("v3"));
  EXPECT_EQ(ask("probe", "config"), "{colour=red}");
  EXPECT_EQ(plugin("probe")["limits"]["threads"], 7);

  ASSERT_TRUE(take_away());
  EXPECT_EQ(unload_report("probe")["outcome"], "freed");
  server.kill();
  start({"--watch"});
  ASSERT_TRUE(bring("v4"));
  EXPECT_EQ(ask("probe", "config"), "{}");
}

TEST_F(Swaps, WatchFollowsAVolumeThatChangesBySwappingALink) {
  put("..1/probe.jar", Jar::probe("v1").bytes());
  put("..2/probe.jar", Jar::probe("v2").bytes());
  fs::create_directory_symlink("..1", server.root() / "..data");
  fs::create_symlink("..data/probe.jar", server.root() / "probe.jar");
  start({"--watch", "--ephemeral"});
  EXPECT_EQ(ask("probe", "version"), "v1");
  fs::create_directory_symlink("..2", server.root() / "..data_tmp");
  fs::rename(server.root() / "..data_tmp", server.root() / "..data");
  EXPECT_TRUE(comes_to_answer("v2"));
}

}  // namespace
}  // namespace jarhost::e2e
