// `./dev soak`: everything at once, for a long time, under a memory cap. It is disabled in the ordinary run.
#include <algorithm>
#include <iostream>

#include "tests/e2e/host/host_test.hpp"

namespace jarhost::e2e {
namespace {

constexpr std::size_t kMemoryCapKib = std::size_t{512} * 1024;  // Twice the heap.

class Soak : public HostTest {
 protected:
  struct Level {
    std::size_t resident_kib;
    std::size_t threads;
    std::size_t files;
  };

  void repeat(const std::function<void(std::size_t)>& step, std::chrono::milliseconds pause) {
    actors_.emplace_back([=](const std::stop_token& stop) {
      for (std::size_t round = 0; !stop.stop_requested() && !HasFailure(); ++round) {
        EXPECT_NO_THROW(step(round));
        std::this_thread::sleep_for(pause);
      }
    });
  }

  // All under one name, since the logs of many names would take an hour to reach their bounds.
  void repeat_cases(const std::string& folder, std::chrono::milliseconds pause) {
    std::vector<std::string> names;
    for (const auto& file : std::filesystem::directory_iterator(CASES_FOLDER "/" + folder)) {
      if (read_file(file.path()).find("// libraries:") != std::string::npos) continue;
      names.push_back(file.path().stem());
    }
    repeat(
        [this, names, folder](std::size_t round) {
          const std::string& name = names[round % names.size()];
          put(folder + ".jar", Jar::boot("cases." + name).bytes());
          EXPECT_THAT(load(folder), Answers(200)) << name;
          EXPECT_THAT(configure(folder, {{"limits", {{"timeoutMs", 1000}}}}), Answers(200));
          execute(folder);  // What each answers is another test's matter.
          EXPECT_EQ(unload_report(folder)["outcome"], "freed") << name;
        },
        pause);
  }

  // Runaways come and go, so the lowest readings of a period are what shows a leak.
  Level lowest_during(std::chrono::seconds period) {
    Level lowest{SIZE_MAX, SIZE_MAX, SIZE_MAX};
    const std::string tasks = "/proc/" + std::to_string(server.process().pid()) + "/task";
    for (const auto end = std::chrono::steady_clock::now() + period;
         std::chrono::steady_clock::now() < end && !HasFailure();) {
      lowest = {std::min(lowest.resident_kib, resident_kib()), std::min(lowest.threads, files_in(tasks)),
                std::min(lowest.files, open_files())};
      std::this_thread::sleep_for(std::chrono::milliseconds{200});
    }
    std::cout << lowest.resident_kib << " KiB resident, " << lowest.threads << " threads, " << lowest.files
              << " open files" << std::endl;
    return lowest;
  }

  void end_actors() { actors_.clear(); }

 private:
  std::vector<std::jthread> actors_;
};

TEST_F(Soak, DISABLED_FailsNoHealthyCallAndStaysLevel) {
  if (!on_builtin_jvm()) GTEST_SKIP() << "a stock JVM cannot free a runaway plugin";
  using std::chrono::milliseconds;
  const char* given = std::getenv("JARHOST_SOAK_SECONDS");
  const std::chrono::seconds fifth{(given == nullptr ? 1200 : std::stoi(given)) / 5};
  start({"--ephemeral", "-J-Xmx256m"});
  const std::array versions{Jar::probe("v1").bytes(), Jar::probe("v2").bytes()};
  ASSERT_THAT(server.deploy("probe", versions[0]), Answers(201));
  deploy("neighbour", Jar().add_provider("fixtures.Neighbour", kHandlerServices));

  repeat([this](std::size_t) { EXPECT_THAT(call("probe", "version"), Answers(200, "v")); }, milliseconds{2});
  repeat([this](std::size_t) { EXPECT_THAT(server.get("/p/neighbour/"), Answers(200, "sum 5000")); }, milliseconds{5});
  repeat([&](std::size_t round) { EXPECT_THAT(server.deploy("probe", versions.at((round + 1) % 2)), Answers(200)); },
         milliseconds{100});
  repeat_cases("leak", milliseconds{50});
  repeat_cases("runaway", milliseconds{1000});
  repeat(
      [this](std::size_t round) {  // Clients that hang up half way, or send rubbish.
        const std::string request = http_request("POST", "/p/probe/bytes", {}, std::string(3000, 'x'));
        Client{server.port()}.send(round % 2 == 0 ? request.substr(0, round % request.size())
                                                  : "\x16\x03\x01 rubbish\r\n\r\n");
      },
      milliseconds{20});
  repeat(
      [this](std::size_t) {
        Client slow{server.port()};
        for (const char byte : http_request("GET", "/p/probe/version")) {
          slow.send({&byte, 1});
          std::this_thread::sleep_for(milliseconds{20});
        }
        EXPECT_THAT(slow.receive(), Answers(200, "v"));
      },
      milliseconds{0});

  std::array<Level, 5> levels{};
  for (Level& level : levels) level = lowest_during(fifth);
  const Level& warm = levels[1];  // By then every case has run.
  const Level& last = levels.back();
  end_actors();
  std::cout << status_kib("VmHWM:") << " KiB resident at the most; " << plugin("probe")["version"]["number"]
            << " swaps, " << plugin("probe")["calls"]["total"] << " calls to the plugin that was swapped" << std::endl;
  EXPECT_LT(status_kib("VmHWM:"), kMemoryCapKib);
  EXPECT_LT(last.resident_kib, warm.resident_kib + 20'000);
  EXPECT_LE(last.threads, warm.threads + 4);
  EXPECT_LE(last.files, warm.files + 4);
  EXPECT_EQ(server.stop(), 0);
}

}  // namespace
}  // namespace jarhost::e2e
