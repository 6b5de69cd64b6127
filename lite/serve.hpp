#pragma once

#include <string>

#include "core/host/options.hpp"
#include "http/transport/server.hpp"

namespace jarhost::lite {

struct ServeOptions {
  host::Options host;
  http::ServerOptions server;
  std::string token_file;
  std::string log_level = "info";
  std::string log_format = "text";
};

// Runs the host until SIGTERM or SIGINT.
void serve(ServeOptions options);

}  // namespace jarhost::lite
