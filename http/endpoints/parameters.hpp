// Typed query parameters. A value that does not fit is a Refusal that names it.
#pragma once

#include <fmt/core.h>

#include <charconv>
#include <cstdint>
#include <string_view>

#include "http/message.hpp"

namespace jarhost::http {

inline bool flag_parameter(const Request& request, std::string_view name, bool fallback) {
  const auto text = request.parameter(name);
  if (!text) return fallback;
  if (text->empty() || text == "true" || text == "1") return true;
  if (text == "false" || text == "0") return false;
  throw Refusal(400, fmt::format("{} must be true or false, not \"{}\"", name, *text));
}

inline std::uint64_t number_parameter(const Request& request, std::string_view name, std::uint64_t fallback) {
  const auto text = request.parameter(name);
  if (!text) return fallback;
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), number);
  if (error != std::errc() || end != text->data() + text->size()) {
    throw Refusal(400, fmt::format("{} must be a whole number, not \"{}\"", name, *text));
  }
  return number;
}

}  // namespace jarhost::http
