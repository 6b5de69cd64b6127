#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <string_view>

#include "tests/e2e/harness/client.hpp"
#include "tests/e2e/harness/process.hpp"

namespace jarhost::e2e {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

inline constexpr const char* kToken = "token-for-tests";

// "system" or "builtin": the JVM under test, from JARHOST_TEST_JVM.
std::string jvm_under_test();

// Matches a Reply by its status and a part of its body.
testing::Matcher<const Reply&> Answers(int status, const std::string& part = "");

// The real `jarhost serve`, on a free port. It runs in a root of its own, which also holds its state.
// A test that fails prints the server's output.
class Server {
 public:
  ~Server();

  // Returns once the host is ready. `arguments` and `environment` override the above.
  // After stop() or kill(), it can be started again on the same folders.
  Server& start(const Arguments& arguments = {}, const Environment& environment = {});
  // Like start(), but returns at once.
  void launch(const Arguments& arguments = {}, const Environment& environment = {});
  void wait_until_listening();
  // By SIGTERM; returns the exit code.
  int stop();
  void kill();

  [[nodiscard]] Process& process() const { return *process_; }
  [[nodiscard]] int port() const { return port_; }
  [[nodiscard]] int public_port() const { return port_after("  public "); }
  [[nodiscard]] std::string url() const { return "http://127.0.0.1:" + std::to_string(port_); }
  [[nodiscard]] const TempDir& root() const { return root_; }
  [[nodiscard]] const TempDir& home() const { return home_; }

  // All of stdout, then all of stderr.
  [[nodiscard]] std::string output() const { return process_->out() + process_->err(); }
  [[nodiscard]] bool wait_for_output(std::string_view part) const;

  // Each of these makes a connection of its own, so threads may share a Server. The first sends no token.
  [[nodiscard]] Reply anonymous(std::string_view method, std::string_view target, const Headers& headers = {},
                                std::string_view body = "") const;
  [[nodiscard]] Reply request(std::string_view method, std::string_view target, std::string_view body = "",
                              Headers headers = {}) const;
  [[nodiscard]] Reply get(std::string_view target) const { return request("GET", target); }
  [[nodiscard]] Reply deploy(std::string_view name, std::string_view jar_bytes) const;
  // To /loadFromFile.
  [[nodiscard]] Reply upload(std::string_view file_name, std::string_view jar_bytes) const;

  // `jarhost ARGUMENTS`, aimed at this server.
  [[nodiscard]] Command command(const Arguments& arguments, const Environment& environment = {}) const;
  [[nodiscard]] Outcome cli(const Arguments& arguments) const { return run(command(arguments)); }

 private:
  [[nodiscard]] int port_after(std::string_view label) const;

  TempDir root_;
  TempDir home_;
  std::unique_ptr<Process> process_;
  int port_ = 0;
};

}  // namespace jarhost::e2e
