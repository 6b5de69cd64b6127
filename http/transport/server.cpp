#include "http/transport/server.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <boost/asio/post.hpp>
#include <charconv>
#include <list>
#include <stdexcept>

#include "http/text.hpp"
#include "http/transport/listener.hpp"

namespace jarhost::http {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;

constexpr std::chrono::milliseconds kSweepInterval{500};

asio::ssl::context make_tls_context(const ServerOptions& options) {
  asio::ssl::context context(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  boost::system::error_code error;
  context.use_certificate_chain_file(options.tls_certificate, error);
  if (error) {
    throw std::runtime_error(
        fmt::format("--tls-cert {} is no readable PEM certificate: {}", options.tls_certificate, error.message()));
  }
  context.use_private_key_file(options.tls_key, asio::ssl::context::pem, error);
  if (error || SSL_CTX_check_private_key(context.native_handle()) != 1) {
    throw std::runtime_error(fmt::format("--tls-key {} is not the certificate's key in readable PEM: {}",
                                         options.tls_key, error ? error.message() : "it is of another kind"));
  }
  return context;
}

tcp::endpoint resolve(asio::io_context& io, const std::string& name, std::uint16_t port, std::string_view option) {
  boost::system::error_code error;
  const asio::ip::address address = asio::ip::make_address(name == "localhost" ? "127.0.0.1" : name, error);
  if (!error) return {address, port};
  const auto found = tcp::resolver(io).resolve(name, "", error);
  if (error) throw std::runtime_error(fmt::format("{}: cannot resolve \"{}\": {}", option, name, error.message()));
  return {found.begin()->endpoint().address(), port};
}

tcp::endpoint resolve_public(asio::io_context& io, const std::string& text) {
  const auto [name, digits] = split_authority(text);
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), port);
  if (name.empty() || error != std::errc() || end != digits.end()) {
    throw std::runtime_error(fmt::format("--public takes ADDR:PORT, as in 0.0.0.0:8000, not \"{}\"", text));
  }
  return resolve(io, std::string(name), port, "--public");
}

[[noreturn]] void throw_cannot_listen(const tcp::endpoint& endpoint, const boost::system::error_code& error,
                                      std::string_view option) {
  throw std::runtime_error(fmt::format("cannot listen on {}: {}; choose another with {}",
                                       join_authority(endpoint.address().to_string(), endpoint.port()), error.message(),
                                       option));
}

}  // namespace

struct Server::Parts {
  explicit Parts(const ServerOptions& options) : pool(options.client_timeout) {}

  [[nodiscard]] boost::system::error_code try_listen(const tcp::endpoint& endpoint, Audience audience) {
    try {
      listeners.emplace_back(pool, endpoint, audience, tls ? &*tls : nullptr);
      return {};
    } catch (const boost::system::system_error& error) {
      return error.code();
    }
  }

  void enforce_deadlines() {
    const std::lock_guard lock(pool.mutex);
    const Clock::time_point now = Clock::now();
    for (Connection* connection : pool.open) connection->enforce_deadline(now);
  }

  void sweep() {
    enforce_deadlines();
    sweeper.expires_after(kSweepInterval);
    sweeper.async_wait([this](const boost::system::error_code&) { sweep(); });
  }

  ConnectionPool pool;
  asio::steady_timer sweeper{pool.loops.first().io()};
  std::optional<asio::ssl::context> tls;
  std::list<Listener> listeners;
};

Server::Server(const ServerOptions& options) : parts_(*new Parts(options)) {
  asio::io_context& io = parts_.pool.loops.first().io();
  if (!options.tls_certificate.empty()) parts_.tls.emplace(make_tls_context(options));

  const tcp::endpoint endpoint = resolve(io, options.bind, options.port, "--bind");
  if (const auto error =
          parts_.try_listen(endpoint, endpoint.address().is_loopback() ? Audience::Loopback : Audience::Remote)) {
    const bool port_trouble = error == asio::error::address_in_use || error == asio::error::access_denied;
    throw_cannot_listen(endpoint, error, port_trouble ? "--port" : "--bind");
  }
  if (endpoint.address() == asio::ip::address_v4::loopback()) {
    // The machine may lack ::1. But if another program has the chosen port there, "localhost" would lead to it.
    const tcp::endpoint twin(asio::ip::address_v6::loopback(), parts_.listeners.front().port());
    const auto error = parts_.try_listen(twin, Audience::Loopback);
    if (error == asio::error::address_in_use && options.port != 0) throw_cannot_listen(twin, error, "--port");
  }
  if (!options.public_listener.empty()) {
    const tcp::endpoint open = resolve_public(io, options.public_listener);
    if (const auto error = parts_.try_listen(open, Audience::Public)) throw_cannot_listen(open, error, "--public");
  }
}

void Server::start(Site& site) {
  parts_.pool.site = &site;
  for (Listener& listener : parts_.listeners) listener.accept();
  parts_.sweep();
  parts_.pool.loops.start();
}

void Server::stop(std::chrono::milliseconds grace) {
  ConnectionPool& pool = parts_.pool;
  pool.stopping = true;
  asio::post(pool.loops.first().io(), [&parts = parts_] {
    for (Listener& listener : parts.listeners) listener.close();
    parts.enforce_deadlines();
  });
  std::unique_lock lock(pool.mutex);
  if (!pool.all_closed.wait_for(lock, grace, [&] { return pool.open.empty(); })) {
    spdlog::warn("stopping with {} requests unanswered", pool.open.size());
  }
}

std::string Server::url() const { return parts_.listeners.front().url(); }

std::string Server::public_url() const {
  const Listener& last = parts_.listeners.back();
  return last.audience() == Audience::Public ? last.url() : "";
}

}  // namespace jarhost::http
