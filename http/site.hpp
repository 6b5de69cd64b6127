#pragma once

#include <atomic>
#include <string>

#include "core/host/host.hpp"

namespace jarhost::http {

// What all requests share.
struct Site {
  host::Host& host;
  std::string token;
  // False while the installed plugins are starting. Requests that need them wait on it.
  std::atomic<bool> ready{false};
};

}  // namespace jarhost::http
