#pragma once

#include <string>
#include <string_view>

#include "http/message.hpp"

namespace jarhost::http {

std::string_view reason_phrase(int status);

constexpr bool allows_body(int status) { return status != 204 && status != 304; }

// Replaces `out` with the status line and headers. `connection` is that header's value, or empty for none.
void format_head(const Response& response, std::string_view connection, std::string& out);

}  // namespace jarhost::http
