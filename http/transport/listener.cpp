#include "http/transport/listener.hpp"

#include <spdlog/spdlog.h>

#include "http/text.hpp"

namespace jarhost::http {

Listener::Listener(ConnectionPool& pool, const boost::asio::ip::tcp::endpoint& endpoint, Audience audience,
                   boost::asio::ssl::context* tls)
    : pool_(pool),
      acceptor_(pool.loops.first().io(), endpoint),
      endpoint_(acceptor_.local_endpoint()),
      pause_(pool.loops.first().io()),
      audience_(audience),
      tls_(tls) {}

std::string Listener::url() const {
  return (tls_ != nullptr ? "https://" : "http://") + join_authority(endpoint_.address().to_string(), port());
}

void Listener::accept() {
  EventLoop& loop = pool_.loops.next();
  acceptor_.async_accept(loop.io(), [this, &loop](const boost::system::error_code& error, Socket socket) {
    if (!acceptor_.is_open()) return;
    if (error) return retry_later(error);
    failing_ = false;
    std::make_shared<Connection>(pool_, loop, std::move(socket), audience_, tls_)->start();
    accept();
  });
}

// Out of descriptors, most likely. The clients wait in the backlog meanwhile.
void Listener::retry_later(const boost::system::error_code& error) {
  if (!std::exchange(failing_, true)) spdlog::warn("cannot accept connections for now: {}", error.message());
  pause_.expires_after(std::chrono::milliseconds(100));
  pause_.async_wait([this](const boost::system::error_code&) { accept(); });
}

}  // namespace jarhost::http
