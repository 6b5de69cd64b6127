#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/host/error.hpp"

namespace jarhost::host {

// Whoever waits for a call. A call runs on its caller's thread, which a stuck plugin may never give back.
class Waiter {
 public:
  // Runs at most once, on the host's watchdog thread, when the call is past its deadline and has not returned even
  // though it was interrupted. Answer the client here, without blocking. It never overlaps or follows the call's
  // return; should the call return after all, it throws, and that second answer is to be dropped.
  virtual void abandon(const Error& error) = 0;

 protected:
  ~Waiter() = default;
};

struct HeaderView {
  std::string_view name;
  std::string_view value;
};

// A request for a plugin's handler. The views need only last until the call returns.
struct Request {
  std::string_view method;
  std::string_view path;   // What follows /p/NAME, still percent-encoded; empty counts as "/".
  std::string_view query;  // Still encoded, without the "?".
  std::span<const HeaderView> headers;
  std::string_view body;
};

// The status is within 200..599, header names are tokens, and header values hold no control character.
struct Response {
  int status = 200;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;
};

}  // namespace jarhost::host
