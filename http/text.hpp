// The small pieces of URL and header syntax that routes, access rules and the client share.
#pragma once

#include <strings.h>

#include <string>
#include <string_view>

namespace jarhost::http {

inline bool equals_ignoring_case(std::string_view a, std::string_view b) {
  return a.size() == b.size() && strncasecmp(a.data(), b.data(), a.size()) == 0;
}

// Removes and returns what precedes the first `separator`, which is dropped; all of `text` if there is none.
inline std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(head.size() == text.size() ? head.size() : head.size() + 1);
  return head;
}

// Percent-decodes, with "+" for a space.
std::string decode_form(std::string_view text);
std::string escape_html(std::string_view text);

struct Authority {
  std::string_view host;  // Without an IPv6 address's brackets.
  std::string_view port;  // Empty if absent.
};
Authority split_authority(std::string_view text);
std::string join_authority(std::string_view host, unsigned port);

}  // namespace jarhost::http
