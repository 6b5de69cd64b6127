// Who may do what.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "http/route.hpp"

namespace jarhost::http {

inline constexpr std::string_view kWayIn = "send `Authorization: Bearer TOKEN`; `jarhost token` prints the token";

struct Denial {
  int status;
  std::string reason;        // Names the rule and the way in.
  bool confirmable = false;  // A person followed a link from another site, and may confirm.
};

// Whether an Authorization header's value holds the token. Takes the same time wherever they differ.
bool presents_token(std::string_view authorization, std::string_view token);

std::optional<Denial> check_access(const Route& route, const Request& request, bool has_token);

// A page whose button repeats the request from our own origin.
Response confirmation_page(const Request& request, const Denial& denial);

}  // namespace jarhost::http
