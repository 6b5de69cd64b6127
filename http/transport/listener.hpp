#pragma once

#include <cstdint>
#include <string>

#include "http/transport/connection.hpp"

namespace jarhost::http {

// One listening socket. It lives on the first loop, and deals its connections out to all.
class Listener {
 public:
  // Binds and listens, or throws boost::system::system_error.
  Listener(ConnectionPool& pool, const boost::asio::ip::tcp::endpoint& endpoint, Audience audience,
           boost::asio::ssl::context* tls);

  void accept();
  void close() { acceptor_.close(); }

  [[nodiscard]] std::uint16_t port() const { return endpoint_.port(); }
  [[nodiscard]] Audience audience() const { return audience_; }
  [[nodiscard]] std::string url() const;

 private:
  void retry_later(const boost::system::error_code& error);

  ConnectionPool& pool_;
  boost::asio::ip::tcp::acceptor acceptor_;
  boost::asio::ip::tcp::endpoint endpoint_;
  boost::asio::steady_timer pause_;
  Audience audience_;
  boost::asio::ssl::context* tls_;
  bool failing_ = false;
};

}  // namespace jarhost::http
