#include "http/message.hpp"

#include "http/text.hpp"

namespace jarhost::http {

std::optional<std::string_view> Request::header(std::string_view name) const {
  for (const host::HeaderView& field : headers) {
    if (equals_ignoring_case(field.name, name)) return field.value;
  }
  return std::nullopt;
}

std::optional<std::string> Request::parameter(std::string_view name) const {
  for (std::string_view rest = query; !rest.empty();) {
    std::string_view pair = take_until(rest, '&');
    if (take_until(pair, '=') == name) return decode_form(pair);
  }
  return std::nullopt;
}

}  // namespace jarhost::http
