#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "core/host/host.hpp"

namespace jarhost::http {

// What all requests share.
struct Site {
  host::Host& host;
  std::string token;
  // False while the installed plugins are starting. Requests that need them wait on it.
  std::atomic<bool> ready{false};
  std::atomic<std::uint64_t> large_body_bytes{0};  // In memory now, of all requests together.
};

}  // namespace jarhost::http
