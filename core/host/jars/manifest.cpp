#include "core/host/jars/manifest.hpp"

#include "core/host/support/text.hpp"

namespace jarhost::host {

Manifest::Manifest(std::string_view text) {
  std::vector<std::string> unfolded;
  for (const std::string_view line : lines_of(text)) {
    if (line.starts_with(' ') && !unfolded.empty()) {
      unfolded.back() += line.substr(1);
    } else {
      unfolded.emplace_back(line);
    }
  }
  std::string section;
  bool after_blank_line = false;
  for (const std::string_view line : unfolded) {
    const std::size_t colon = line.find(':');
    if (colon != std::string_view::npos) {
      std::string attribute = lower_case(line.substr(0, colon));
      const std::string_view value = trimmed(line.substr(colon + 1));
      if (after_blank_line && attribute == "name") {
        section = value;
      } else if (!attribute.ends_with("-digest")) {  // A signed jar has one for every entry.
        values_[{section, std::move(attribute)}] = value;
      }
    }
    after_blank_line = line.empty();
  }
}

std::optional<std::string> Manifest::find(std::string_view attribute, const std::string& section) const {
  const std::string key = lower_case(attribute);
  auto found = values_.find({section, key});
  if (found == values_.end()) found = values_.find({{}, key});
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace jarhost::host
