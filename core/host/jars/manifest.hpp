#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace jarhost::host {

// META-INF/MANIFEST.MF. Lines that are not attributes are skipped.
class Manifest {
 public:
  explicit Manifest(std::string_view text = {});

  // The attribute in the named section, else in the main one. The attribute's case does not matter.
  [[nodiscard]] std::optional<std::string> find(std::string_view attribute, const std::string& section = {}) const;

 private:
  std::map<std::pair<std::string, std::string>, std::string> values_;  // By section and lower-case attribute.
};

}  // namespace jarhost::host
