// /p/NAME/...: the way from HTTP to a plugin's handler and back.
#include <algorithm>
#include <array>

#include "http/endpoints/endpoints.hpp"
#include "http/text.hpp"

namespace jarhost::http {
namespace {

// Beside the console, a plugin's page gets an origin of its own, from which it can read neither token nor API.
constexpr std::string_view kSandboxHeaders =
    "Content-Security-Policy: sandbox allow-scripts allow-forms allow-popups allow-modals allow-downloads\r\n"
    "X-Content-Type-Options: nosniff\r\n";

// The connection's own business: a plugin that set one could break the framing of later responses.
bool is_transport_header(const std::pair<std::string, std::string>& header) {
  static constexpr std::array<std::string_view, 7> kNames{"Connection", "Content-Length",    "Date",   "Keep-Alive",
                                                          "Trailer",    "Transfer-Encoding", "Upgrade"};
  return std::ranges::any_of(kNames, [&](std::string_view name) { return equals_ignoring_case(name, header.first); });
}

}  // namespace

Response call_handler(const Call& call) {
  const Request& request = call.request;
  host::Request forwarded{request.method, call.rest, request.query, request.headers, request.body};
  std::vector<host::HeaderView> without_token;
  if (call.has_token) {  // It is the host's secret, which a plugin might log or pass on.
    std::ranges::copy_if(request.headers, std::back_inserter(without_token), [](const host::HeaderView& header) {
      return !equals_ignoring_case(header.name, "Authorization");
    });
    forwarded.headers = without_token;
  }
  host::Response answer = call.site.host.handle(call.plugin, forwarded, call.waiter);
  std::erase_if(answer.headers, is_transport_header);
  return {answer.status, request.audience == Audience::Public ? "" : kSandboxHeaders, std::move(answer.body),
          std::move(answer.headers)};
}

}  // namespace jarhost::http
