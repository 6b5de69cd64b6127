#pragma once

#include <cstdint>
#include <functional>
#include <istream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace jarhost::http {

struct ClientRequest {
  std::string method;
  std::string target;  // Encoded; it follows the URL's own path.
  std::vector<std::pair<std::string, std::string>> headers{};
  std::istream* body = nullptr;
  std::uint64_t body_size = 0;
  std::function<void(std::uint64_t sent)> on_progress{};
  // If set, a successful response's body goes here as it arrives, instead of into ClientResponse::body.
  std::function<void(std::string_view)> on_body{};
};

struct ClientResponse {
  int status = 0;
  std::string content_type;
  std::string body;

  [[nodiscard]] bool ok() const { return status < 400; }
};

class NoAnswer : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Makes one request of the host at an http or https `url`, trusting `ca_file` if given, else the system's authorities.
// Throws std::invalid_argument for a bad URL, and NoAnswer if no response came.
ClientResponse fetch(std::string_view url, const std::string& ca_file, const ClientRequest& request);

}  // namespace jarhost::http
