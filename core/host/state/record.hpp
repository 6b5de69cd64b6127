#pragma once

#include <string>
#include <vector>

#include "core/host/host.hpp"
#include "core/host/jars/bundle.hpp"

namespace jarhost::host {

inline constexpr std::size_t kKeptVersions = 5;

struct Version {
  std::uint64_t number = 0;
  Bundle bundle;
  std::string label;
  Timestamp installed;
  bool uploaded = false;
};

// All that is kept about an installed plugin.
struct Record {
  std::string name;
  std::vector<Version> versions;  // The running one first.
  std::uint64_t last_number = 0;
  std::string file;               // That it was last loaded from; empty after an upload.
  std::string stamp;              // Of that file, then.
  std::vector<Setting> settings;  // By key.
  LimitOverrides limits;
  bool set_aside = false;

  [[nodiscard]] bool is_current(const Bundle& bundle) const {
    return !versions.empty() && bundle.same_content(versions.front().bundle);
  }
  void add_version(const OpenBundle& opened, bool uploaded);
  void reconfigure(const Reconfiguration& change);  // Throws if the change is not sound.
};

// The name less any ".jar"; throws if it cannot name a plugin.
std::string plugin_name(std::string_view name);
std::string_view without_jar_suffix(std::string_view name);

}  // namespace jarhost::host
