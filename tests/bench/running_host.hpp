#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "tests/bench/contenders.hpp"
#include "tests/bench/jars.hpp"
#include "tests/bench/sections.hpp"
#include "tests/e2e/harness/client.hpp"
#include "tests/e2e/harness/process.hpp"

namespace jarhost::bench {

inline constexpr const char* kBenchToken = "token-for-benchmarks";

// A contender's process, in a root of its own. Every method throws if the host fails.
class RunningHost {
 public:
  explicit RunningHost(Contender contender);
  ~RunningHost() { stop(); }

  // Puts the jar into the root, with bytes that no earlier copy had, and returns its path.
  std::string place(const std::string& name, const std::string& jar);
  // Returns as soon as the port takes connections.
  void start();
  void stop();

  // Sends the token only where it is needed, and checks that the reply is a success that holds `reply`.
  void expect(std::string_view method, const std::string& target, std::string_view reply, std::string_view body = "");
  std::string get(const std::string& target) { return client_->get(target).body; }

  void load(const std::string& name) { expect("GET", "/loadFromRoot?jarName=" + name, "jar load successfully"); }
  void execute(const std::string& name) { expect("GET", "/execute?pluginName=" + name, "execute successfully"); }
  void unload(const std::string& name) { expect("GET", "/unload?pluginName=" + name, "uninstall successfully"); }
  // Places, loads and executes.
  void install(const std::string& name, const std::string& jar);

  [[nodiscard]] int port() const { return port_; }
  [[nodiscard]] std::string url(const std::string& target) const;
  [[nodiscard]] double resident_megabytes() const;
  [[nodiscard]] double cpu_seconds() const;

 private:
  Contender contender_;
  e2e::TempDir root_;
  int port_;
  std::unique_ptr<e2e::Process> process_;
  std::unique_ptr<e2e::Client> client_;
};

}  // namespace jarhost::bench
