#include "http/exchange.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>
#include "core/host/support/text.hpp"

#include "core/host/support/spare_buffers.hpp"
#include "http/access.hpp"
#include "http/endpoints/endpoints.hpp"
#include "http/text.hpp"

namespace jarhost::http {
namespace {

constexpr std::uint64_t kFormOverheadBytes = 64 << 10;
// Many clients together must not fill the memory. Small bodies are exempt, so that they always get through.
constexpr std::uint64_t kLargeBodyBytes = 64 << 10;
constexpr std::uint64_t kAllLargeBodiesBytes = 1 << 30;

int status_for(host::ErrorKind kind) {
  using enum host::ErrorKind;
  switch (kind) {
    case BadInput: return 400;
    case Forbidden: return 403;
    case NotFound: return 404;
    case Conflict: return 409;
    case TooLarge: return 413;
    case BadJar:
    case NoProvider: return 422;
    case Unavailable: return 503;
    case Timeout: return 504;
    case StorageFull: return 507;
    case PluginFailed:
    case Internal: break;
  }
  return 500;
}

struct PathMatch {
  std::string_view name;
  std::string_view rest;
};

std::optional<PathMatch> match_path(std::string_view pattern, std::string_view path) {
  constexpr std::string_view kName = "{name}";
  const std::size_t fixed = pattern.find('{');
  if (fixed == std::string_view::npos) return pattern == path ? std::optional(PathMatch{}) : std::nullopt;
  if (!path.starts_with(pattern.substr(0, fixed))) return std::nullopt;
  pattern.remove_prefix(fixed + kName.size());
  path.remove_prefix(fixed);
  const std::string_view name = path.substr(0, path.find('/'));
  path.remove_prefix(name.size());
  if (name.empty() || (pattern != "/{path}" && pattern != path)) return std::nullopt;
  return PathMatch{name, path};
}

// HEAD must be safe, and some of boot-pkg's GETs are not.
bool serves_head(const Route& route) { return route.method == "GET" && route.effect == Effect::Reads; }

}  // namespace

Exchange::~Exchange() {
  if (counted_ != 0) site_.large_body_bytes -= counted_;
  host::recycle_buffer(std::move(body_));
}

std::optional<Response> Exchange::find_route() {
  std::string allowed;
  for (const Route& route : routes()) {
    if (request_.audience == Audience::Public && !route.is_public) continue;
    const auto match = match_path(route.path, request_.path);
    if (!match) continue;
    if (route.method == request_.method || route.method == "*" || (request_.method == "HEAD" && serves_head(route))) {
      route_ = &route;
      rest_ = match->rest;
      plugin_ = route.name_parameter.empty() ? host::percent_decoded(match->name)
                                             : request_.parameter(route.name_parameter).value_or("");
      return std::nullopt;
    }
    allowed += fmt::format("{}{}{}", allowed.empty() ? "" : ", ", route.method, serves_head(route) ? ", HEAD" : "");
  }
  if (allowed.empty()) {
    return failure(404, fmt::format("nothing is served at {}; {}", request_.path,
                                    request_.audience == Audience::Public ? "plugins are under /p/NAME/"
                                                                          : "/openapi.json lists the endpoints"));
  }
  Response response = failure(405, fmt::format("{} takes {}, not {}", request_.path, allowed, request_.method));
  response.headers.emplace_back("Allow", allowed);
  return response;
}

std::optional<Response> Exchange::admit(std::optional<std::uint64_t> content_length) {
  if (auto unrouted = find_route()) return unrouted;
  has_token_ = presents_token(request_.header("Authorization").value_or(""), site_.token);
  if (const auto denial = check_access(*route_, request_, has_token_)) {
    Response response = failure(denial->status, denial->reason);
    return denial->confirmable ? confirmation_page(request_, *denial) : response;
  }
  if (!route_->name_parameter.empty() && plugin_.empty()) {
    throw Refusal(400, fmt::format("the query parameter {} is missing", route_->name_parameter));
  }
  if (plugin_.find('\0') != std::string::npos) throw Refusal(400, "a name cannot hold a NUL character");

  check_size(content_length.value_or(0));
  if (route_->body == Body::InMemory) {
    body_ = host::take_buffer(content_length.value_or(0));
    count_body();
  } else {
    std::optional<std::string_view> form_type;
    if (route_->body == Body::JarInForm) form_type = request_.header("Content-Type").value_or("");
    upload_ = std::make_unique<Upload>(site_.host.upload_dir(), form_type);
  }
  return std::nullopt;
}

void Exchange::check_size(std::uint64_t bytes) const {
  const bool jar = route_->body != Body::InMemory;
  const std::uint64_t limit = jar ? host::kMaxJarBytes : host::kMaxCallBodyBytes;
  if (bytes > limit + (route_->body == Body::JarInForm ? kFormOverheadBytes : 0)) {
    throw Refusal(413, fmt::format("{} may be at most {} MiB", jar ? "a jar" : "a request's body", limit >> 20));
  }
}

void Exchange::count_body() {
  if (body_.size() <= std::max(kLargeBodyBytes, counted_)) return;
  const std::uint64_t more = body_.size() - std::exchange(counted_, body_.size());
  if ((site_.large_body_bytes += more) > kAllLargeBodiesBytes) {
    throw Refusal(503, "the requests under way already hold 1 GiB of bodies");
  }
}

std::span<char> Exchange::room(std::size_t bytes) {
  if (upload_) return {};
  body_.resize(std::max<std::size_t>(body_.size(), received_ + bytes));
  return {body_.data() + received_, bytes};
}

void Exchange::receive(std::string_view bytes) {
  check_size(received_ + bytes.size());
  if (upload_) {
    upload_->receive(bytes);
  } else if (char* place = room(bytes.size()).data(); place != bytes.data()) {
    bytes.copy(place, bytes.size());
  }
  received_ += bytes.size();
  count_body();
}

Response Exchange::respond(host::Waiter* waiter) {
  if (upload_) {
    upload_->finish();
    if (plugin_.empty()) plugin_ = upload_->file_name();
  }
  request_.body = std::string_view(body_).substr(0, received_);
  if (!site_.ready && route_->access != Access::Open) site_.ready.wait(false);
  Response response = route_->handler({site_, request_, plugin_, rest_, has_token_, upload_.get(), waiter});
  upload_.reset();
  audit(response.status, response.fixed_headers == kTextHeaders ? std::string_view(response.body) : "done");
  return response;
}

Response Exchange::failure(const std::exception& error) const {
  if (const auto* refusal = dynamic_cast<const Refusal*>(&error)) return failure(refusal->status(), error.what());
  const auto* from_host = dynamic_cast<const host::Error*>(&error);
  const int status = from_host != nullptr ? status_for(from_host->kind()) : 500;
  if (request_.audience != Audience::Public) return failure(status, error.what());
  // The cause may name other plugins or quote an exception, which is not for the public. The host has logged it.
  return failure(status, status == 404 ? "there is no such plugin" : "the plugin could not answer");
}

Response Exchange::failure(int status, std::string_view reason) const {
  audit(status, reason);
  Response response;
  if (request_.audience != Audience::Public && request_.path.starts_with("/api/")) {
    response = problem_response(status, reason);
  } else {
    const std::string_view first_line = route_ != nullptr ? route_->failure : "";
    response = {.status = status, .body = fmt::format("{}{}{}\n", first_line, first_line.empty() ? "" : "\n", reason)};
  }
  if (status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer realm=\"jarhost\"");
  if (status == 503) response.headers.emplace_back("Retry-After", "1");
  return response;
}

void Exchange::audit(int status, std::string_view outcome) const {
  if (route_ != nullptr && route_->effect == Effect::Changes) {
    spdlog::info("audit: {} {} plugin={:?} client={} token={} status={} outcome={:?}", request_.method, route_->path,
                 plugin_, request_.client, has_token_, status, outcome);
  }
}

}  // namespace jarhost::http
