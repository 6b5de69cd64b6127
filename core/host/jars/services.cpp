#include "core/host/jars/services.hpp"

#include <algorithm>
#include <set>

#include "core/host/support/fail.hpp"
#include "core/host/support/text.hpp"

namespace jarhost::host {
namespace {

// Anything outside ASCII passes here; if it is no letter, the class will be reported as missing.
bool is_class_name(std::string_view name) {
  const auto starts = [](unsigned char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c >= 0x80;
  };
  const auto continues = [&](unsigned char c) { return starts(c) || (c >= '0' && c <= '9') || c == '.'; };
  return starts(name.front()) && std::ranges::all_of(name, continues);
}

}  // namespace

void parse_services(std::string_view text, std::string_view where, std::vector<std::string>& providers) {
  if (text.find('\0') != std::string_view::npos) fail(ErrorKind::BadJar, "{} is not UTF-8; save it as UTF-8", where);
  std::set<std::string> seen(providers.begin(), providers.end());
  std::size_t number = 0;
  for (const std::string_view line : lines_of(text)) {
    ++number;
    const std::string_view name = trimmed(line.substr(0, line.find('#')));
    if (name.empty()) continue;
    if (!is_class_name(name)) {
      fail(ErrorKind::BadJar, "{}, line {}: '{}' is not a class name; write one name to a line", where, number,
           printable(name.substr(0, 200)));
    }
    if (seen.emplace(name).second) providers.emplace_back(name);
  }
}

}  // namespace jarhost::host
