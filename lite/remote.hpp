// The commands that drive a running host.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace jarhost::lite {

struct Remote {
  std::string url = "http://127.0.0.1:8080";
  std::string token_file;
  std::string ca_file;
  bool json = false;
};

struct CallOptions {
  std::string path;
  std::string method;
  std::optional<std::string> data;  // The body; "@FILE" and "@-" read it from a file and from stdin.
  std::vector<std::string> headers;
};

struct ConfigOptions {
  std::vector<std::string> set;      // KEY=VALUE
  std::vector<std::string> secrets;  // KEY=VALUE, or KEY to read the value from stdin.
  std::vector<std::string> unset;
  // For these, 0 returns to the host's limit.
  std::optional<std::uint64_t> timeout_ms;
  std::optional<std::uint64_t> memory_bytes;
  std::optional<std::uint64_t> threads;
};

void print_token(const Remote& remote);
void deploy(const Remote& remote, const std::string& jar, const std::string& name);
void list_plugins(const Remote& remote);
void show_plugin(const Remote& remote, const std::string& name);
void print_logs(const Remote& remote, const std::string& name, std::uint64_t lines, bool follow);
void call_plugin(const Remote& remote, const std::string& name, const CallOptions& options);
void configure(const Remote& remote, const std::string& name, const ConfigOptions& options);
void roll_back(const Remote& remote, const std::string& name);
void remove_plugin(const Remote& remote, const std::string& name, bool chains);
void list_unloads(const Remote& remote, bool chains);

}  // namespace jarhost::lite
