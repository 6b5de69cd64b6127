#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "tests/e2e/harness/server.hpp"
#include "tests/e2e/host/jar.hpp"

namespace jarhost::e2e {

inline bool on_builtin_jvm() { return jvm_under_test() == "builtin"; }

// A server with hostpath.Shared on its class path, and shorthands for what these tests ask of it.
class HostTest : public testing::Test {
 protected:
  void start(Arguments arguments = {"--ephemeral"}, const Environment& environment = {});
  Arguments with_class_path(Arguments arguments);

  std::string put(const std::string& file, std::string_view bytes) { return write_file(server.root() / file, bytes); }
  Reply load(const std::string& name) { return server.get("/loadFromRoot?jarName=" + url_encoded(name)); }
  Reply load(const std::string& name, std::string_view bytes);
  Reply execute(const std::string& name) { return server.get("/execute?pluginName=" + url_encoded(name)); }
  Reply unload(const std::string& name) { return server.get("/unload?pluginName=" + url_encoded(name)); }
  void deploy(const std::string& name, const Jar& jar);  // Throws unless it succeeds.
  Reply configure(const std::string& name, const Json& patch);
  Json unload_report(const std::string& name, bool chains = false);
  Json plugin(const std::string& name) { return server.get("/api/v1/plugins/" + url_encoded(name)).json(); }
  std::string log_of(const std::string& name);

  // Calls fixtures.Probe.
  Reply call(const std::string& name, const std::string& action, const std::string& argument = "");
  std::string ask(const std::string& name, const std::string& action, const std::string& argument = "") {
    return call(name, action, argument).body;
  }

  [[nodiscard]] std::size_t open_files() const;
  [[nodiscard]] std::size_t resident_kib() const { return status_kib("VmRSS:"); }
  [[nodiscard]] std::size_t status_kib(std::string_view key) const;  // Of the server's /proc/PID/status.

  Server server;
  Jar host_library = Jar().add_class("hostpath.Shared");
};

// Repeats a request on connections of its own until it goes, and keeps the replies that `good` rejects.
class Traffic {
 public:
  Traffic(int port, const std::string& target, const std::function<bool(const Reply&)>& good, int connections = 2);
  ~Traffic() { finish(); }

  [[nodiscard]] std::size_t calls() const { return calls_; }
  std::string finish();  // The first failure of each connection.

 private:
  std::atomic<bool> done_ = false;
  std::atomic<std::size_t> calls_ = 0;
  std::vector<std::string> failures_;
  std::vector<std::thread> threads_;
};

std::size_t count_of(std::string_view part, std::string_view text);
std::size_t files_in(const std::string& folder);

}  // namespace jarhost::e2e
