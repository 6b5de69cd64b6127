#include "http/access.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <openssl/crypto.h>

#include "http/text.hpp"

namespace jarhost::http {
namespace {

// A web page can point a name of its own at 127.0.0.1, so only names that always mean this machine count.
bool is_loopback_name(std::string_view name) {
  constexpr std::string_view kSubdomain = ".localhost";
  if (name == "127.0.0.1" || name == "::1") return true;
  if (name.ends_with('.')) name.remove_suffix(1);
  if (equals_ignoring_case(name, "localhost")) return true;
  if (name.size() > kSubdomain.size() &&
      equals_ignoring_case(name.substr(name.size() - kSubdomain.size()), kSubdomain)) {
    return true;
  }
  in_addr address{};
  return inet_pton(AF_INET, std::string(name).c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == 127;
}

bool is_own_url(std::string_view url, const Request& request) {
  const std::string_view scheme = request.tls ? "https://" : "http://";
  if (!url.starts_with(scheme)) return false;
  url.remove_prefix(scheme.size());
  return equals_ignoring_case(take_until(url, '/'), request.header("Host").value_or(""));
}

// The header which shows that another site's page sent the request, or nothing.
std::string_view sign_of_another_site(const Request& request) {
  const auto site = request.header("Sec-Fetch-Site");
  if (site && site != "same-origin" && site != "none") return "Sec-Fetch-Site";
  if (const auto origin = request.header("Origin"); origin && !is_own_url(*origin, request)) return "Origin";
  // Browsers too old for Sec-Fetch-Site.
  if (const auto page = request.header("Referer"); page && !site && !is_own_url(*page, request)) return "Referer";
  return {};
}

bool is_prefetch(const Request& request) {
  return request.header("Sec-Purpose") || request.header("Purpose") == "prefetch";
}

std::optional<Denial> check_local_client(const Request& request) {
  if (const auto host = request.header("Host"); host && !is_loopback_name(split_authority(*host).host)) {
    return Denial{403, fmt::format("Without the token, the Host header must be a loopback name, and it is \"{}\". "
                                   "Use localhost or 127.0.0.1, or {}.",
                                   *host, kWayIn)};
  }
  for (const std::string_view name : {"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP"}) {
    if (!request.header(name)) continue;
    return Denial{403, fmt::format("A request that came through a proxy (it has {}) needs the token. "
                                   "Point the proxy at a --public listener, or {}.",
                                   name, kWayIn)};
  }
  if (const std::string_view sign = sign_of_another_site(request); !sign.empty()) {
    return Denial{403,
                  fmt::format("Another site's page sent this request (its {} header says so). "
                              "Type the URL into the address bar, or {}.",
                              sign, kWayIn),
                  request.method == "GET" && request.header("Sec-Fetch-Mode") == "navigate"};
  }
  return std::nullopt;
}

}  // namespace

bool presents_token(std::string_view authorization, std::string_view token) {
  if (!equals_ignoring_case(take_until(authorization, ' '), "Bearer")) return false;
  while (authorization.starts_with(' ')) authorization.remove_prefix(1);
  return authorization.size() == token.size() && CRYPTO_memcmp(authorization.data(), token.data(), token.size()) == 0;
}

std::optional<Denial> check_access(const Route& route, const Request& request, bool has_token) {
  if (route.access == Access::Open || request.audience == Audience::Public) return std::nullopt;
  if (route.effect != Effect::Reads && is_prefetch(request)) {
    return Denial{403, "A prefetch (Sec-Purpose) may not run or change a plugin. Open the URL itself."};
  }
  if (has_token) return std::nullopt;
  if (route.access == Access::Local && request.audience == Audience::Loopback) return check_local_client(request);

  const std::string_view rule = route.access == Access::Token
                                    ? "This endpoint always needs the token"
                                    : "This listener is not on a loopback address, so it needs the token";
  const std::string_view found = request.header("Authorization") ? ", and the one sent is wrong" : "";
  return Denial{401, fmt::format("{}{}: {}.", rule, found, kWayIn)};
}

Response confirmation_page(const Request& request, const Denial& denial) {
  std::string fields;
  for (std::string_view rest = request.query; !rest.empty();) {
    std::string_view pair = take_until(rest, '&');
    const std::string name = decode_form(take_until(pair, '='));
    fields +=
        fmt::format(R"(<input type="hidden" name="{}" value="{}">)", escape_html(name), escape_html(decode_form(pair)));
  }
  return {.status = denial.status,
          .fixed_headers = JARHOST_OWN_REPLY("text/html; charset=utf-8") "X-Frame-Options: DENY\r\n"
                           "Cross-Origin-Opener-Policy: same-origin\r\n"
                           "Content-Security-Policy: default-src 'none'; style-src 'self'; frame-ancestors 'none'\r\n",
          .body = fmt::format(R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><title>jarhost: confirm</title><link rel="stylesheet" href="/console/style.css">
<main class="prompt"><h1>Send this request to jarhost?</h1><p><code>GET {0}{1}{2}</code></p><p>{3}</p>
<form action="{0}">{4}<button class="primary">Confirm</button></form></main></html>
)",
                              escape_html(request.path), request.query.empty() ? "" : "?", escape_html(request.query),
                              escape_html(denial.reason), fields)};
}

}  // namespace jarhost::http
