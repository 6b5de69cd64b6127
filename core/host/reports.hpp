// What the host tells about itself: plain values, taken at one moment. All text is UTF-8.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/host/options.hpp"

namespace jarhost::host {

using Timestamp = std::chrono::system_clock::time_point;

enum class PluginState {
  Running,
  Restarting,  // It was stopped by force, and comes back in a fresh loader after a pause.
  Failed,      // It did not start when the host did; deploying, configuring or rolling back tries again.
  SetAside,    // The process died while it was starting, so it is not started again unasked.
};
std::string_view name_of(PluginState state);  // "running", "restarting", "failed", "set-aside"

struct VersionInfo {
  std::uint64_t number = 0;  // Counts from 1 for each plugin.
  std::string sha256;
  std::string label;  // The manifest's Implementation-Version, if any.
  std::uint64_t jar_bytes = 0;
  Timestamp installed;
};

struct Setting {
  std::string key;
  std::string value;  // Empty in a report when the setting is secret.
  bool secret = false;
};

inline constexpr std::array kLatencyBoundsSeconds{0.0001, 0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0};

struct CallStats {
  std::uint64_t calls = 0;
  std::uint64_t errors = 0;
  std::uint64_t timeouts = 0;
  std::uint64_t in_flight = 0;
  double total_seconds = 0;
  std::array<std::uint64_t, kLatencyBoundsSeconds.size() + 1> latency_buckets{};  // Not cumulative.
};

// A figure is absent where the JVM in use cannot measure it.
struct Usage {
  std::uint64_t classes = 0;
  std::optional<std::uint64_t> threads;
  std::optional<double> cpu_seconds;
  std::optional<std::uint64_t> allocated_bytes;
  std::optional<std::uint64_t> live_bytes;
  std::optional<std::uint64_t> metadata_bytes;
};

struct PluginInfo {
  std::string name;
  PluginState state = PluginState::Running;
  std::string problem;       // Why it is not running.
  std::string url;           // The original's file: URL; for an upload, that of the stored copy.
  std::string class_loader;  // The loader's toString().
  bool child_first = false;
  VersionInfo version;
  std::vector<VersionInfo> history;         // The versions a rollback can reach, newest first.
  std::vector<std::string> boot_providers;  // Class names of com.demo.spi.BootSpi providers in the jar.
  std::string handler;                      // Class name of the jarhost.spi.Plugin provider, or empty.
  std::vector<Setting> settings;
  Limits limits;  // Those in force.
  LimitOverrides limit_overrides;
  std::uint64_t restarts = 0;
  CallStats stats;  // Kept across swaps.
  Usage usage;
};

enum class UnloadOutcome {
  Pending,   // Dropped; the collection that will tell has not run yet.
  Freed,     // Its classes are gone.
  Pinned,    // Something still refers to it.
  Draining,  // One of its calls or threads has not ended yet.
};
std::string_view name_of(UnloadOutcome outcome);  // "pending", "freed", "pinned", "draining"

struct UnloadAction {
  std::string verb;    // "tidied", "stopped", "revoked" or "left"
  std::string kind;    // "thread", "JDBC driver", ...
  std::string detail;  // A thread's name, a class name, ...
};

struct UnloadReport {
  std::uint64_t id = 0;
  std::string plugin;
  std::uint64_t version = 0;
  std::string reason;  // "unload", "swap", "rollback", "configuration", "restart", "failed start"
  Timestamp time;
  UnloadOutcome outcome = UnloadOutcome::Pending;
  std::uint64_t classes = 0;      // Defined by the plugin's loader.
  std::uint64_t freed_bytes = 0;  // Of the method area.
  std::chrono::microseconds duration{};
  std::vector<UnloadAction> actions;
  std::vector<std::vector<std::string>> chains;  // From a GC root to the plugin, one step a line; only on request.
};

struct LoaderInfo {
  std::string name;    // "bootstrap", "platform", "app", a plugin's name, or a class name.
  std::string plugin;  // Empty unless the loader is a plugin's, or below one.
  int parent = -1;     // An index into VmInfo::loaders; -1 for the bootstrap loader.
  std::uint64_t classes = 0;
  bool unloaded = false;  // Its plugin is unloaded, and it is pinned or not collected yet.
};

struct MemorySpace {
  std::string name;
  bool heap = false;
  std::uint64_t used = 0;
  std::uint64_t committed = 0;
  std::optional<std::uint64_t> max;
};

struct CollectorInfo {
  std::string name;
  std::uint64_t collections = 0;
  double seconds = 0;
};

struct VmInfo {
  std::vector<LoaderInfo> loaders;  // Empty unless asked for.
  std::uint64_t loaded_classes = 0;
  std::uint64_t unloaded_classes = 0;
  std::uint64_t method_area_bytes = 0;
  std::uint64_t compiled_code_bytes = 0;
  std::uint64_t threads = 0;
  std::vector<MemorySpace> spaces;
  std::vector<CollectorInfo> collectors;
};

struct JvmInfo {
  bool builtin = false;
  std::string name;     // java.vm.name
  std::string version;  // java.version
  std::string home;
  std::vector<std::string> notices;  // Guarantees that this JVM does not give; to be shown at start.
};

struct SystemProperty {
  std::string key;
  std::string value;
  bool from_jvm = false;  // False if the operator or a plugin set it, so that it may be a secret.
};

struct LogLine {
  std::uint64_t sequence = 0;  // Rises through the whole host.
  Timestamp time;
  std::string plugin;
  std::string source;  // "stdout", "stderr", "jul", "logger" or "host"
  std::string level;   // "debug", "info", "warn" or "error"
  std::string text;
};

// What `jarhost check` found in a jar that would load.
struct JarReport {
  std::vector<std::string> boot_providers;
  std::string handler;
  std::vector<std::string> warnings;
};

}  // namespace jarhost::host
