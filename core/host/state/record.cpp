#include "core/host/state/record.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "core/host/support/fail.hpp"
#include "core/host/support/text.hpp"

namespace jarhost::host {
namespace {

constexpr std::size_t kLongestName = 250;
constexpr std::size_t kMostSettings = 1000;
constexpr std::size_t kLargestValue = 64 << 10;

bool is_plain_text(std::string_view text) {
  return printable(text) == text && text.find('\t') == std::string_view::npos;
}

bool looks_secret(std::string_view key) {
  static constexpr std::array<std::string_view, 6> kWords{"password", "passwd", "passphrase",
                                                          "secret",   "token",  "credential"};
  const std::string lower = lower_case(key);
  return lower.ends_with("key") ||
         std::ranges::any_of(kWords, [&](std::string_view word) { return lower.find(word) != std::string::npos; });
}

void check_setting(const Setting& setting) {
  if (setting.key.empty() || setting.key.size() > kLongestName || !is_plain_text(setting.key)) {
    fail(ErrorKind::BadInput, "a setting's key must be 1 to {} bytes of UTF-8 without control characters",
         kLongestName);
  }
  if (setting.value.size() > kLargestValue) {
    fail(ErrorKind::TooLarge, "the value of '{}' is past the limit of {}", setting.key, in_units(kLargestValue));
  }
}

template <class Limit>
void change_limit(std::optional<Limit>& limit, const std::optional<Limit>& wanted) {
  if (wanted) limit = *wanted == Limit{} ? std::nullopt : wanted;
}

}  // namespace

void Record::add_version(const OpenBundle& opened, bool uploaded) {
  const std::string label = printable(opened.archives.front()->manifest().find("Implementation-Version").value_or(""));
  versions.insert(versions.begin(), {++last_number, opened.bundle, label, std::chrono::system_clock::now(), uploaded});
  versions.resize(std::min(versions.size(), kKeptVersions));
}

void Record::reconfigure(const Reconfiguration& change) {
  std::map<std::string, Setting> by_key;
  for (const Setting& setting : settings) by_key[setting.key] = setting;
  for (const std::string& key : change.unset) by_key.erase(key);
  for (const Setting& setting : change.set) {
    check_setting(setting);
    Setting& stored = by_key[setting.key];
    stored = {setting.key, setting.value, stored.secret || setting.secret || looks_secret(setting.key)};
  }
  if (by_key.size() > kMostSettings) fail(ErrorKind::TooLarge, "a plugin can have at most {} settings", kMostSettings);
  if (const std::uint64_t memory = change.limits.memory_bytes.value_or(0);
      memory != 0 && memory < kLeastMemoryLimitBytes) {
    fail(ErrorKind::BadInput, "the memory limit must be at least {}", in_units(kLeastMemoryLimitBytes));
  }
  change_limit(limits.timeout, change.limits.timeout);
  change_limit(limits.memory_bytes, change.limits.memory_bytes);
  change_limit(limits.threads, change.limits.threads);
  settings.clear();
  for (auto& [key, setting] : by_key) settings.push_back(std::move(setting));
}

std::string_view without_jar_suffix(std::string_view name) {
  constexpr std::size_t kSuffix = 4;
  return name.size() >= kSuffix && lower_case(name.substr(name.size() - kSuffix)) == ".jar"
             ? name.substr(0, name.size() - kSuffix)
             : name;
}

std::string plugin_name(std::string_view name) {
  name = without_jar_suffix(name);
  if (name.empty() || name == "." || name == ".." || name.size() > kLongestName ||
      name.find('/') != std::string_view::npos || !is_plain_text(name)) {
    fail(ErrorKind::BadInput,
         "'{}' cannot name a plugin: a name is 1 to {} bytes of UTF-8, without slashes or control "
         "characters",
         printable(name.substr(0, kLongestName)), kLongestName);
  }
  return std::string(name);
}

}  // namespace jarhost::host
