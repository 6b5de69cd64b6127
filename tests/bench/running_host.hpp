#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tests/bench/sections.hpp"
#include "tests/e2e/harness/client.hpp"
#include "tests/e2e/harness/process.hpp"

namespace jarhost::bench {

struct Contender {
  std::string name;
  bool ours;
  e2e::Arguments command;  // The port is appended.
};

std::vector<Contender> contenders();

// A contender's process, in a root of its own. Every method throws if the host fails.
class RunningHost {
 public:
  explicit RunningHost(const Contender& contender);
  ~RunningHost();

  // Puts a copy of the benchmark's jar into the root, with bytes that no earlier copy had.
  void place(const std::string& name, const std::string& jar);
  // Returns as soon as the port takes connections.
  void start();

  void load(const std::string& name) { expect("GET", "/loadFromRoot?jarName=" + name, "jar load successfully"); }
  void execute(const std::string& name) { expect("GET", "/execute?pluginName=" + name, "execute successfully"); }
  void unload(const std::string& name) { expect("GET", "/unload?pluginName=" + name, "uninstall successfully"); }
  // Returns only when the plugin's classes are gone, as the peers' unload always does.
  void unload_and_confirm(const std::string& name);

  [[nodiscard]] std::string url(const std::string& target) const;
  [[nodiscard]] double resident_megabytes() const;
  [[nodiscard]] double cpu_seconds() const;

 private:
  void expect(const char* method, const std::string& target, const char* reply, const e2e::Headers& headers = {});

  const Contender& contender_;
  e2e::TempDir root_;
  int port_;
  int copies_ = 0;
  std::unique_ptr<e2e::Process> process_;
  std::unique_ptr<e2e::Client> client_;
};

}  // namespace jarhost::bench
