#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "http/site.hpp"

namespace jarhost::http {

struct ServerOptions {
  std::string bind = "127.0.0.1";
  std::uint16_t port = 8080;
  std::string public_listener;  // ADDR:PORT, or empty for none.
  std::string tls_certificate;  // PEM files; with them, both listeners speak only TLS.
  std::string tls_key;
  std::chrono::milliseconds client_timeout{30'000};
};

class Server {
 public:
  // Binds the listeners, or throws an error that names the option to change. Clients queue until start().
  explicit Server(const ServerOptions& options);

  void start(Site& site);
  // Stops accepting, and waits up to `grace` for the requests under way to be answered.
  void stop(std::chrono::milliseconds grace);

  [[nodiscard]] std::string url() const;
  [[nodiscard]] std::string public_url() const;  // Empty without that listener.

 private:
  struct Parts;
  Parts& parts_;  // Never freed: a thread that is stuck in a plugin may come back at any time.
};

}  // namespace jarhost::http
