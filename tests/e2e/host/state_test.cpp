// What is installed survives restarts, kills, crashes and a full disk.
#include <sys/resource.h>

#include <csignal>
#include <random>

#include "tests/e2e/host/host_test.hpp"

namespace jarhost::e2e {
namespace {

class State : public HostTest {
 protected:
  void restart() {
    server.kill();
    start({});
  }

  // The operating system then refuses writes as it would on a full disk.
  void limit_file_size(rlim_t bytes) {
    const rlimit limit{bytes, RLIM_INFINITY};
    ASSERT_EQ(::prlimit(server.process().pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
  }
};

TEST_F(State, PluginsComeBackAndChangedFilesAreReadAgain) {
  start({});
  for (const char* name : {"same", "changed", "damaged", "deleted", "unloaded"}) {
    ASSERT_THAT(load(name, Jar::probe().bytes()), Answers(200));
  }
  ASSERT_THAT(unload("unloaded"), Answers(200));
  EXPECT_EQ(server.stop(), 0);
  put("changed.jar", Jar::probe("v2").bytes());
  put("damaged.jar", "rubbish");
  std::filesystem::remove(server.root() / "deleted.jar");
  start({});
  EXPECT_EQ(ask("same", "version") + ask("changed", "version") + ask("damaged", "version") + ask("deleted", "version"),
            "v1v2v1v1");
  EXPECT_THAT(call("unloaded", "version"), Answers(404));

  ASSERT_THAT(server.request("POST", "/api/v1/plugins/changed/rollback"), Answers(200));
  restart();
  EXPECT_EQ(ask("changed", "version"), "v1");
}

TEST_F(State, AnEphemeralHostKeepsNothing) {
  start();
  deploy("probe", Jar::probe());
  server.kill();
  start();
  EXPECT_EQ(server.get("/plugins").body, "{}");
  EXPECT_FALSE(std::filesystem::exists(server.root() / ".jarhost"));
}

TEST_F(State, AHundredKillsLoseNothingAcknowledged) {
  // Each plugin is installed, swapped or unloaded in turn. A jar's label tells its versions apart; "" means absent.
  std::map<std::string, std::string> acknowledged{{"a", ""}, {"b", ""}, {"c", ""}};
  std::pair<std::string, std::string> under_way;
  std::mt19937 random(1);
  int changes = 0;
  for (int kill = 0; kill <= 100; ++kill) {
    start({});
    for (auto& [name, label] : acknowledged) {
      const Json found = plugin(name);
      const std::string actual = found.contains("version") ? found["version"]["label"] : "";
      if (under_way == std::pair(name, actual)) label = actual;
      ASSERT_EQ(actual, label) << name << " after kill " << kill;
      ASSERT_THAT(execute(name), Answers(label.empty() ? 404 : 200));
    }
    std::thread killer([pid = server.process().pid(), delay = std::chrono::microseconds(random() % 40'000)] {
      std::this_thread::sleep_for(delay);
      ::kill(pid, SIGKILL);
    });
    try {
      for (;; ++changes) {
        const std::string name(1, static_cast<char>('a' + random() % 3));
        const std::string label = random() % 4 == 0 ? "" : std::to_string(changes);
        under_way = {name, label};
        const Reply reply = label.empty()
                                ? unload(name)
                                : server.deploy(name, Jar::boot().manifest("Implementation-Version: " + label).bytes());
        EXPECT_LT(reply.status, 500) << reply;
        acknowledged[name] = label;
      }
    } catch (const std::exception&) {
      killer.join();
      server.process().wait();
    }
  }
  EXPECT_GT(changes, 0);
  start({});
  EXPECT_LE(files_in(server.root() / ".jarhost/jars"), 3 * 5);
}

TEST_F(State, AThousandPluginsAreListedCalledAndRestarted) {
  start({});
  const std::string jar = Jar::boot("cases.Hello").bytes();
  const std::size_t files_before = open_files();
  for (int i = 0; i < 1000; ++i) ASSERT_THAT(server.deploy("p" + std::to_string(i), jar), Answers(201));
  EXPECT_LT(open_files(), files_before + 50);
  restart();
  EXPECT_EQ(server.get("/api/v1/plugins").json().size(), 1000);
  for (int i = 0; i < 1000; ++i) ASSERT_THAT(execute("p" + std::to_string(i)), Answers(200));
  EXPECT_THAT(execute("p1000"), Answers(404, "and 995 more"));
}

TEST_F(State, AFullDiskIsAClearErrorAndLosesNothing) {
  start({});
  deploy("probe", Jar::probe());
  put("big.jar", Jar::probe().add("ballast", std::string(100'000, 'x')).bytes(false));
  put("small.jar", Jar::boot().bytes());
  limit_file_size(20'000);  // Enough for the small jar, but less than the database's log has reached.
  EXPECT_THAT(load("big"), Answers(507, "cannot write"));
  EXPECT_THAT(load("small"), Answers(507, "the disk is full"));
  EXPECT_THAT(unload("probe"), Answers(507, "the disk is full"));
  EXPECT_EQ(ask("probe", "version"), "v1");
  EXPECT_EQ(server.get("/plugins").json().size(), 1);
  limit_file_size(RLIM_INFINITY);
  EXPECT_THAT(load("small"), Answers(200));
  restart();
  EXPECT_EQ(ask("probe", "version"), "v1");
  EXPECT_THAT(execute("small"), Answers(200));
}

TEST_F(State, ARemovedStateFolderIsNamed) {
  start({});
  std::filesystem::remove_all(server.root() / ".jarhost");
  EXPECT_THAT(load("late", Jar::boot().bytes()), Answers(500, "has been removed; restart the host, with a --state"));
}

TEST_F(State, ABrokenPluginDoesNotStopTheRest) {
  start({});
  deploy("a-fails", Jar::probe("throws-if-told"));
  deploy("b-lost", Jar::probe("lost"));
  deploy("c-sound", Jar::probe());
  const std::string lost = plugin("b-lost")["version"]["sha256"];
  server.kill();
  put("full-folder/file", "");
  std::filesystem::remove(server.root() / (".jarhost/jars/" + lost + ".jar"));
  start({});
  EXPECT_EQ(ask("c-sound", "version"), "v1");
  EXPECT_THAT(call("a-fails", "version"), Answers(503, "DirectoryNotEmptyException"));
  EXPECT_EQ(plugin("b-lost")["state"], "failed");
  deploy("a-fails", Jar::probe("v2"));
  EXPECT_EQ(ask("a-fails", "version"), "v2");
  EXPECT_THAT(unload("b-lost"), Answers(200));
}

TEST_F(State, APluginThatCrashesTheProcessWhileStartingIsSetAside) {
  start({});
  deploy("a-crashes", Jar::probe("crashes-if-told").add("libcounter.so", read_file(COUNTER_LIBRARY)));
  deploy("b-sound", Jar::probe());
  server.kill();
  put("crash", "");
  server.launch(with_class_path({}));
  EXPECT_EQ(server.process().wait(), 128 + SIGABRT);
  for (int round = 0; round < 2; ++round) {
    start({});
    EXPECT_EQ(plugin("a-crashes")["state"], "set-aside");
    EXPECT_EQ(ask("b-sound", "version"), "v1");
    server.kill();
  }
  start({});
  deploy("a-crashes", Jar::probe("v2"));
  restart();
  EXPECT_EQ(ask("a-crashes", "version"), "v2");
}

TEST_F(State, ASecondHostOnTheSameStateIsRefused) {
  start({});
  deploy("probe", Jar::probe());
  const Outcome second = server.cli({"serve", "--port", "0", "--jvm", jvm_under_test()});
  EXPECT_NE(second.code, 0);
  EXPECT_THAT(second.err, HasSubstr("another jarhost is using the state"));
  EXPECT_EQ(ask("probe", "resources", "version"), "[v1]");
}

TEST_F(State, StateOfAnotherFormatIsRefusedAndLeftAlone) {
  start({});
  deploy("probe", Jar::probe());
  EXPECT_EQ(server.stop(), 0);
  const std::string path = server.root() / ".jarhost/state.db";
  std::string database = read_file(path);
  database.at(63) = 9;  // The low byte of SQLite's user version.
  write_file(path, database);
  server.launch();
  EXPECT_NE(server.process().wait(), 0);
  EXPECT_THAT(server.output(), HasSubstr("has format 9"));
  EXPECT_EQ(files_in(server.root() / ".jarhost/jars"), 1);
}

}  // namespace
}  // namespace jarhost::e2e
