#include "http/text.hpp"

#include <fmt/core.h>

#include "core/host/support/text.hpp"

namespace jarhost::http {

std::string decode_form(std::string_view text) { return host::percent_decoded(host::replaced(text, '+', ' ')); }

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    escaped += special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

Authority split_authority(std::string_view text) {
  if (!text.starts_with('[')) {
    const std::string_view host = take_until(text, ':');
    return {host, text};
  }
  text.remove_prefix(1);
  const std::string_view host = take_until(text, ']');
  take_until(text, ':');
  return {host, text};
}

std::string join_authority(std::string_view host, unsigned port) {
  return host.find(':') == std::string_view::npos ? fmt::format("{}:{}", host, port)
                                                  : fmt::format("[{}]:{}", host, port);
}

}  // namespace jarhost::http
