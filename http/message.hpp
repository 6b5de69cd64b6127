// Requests and responses as routes see them, free of sockets and of Beast.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/host/call.hpp"

namespace jarhost::http {

// Who can reach the listener that a request came in on.
enum class Audience {
  Loopback,  // This machine only.
  Remote,    // Any other --bind address.
  Public,    // The --public listener.
};

// The views point into the connection's buffers, and last until the response is sent.
struct Request {
  std::string_view method;
  std::string_view path;   // Still percent-encoded.
  std::string_view query;  // Likewise, without the "?".
  std::span<const host::HeaderView> headers;
  std::string_view body;
  Audience audience = Audience::Loopback;
  bool tls = false;
  std::string_view client;  // Its address.

  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const;
  // The first query parameter of that name, decoded.
  [[nodiscard]] std::optional<std::string> parameter(std::string_view name) const;
};

// Ready-made header lines, so that the usual reply formats none.
#define JARHOST_OWN_REPLY(type) \
  "Content-Type: " type "\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n"
inline constexpr std::string_view kTextHeaders = JARHOST_OWN_REPLY("text/plain; charset=utf-8");
inline constexpr std::string_view kJsonHeaders = JARHOST_OWN_REPLY("application/json");

struct Response {
  int status = 200;
  std::string_view fixed_headers = kTextHeaders;
  std::string body{};
  std::vector<std::pair<std::string, std::string>> headers{};
  // If set, the body has no end: this is asked for more several times a second, until the client leaves.
  std::function<std::string()> more{};
};

// A request that HTTP itself turns down; what the host turns down is a host::Error.
class Refusal : public std::runtime_error {
 public:
  Refusal(int status, const std::string& message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] int status() const { return status_; }

 private:
  int status_;
};

}  // namespace jarhost::http
