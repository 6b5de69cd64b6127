#include "core/vm/base/text.hpp"

#include <chrono>
#include <cstdio>

namespace jarhost::vm {
namespace {
const auto kLoadTime = std::chrono::steady_clock::now();
}

double uptime_seconds() { return std::chrono::duration<double>(std::chrono::steady_clock::now() - kLoadTime).count(); }

void log_line(std::string_view tags, std::string_view text) {
  fmt::print("[{:.3f}s][info][{}] {}\n", uptime_seconds(), tags, text);
  std::fflush(stdout);
}

void check_failed(const char* condition, const char* file, int line) {
  fatal(fmt::format("{}:{}: check failed: {}", file, line, condition));
}

}  // namespace jarhost::vm
