// Changes that overlap. A plugin holds the first at a gate until the second is under way.
#include <future>

#include "tests/e2e/host/host_test.hpp"

namespace jarhost::e2e {
namespace {

class Overlaps : public HostTest {
 protected:
  // Returns with the change under way: the new instance waits in start().
  std::future<Reply> hold_a_change(const Json& limits) {
    auto change = std::async(std::launch::async, [this, limits] {
      return configure("probe", {{"settings", {{"start", "awaits"}}}, {"limits", limits}});
    });
    EXPECT_TRUE(server.wait_for_output("awaiting go"));
    return change;
  }

  // Nothing shows that the second has begun to wait. If it is late, the test proves less, but does not fail.
  void open_the_gate() {
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    put("go", "");
  }
};

TEST_F(Overlaps, TwoChangesOfDifferentLimitsBothHold) {
  start();
  deploy("probe", Jar::probe());
  auto first = hold_a_change({{"threads", 7}});
  auto second = std::async(std::launch::async, [this] {
    return configure("probe", {{"limits", {{"timeoutMs", 90'000}}}});
  });
  open_the_gate();
  EXPECT_THAT(first.get(), Answers(200));
  EXPECT_EQ(second.get().json()["limits"], (Json{{"threads", 7}, {"timeoutMs", 90'000}, {"memoryBytes", nullptr}}));
}

TEST_F(Overlaps, ARestartGivesWayToTheChangeThatItWaitedFor) {
  start({"--ephemeral", "-J-Xmx64m"});
  deploy("probe", Jar::probe());
  auto change = hold_a_change(Json::object());
  // On a stock JVM more than the heap, at once: a heap that filled up would fail the waiting instance too.
  const char* bytes = on_builtin_jvm() ? "8000000" : "100000000";
  ASSERT_TRUE(eventually([&] { return call("probe", "keep", bytes).status != 200; }));
  ASSERT_TRUE(server.wait_for_output("(restart) is "));
  open_the_gate();
  EXPECT_THAT(change.get(), Answers(200));
  EXPECT_EQ(ask("probe", "config"), "{start=awaits}");
  EXPECT_EQ(server.stop(), 0);
}

TEST_F(Overlaps, AnUnloadWaitsForANeighbourThatIsSettingLoggingUp) {
  host_library.add_class("hostpath.SlowLoggingSetup");
  start({"--ephemeral", "-J-Djava.util.logging.config.class=hostpath.SlowLoggingSetup"});
  for (const char* name : {"neighbour", "leaving"}) deploy(name, Jar::probe());
  auto logging = std::async(std::launch::async, [this] { return call("neighbour", "log", "hello"); });
  ASSERT_TRUE(server.wait_for_output("setting logging up"));
  auto unloading = std::async(std::launch::async, [this] { return unload("leaving"); });
  ASSERT_TRUE(server.wait_for_output("[leaving] stopping"));
  open_the_gate();
  EXPECT_THAT(logging.get(), Answers(200));
  EXPECT_THAT(unloading.get(), Answers(200));
}

}  // namespace
}  // namespace jarhost::e2e
