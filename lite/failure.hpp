#pragma once

#include <stdexcept>
#include <string>

namespace jarhost::lite {

enum class ExitCode { Failed = 1, Usage = 2, NoAnswer = 3, NotAllowed = 4 };

// Ends a command with a particular exit code; any other exception ends it with ExitCode::Failed.
class Failure : public std::runtime_error {
 public:
  Failure(ExitCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

}  // namespace jarhost::lite
