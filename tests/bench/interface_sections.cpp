// The interfaces that the peers do not have.
#include <fmt/core.h>

#include "tests/bench/comparison.hpp"
#include "tests/bench/exercises.hpp"

namespace jarhost::bench {
namespace {

constexpr std::size_t kLargeInput = 10'000'000;

// The steps depend on each other, so they run in order, round after round. Each is one row.
struct Step {
  std::string label;
  std::function<double(RunningHost&)> milliseconds;
};

bool compare_steps(const Plan& plan, const std::vector<Step>& steps) {
  Comparison table{.rows{}, .hosts{"ephemeral", "durable", "stock-jvm"}};
  for (const Step& step : steps) table.rows.push_back({step.label});
  return compare(plan, table, [&](const Contender& contender) {
    RunningHost host(contender);
    host.start();
    std::vector<Figures> times(steps.size());
    for (int round = 0; round < plan.repeat(11); ++round) {
      for (std::size_t i = 0; i < steps.size(); ++i) times[i].push_back(steps[i].milliseconds(host));
    }
    Figures medians(steps.size());
    std::ranges::transform(times, medians.begin(), median);
    return medians;
  });
}

Step request_step(std::string label, const char* method, const std::string& target, const char* reply,
                  const std::string& body = "") {
  return {std::move(label), [=](RunningHost& host) {
            const std::string sent = std::string_view(method) == "PUT" ? made_unique(body) : body;
            return milliseconds_of([&] { host.expect(method, target, reply, sent); });
          }};
}

double run_client(RunningHost& host, const e2e::Arguments& arguments) {
  const Stopwatch stopwatch;
  e2e::Process client(
      {arguments, {{"JARHOST_URL", host.url("")}, {"JARHOST_TOKEN", kBenchToken}, {"JAVA_HOME", e2e::in_jdk()}}});
  if (client.wait() != 0) throw std::runtime_error(fmt::format("{} failed: {}", arguments.at(1), client.err()));
  return stopwatch.milliseconds();
}

// With a jar, its path is the last argument.
Step command_step(std::string label, e2e::Arguments arguments, const std::string& jar = "") {
  arguments.insert(arguments.begin(), e2e::built("bin/jarhost"));
  return {std::move(label), [=](RunningHost& host) {
            e2e::Arguments all = arguments;
            if (!jar.empty()) all.push_back(host.place("it", jar));
            return run_client(host, all);
          }};
}

}  // namespace

bool measure_api(const Plan& plan) {
  const std::string it = "/api/v1/plugins/it";
  const std::string small = jar_named("small");
  const std::vector<Step> steps{
      request_step("`PUT` a one-class plugin, ms", "PUT", it, "running", small),
      request_step("`PUT` a new version of it, ms", "PUT", it, "running", small),
      request_step("`PUT` a version of 10 MB in 5,000 entries, ms", "PUT", it, "running",
                   padded_jar(kLargeInput, 5000)),
      request_step("roll back, ms", "POST", it + "/rollback", "running"),
      request_step("change a setting, ms", "PATCH", it + "/config", "rate", R"({"settings": {"rate": "0.2"}})"),
      request_step("first call, 1 KB and back, ms", "POST", "/p/it/", "x", std::string(1024, 'x')),
      request_step("call, 10 MB and back, ms", "POST", "/p/it/", "x", std::string(kLargeInput, 'x')),
      request_step("list the plugins, ms", "GET", "/api/v1/plugins", "running"),
      request_step("read its log, ms", "GET", it + "/logs", "running"),
      request_step("`/api/v1/vm`, ms", "GET", "/api/v1/vm", "loaders"),
      request_step("`/metrics`, ms", "GET", "/metrics", "jarhost_"),
      request_step("`DELETE`, which waits for the outcome, ms", "DELETE", it, "outcome"),
  };
  return compare_steps(plan, steps);
}

bool measure_command_line(const Plan& plan) {
  const e2e::TempDir folder;
  const std::string large_body = "@" + e2e::write_file(folder / "body", std::string(kLargeInput, 'x'));
  const std::vector<Step> steps{
      command_step("`check` a plugin with Gson, ms", {"check"}, jar_named("gson-shaded")),
      command_step("`deploy` a one-class plugin, ms", {"deploy"}, jar_named("small")),
      command_step("`deploy` 10 MB in 5,000 entries, ms", {"deploy"}, padded_jar(kLargeInput, 5000)),
      command_step("`ls`, ms", {"ls"}),
      command_step("`logs`, ms", {"logs", "it"}),
      command_step("`call`, 1 KB and back, ms", {"call", "it", "/", "-d", std::string(1024, 'x')}),
      {"the same with `curl`, ms",
       [](RunningHost& host) {
         return run_client(host, {"curl", "-fsS", "--noproxy", "*", host.url("/p/it/"), "-d", std::string(1024, 'x')});
       }},
      command_step("`call`, 10 MB and back, ms", {"call", "it", "/", "-d", large_body}),
      command_step("`rollback`, ms", {"rollback", "it"}),
      command_step("`rm`, ms", {"rm", "it"}),
  };
  return compare_steps(plan, steps);
}

}  // namespace jarhost::bench
