#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace jarhost::host {

inline constexpr std::uint64_t kMaxJarBytes = 512ULL << 20;
inline constexpr std::uint64_t kMaxUnpackedBytes = 4ULL << 30;
inline constexpr std::uint64_t kMaxJarEntries = 500'000;
inline constexpr std::uint64_t kMaxCallBodyBytes = 16ULL << 20;
inline constexpr std::uint64_t kLeastMemoryLimitBytes = 1ULL << 20;

struct Limits {
  std::chrono::milliseconds timeout{30'000};  // One call into a plugin.
  std::uint64_t memory_bytes = 0;             // Live objects and metadata; 0 means a quarter of the heap.
  std::uint32_t threads = 256;
};

// One plugin's departures from the host's limits.
struct LimitOverrides {
  std::optional<std::chrono::milliseconds> timeout;
  std::optional<std::uint64_t> memory_bytes;
  std::optional<std::uint32_t> threads;

  bool operator==(const LimitOverrides&) const = default;
};

struct JvmOptions {
  std::string choice = "auto";         // "auto", "builtin", "system" or a JDK's home.
  std::string builtin_library;         // Where the built-in libjvm.so is; it need not exist.
  std::vector<std::string> arguments;  // The -J options, less the "-J".
  std::string classpath;               // As typed: "a.jar:lib/*".
};

struct LogLine;

struct Options {
  std::string root = ".";
  std::optional<std::string> state_dir;  // Empty for an ephemeral host, which keeps nothing.
  JvmOptions jvm;
  Limits limits;
  bool watch = false;
  // How a line of a plugin's stdout or stderr looks on the console, less its newline; by default "[name] text".
  std::function<std::string(const LogLine&)> format_line;
};

}  // namespace jarhost::host
