#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/e2e/harness/files.hpp"

namespace jarhost::e2e {

// How long anything may take on a machine that is heavily loaded. Only a failing test waits it out.
inline constexpr std::chrono::seconds kPatience{120};

// Polls until the condition holds; false if it never did.
bool eventually(const std::function<bool()>& condition, std::chrono::milliseconds patience = kPatience);

using Arguments = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

struct Command {
  Arguments arguments;        // The first is the program, which PATH may find.
  Environment environment{};  // On top of the test's own, less its JARHOST_ variables. An empty value unsets.
  std::string input{};
  std::string folder{};
};

// A child process, whose output is kept. It is killed with this object, and if the test dies.
class Process {
 public:
  explicit Process(const Command& command);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] std::string out() const { return read_file(files_ / "out"); }
  [[nodiscard]] std::string err() const { return read_file(files_ / "err"); }

  void signal(int number);
  bool running();
  // The exit code, or 128 and the signal's number. Throws if the process does not end.
  int wait(std::chrono::milliseconds patience = kPatience);
  // Known once it has ended.
  [[nodiscard]] long peak_resident_kib() const { return peak_resident_kib_; }

 private:
  TempDir files_;
  pid_t pid_ = 0;
  std::optional<int> code_;
  long peak_resident_kib_ = 0;
};

struct Outcome {
  int code;
  std::string out;
  std::string err;
};

Outcome run(const Command& command);

}  // namespace jarhost::e2e
