// Lists in one string.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace jarhost::vm {

// Leaves out empty parts.
inline std::vector<std::string> split_list(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find(separator, start), text.size());
    if (end > start) parts.emplace_back(text.substr(start, end - start));
  }
  return parts;
}

}  // namespace jarhost::vm
