#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "http/route.hpp"

namespace jarhost::http {

// One request's way from its head to its response: routing, access, the body, the handler and the audit line.
// Whatever a step throws, failure() turns into the response.
class Exchange {
 public:
  Exchange(Site& site, Request& request) : site_(site), request_(request) {}
  ~Exchange();
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;

  // Decides from the head alone whether the request may go on. If not, returns the response.
  std::optional<Response> admit(std::optional<std::uint64_t> content_length);
  // Where the body's next bytes, at most that many, may be put to save receive() copying them. Empty for an upload.
  std::span<char> room(std::size_t bytes);
  void receive(std::string_view bytes);
  Response respond(host::Waiter* waiter);
  [[nodiscard]] Response failure(const std::exception& error) const;

  // These two are known once the request is admitted.
  [[nodiscard]] Effect effect() const { return route_->effect; }
  [[nodiscard]] const std::string& plugin() const { return plugin_; }

 private:
  std::optional<Response> find_route();
  void count_body();
  void check_size(std::uint64_t bytes) const;
  [[nodiscard]] Response failure(int status, std::string_view reason) const;
  void audit(int status, std::string_view outcome) const;

  Site& site_;
  Request& request_;
  const Route* route_ = nullptr;
  std::string plugin_;
  std::string_view rest_;
  bool has_token_ = false;
  std::uint64_t received_ = 0;
  std::uint64_t counted_ = 0;  // This request's share of Site::large_body_bytes.
  std::string body_;           // Only the first `received_` bytes are this request's.
  std::unique_ptr<Upload> upload_;
};

}  // namespace jarhost::http
