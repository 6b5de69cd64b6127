#pragma once

#include <span>
#include <string>
#include <string_view>

#include "http/message.hpp"
#include "http/site.hpp"
#include "http/upload.hpp"

namespace jarhost::http {

// All that a handler works with.
struct Call {
  Site& site;
  const Request& request;
  std::string_view plugin;  // The name in the path, or in the route's `name_parameter`; decoded.
  std::string_view rest;    // What "{path}" matched, with its leading slash.
  bool has_token;
  const Upload* upload;
  host::Waiter* waiter;
};

enum class Access {
  Open,   // Probes and static files.
  Local,  // Needs the token, except on a loopback listener from a client on this machine.
  Token,
};

enum class Effect {
  Reads,
  RunsPlugin,  // Usually quick, so it starts on the thread that read the request.
  Changes,     // Takes a while, and leaves an audit line.
};

enum class Body { InMemory, Jar, JarInForm };

struct Route {
  std::string_view method;  // "*" for any.
  std::string_view path;    // "{name}" matches one segment; a final "/{path}" matches the rest, or nothing.
  Response (*handler)(const Call&);
  Access access;
  Effect effect = Effect::Reads;
  std::string_view failure{};  // The first line of a boot-pkg endpoint's failure.
  std::string_view name_parameter{};
  Body body = Body::InMemory;
  bool is_public = false;  // Also served by the --public listener.
};

std::span<const Route> routes();

}  // namespace jarhost::http
