#pragma once

#include <array>
#include <atomic>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_set>

#include "http/exchange.hpp"
#include "http/transport/event_loops.hpp"
#include "http/transport/request_parser.hpp"

namespace jarhost::http {

using Clock = std::chrono::steady_clock;
using Socket = boost::asio::basic_stream_socket<boost::asio::ip::tcp, boost::asio::io_context::executor_type>;

class Connection;

// What a server's connections share.
struct ConnectionPool {
  explicit ConnectionPool(std::chrono::milliseconds timeout) : client_timeout(timeout) {}

  const std::chrono::milliseconds client_timeout;
  Site* site = nullptr;
  EventLoops loops;
  Lanes lanes{loops.threads()};
  std::atomic<bool> stopping{false};

  std::mutex mutex;  // Guards `open`, and keeps each member's descriptor from being closed.
  std::condition_variable all_closed;
  std::unordered_set<Connection*> open;
};

// One client's connection: a chain of steps, of which each ends by starting one operation and touches nothing after.
class Connection final : public TurnTaker, public host::Waiter, public std::enable_shared_from_this<Connection> {
 public:
  Connection(ConnectionPool& pool, EventLoop& loop, Socket socket, Audience audience, boost::asio::ssl::context* tls);

  void start();
  // From any thread that holds the pool's mutex: fails the pending operation if it is overdue, or idle at a stop.
  void enforce_deadline(Clock::time_point now);

 private:
  using Step = void (Connection::*)();

  void take_turn() override;
  void abandon(const host::Error& error) override;
  auto then(Step step);
  void allow(Clock::duration time);

  void after_handshake();
  void begin_request();
  void skip_empty_lines();
  [[nodiscard]] std::string_view unread() const;
  void read();
  void after_read();
  void parse();
  bool admit();

  void dispatch();
  void call_in_lane();
  void call();
  void leave_lane();

  void send(Response response);
  void write(std::string_view body, Step step);
  void flush();
  void after_write();
  void after_response();
  void send_more();

  void finish();
  void discard_input();
  void close();

  ConnectionPool& pool_;
  EventLoop& loop_;
  Socket socket_;
  std::unique_ptr<boost::asio::ssl::stream<Socket&>> tls_;
  const int descriptor_;
  const Audience audience_;
  std::string client_;

  Step next_ = nullptr;
  boost::system::error_code error_;
  std::size_t transferred_ = 0;
  std::atomic<Clock::time_point> deadline_{Clock::time_point::max()};
  std::atomic<bool> idle_{false};
  std::atomic<bool> timed_out_{false};

  boost::beast::flat_buffer input_;
  std::span<char> body_room_;  // Set while a read goes straight into the request's body, and not into `input_`.
  std::size_t read_since_deadline_ = 0;
  RequestHead head_;
  Request request_;
  std::optional<Exchange> exchange_;
  std::optional<RequestParser> parser_;
  bool admitted_ = false;

  std::optional<std::string> lane_;
  Clock::time_point queued_at_;
  bool abandoned_ = false;

  Response response_;
  std::string output_;
  std::array<boost::asio::const_buffer, 2> unsent_;
  Step after_flush_ = nullptr;
  bool keep_alive_ = false;
  std::optional<boost::asio::steady_timer> pause_;
};

}  // namespace jarhost::http
