#include "http/transport/connection.hpp"

#include <sys/socket.h>

#include <boost/asio/post.hpp>

#include "core/host/support/spare_buffers.hpp"
#include "http/text.hpp"
#include "http/transport/response_head.hpp"

namespace jarhost::http {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;

constexpr std::size_t kHeadReadBytes = 4 << 10;
constexpr std::size_t kBodyReadBytes = 128 << 10;
constexpr std::size_t kLeastProgressBytes = 4 << 10;  // Of a body, in each client timeout.
constexpr std::size_t kSmallBodyBytes = 4 << 10;      // Sent in one piece with the head.
constexpr int kIdleTimeouts = 4;                      // Outlasts the usual load balancer's minute.
constexpr auto kFarewellTime = 2s;
constexpr auto kLongestWaitInLine = 30s;
constexpr auto kFollowInterval = 100ms;

// A few milliseconds behind Clock, and several times cheaper.
Clock::time_point rough_now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return Clock::time_point(std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec));
}

}  // namespace

Connection::Connection(ConnectionPool& pool, EventLoop& loop, Socket socket, Audience audience, asio::ssl::context* tls)
    : pool_(pool), loop_(loop), socket_(std::move(socket)), descriptor_(socket_.native_handle()), audience_(audience) {
  if (tls != nullptr) tls_ = std::make_unique<asio::ssl::stream<Socket&>>(socket_, *tls);
  socket_.set_option(asio::ip::tcp::no_delay(true), error_);
  socket_.non_blocking(true, error_);
  client_ = socket_.remote_endpoint(error_).address().to_string();
}

// The completion handler that makes `step` the connection's next turn.
auto Connection::then(Step step) {
  next_ = step;
  return [self = shared_from_this()](const boost::system::error_code& error = {}, std::size_t bytes = 0) mutable {
    self->error_ = error;
    self->transferred_ = bytes;
    EventLoop& loop = self->loop_;
    loop.give_turn(std::move(self));
  };
}

void Connection::take_turn() { (this->*next_)(); }

void Connection::allow(Clock::duration time) {
  deadline_.store(rough_now() + time, std::memory_order_relaxed);
  read_since_deadline_ = 0;
}

void Connection::enforce_deadline(Clock::time_point now) {
  if (now < deadline_.load(std::memory_order_relaxed) && !(idle_ && pool_.stopping)) return;
  // Ending the input first leaves room for a last response; a write that is stuck needs the second round.
  deadline_.store(now + kFarewellTime, std::memory_order_relaxed);
  idle_ = false;
  ::shutdown(descriptor_, timed_out_.exchange(true) ? SHUT_RDWR : SHUT_RD);
}

void Connection::start() {
  {
    const std::lock_guard lock(pool_.mutex);
    pool_.open.insert(this);
  }
  if (!tls_) return asio::post(loop_.io(), then(&Connection::begin_request));
  allow(pool_.client_timeout);
  idle_ = true;
  tls_->async_handshake(asio::ssl::stream_base::server, then(&Connection::after_handshake));
}

void Connection::after_handshake() { error_ ? close() : begin_request(); }

// ---- Reading

void Connection::begin_request() {
  request_ = {
      .method{}, .path{}, .query{}, .headers{}, .body{}, .audience = audience_, .tls = !!tls_, .client = client_};
  parser_.emplace(head_, exchange_.emplace(*pool_.site, request_));
  admitted_ = false;
  skip_empty_lines();
  if (input_.size() != 0) {  // A pipelined request, which waits for the other connections' turns.
    allow(pool_.client_timeout);
    return asio::post(loop_.io(), then(&Connection::parse));
  }
  if (input_.capacity() > kHeadReadBytes) input_.shrink_to_fit();
  allow(pool_.client_timeout * kIdleTimeouts);
  idle_.store(true, std::memory_order_relaxed);
  if (!loop_.is_led_by_this_thread()) return read();
  // Asio tries every read at once, which so soon after a response is a wasted system call. After the other
  // connections' turns the next request has mostly come.
  asio::post(loop_.io(), then(&Connection::read));
}

// Some clients end a body with a line break that they do not count (RFC 9112, 2.2). Beast would refuse it.
void Connection::skip_empty_lines() { input_.consume(unread().find_first_not_of("\r\n")); }

std::string_view Connection::unread() const { return {static_cast<const char*>(input_.data().data()), input_.size()}; }

void Connection::read() {
  if (admitted_ && input_.size() == 0) {
    body_room_ = exchange_->room(std::min(parser_->content_length_remaining().value_or(0), kBodyReadBytes));
  }
  const asio::mutable_buffer space = body_room_.empty() ? input_.prepare(admitted_ ? kBodyReadBytes : kHeadReadBytes)
                                                        : asio::buffer(body_room_.data(), body_room_.size());
  if (tls_) return tls_->async_read_some(space, then(&Connection::after_read));
  socket_.async_read_some(space, then(&Connection::after_read));
}

void Connection::after_read() {
  if (error_) {
    if (!timed_out_ || !parser_->got_some()) return close();
    return send(exchange_->failure(Refusal(408, "the request arrived too slowly")));
  }
  if (body_room_.empty()) input_.commit(transferred_);
  if (!parser_->got_some()) {
    skip_empty_lines();
    if (input_.size() == 0) return read();
  }
  read_since_deadline_ += transferred_;
  if (!parser_->got_some() || (admitted_ && read_since_deadline_ >= kLeastProgressBytes)) {
    idle_.store(false, std::memory_order_relaxed);
    allow(pool_.client_timeout);
  }
  parse();
}

void Connection::parse() {
  try {
    if (!body_room_.empty()) parser_->parse({std::exchange(body_room_, {}).data(), transferred_});
    while (!parser_->is_done() && input_.size() != 0) {
      const std::size_t used = parser_->parse(unread());
      input_.consume(used);
      if (parser_->is_header_done() && !admitted_ && !admit()) return;
      if (used == 0) break;
    }
  } catch (const std::exception& error) {
    return send(exchange_->failure(error));
  }
  parser_->is_done() ? dispatch() : read();
}

// False if this has started to write, and so ended the step.
bool Connection::admit() {
  admitted_ = true;
  head_.describe(request_);
  const auto length = parser_->content_length();
  if (auto refusal = exchange_->admit(length ? std::optional(*length) : std::nullopt)) {
    send(std::move(*refusal));
    return false;
  }
  if (parser_->is_done()) return true;
  allow(pool_.client_timeout);
  if (input_.size() != 0 || parser_->is_http_1_0()) return true;
  if (!equals_ignoring_case(request_.header("Expect").value_or(""), "100-continue")) return true;
  output_ = "HTTP/1.1 100 Continue\r\n\r\n";
  write({}, &Connection::read);
  return false;
}

// ---- Calling

void Connection::dispatch() {
  deadline_.store(Clock::time_point::max(), std::memory_order_relaxed);
  const Effect effect = exchange_->effect();
  if (effect == Effect::Reads) return call();
  if (effect == Effect::RunsPlugin) {
    Pace& pace = pool_.loops.pace_of(exchange_->plugin());
    loop_.blame(pace);
    if (!pace.slow()) return call();
    if (pool_.loops.threads().exhausted()) return send(exchange_->failure(Refusal(503, "every thread is in a call")));
  }
  // Changes have a lane of their own, so that a plugin whose calls are all stuck can still be replaced.
  lane_ = (effect == Effect::Changes ? "change " : "call ") + exchange_->plugin();
  queued_at_ = Clock::now();
  if (!pool_.lanes.enter(*lane_, [self = shared_from_this()] { self->call_in_lane(); })) return;
  loop_.step_down();
  call();
}

void Connection::call_in_lane() {
  if (Clock::now() - queued_at_ < kLongestWaitInLine) return call();
  leave_lane();
  send(exchange_->failure(Refusal(503, "the plugin is too busy: the call waited 30 s for its turn")));
}

void Connection::call() {
  const Clock::time_point started = Clock::now();
  Response response;
  try {
    response = exchange_->respond(this);
  } catch (const std::exception& error) {
    if (abandoned_) return;
    response = exchange_->failure(error);
  }
  if (exchange_->effect() == Effect::RunsPlugin)
    pool_.loops.pace_of(exchange_->plugin()).record(Clock::now() - started);
  leave_lane();
  send(std::move(response));
}

// The stuck call still reads the request, so the connection takes no other.
void Connection::abandon(const host::Error& error) {
  abandoned_ = true;
  leave_lane();
  send(exchange_->failure(error));
}

void Connection::leave_lane() {
  if (lane_) pool_.lanes.leave(*lane_);
  lane_.reset();
}

// ---- Writing

void Connection::send(Response response) {
  response_ = std::move(response);
  keep_alive_ = admitted_ && parser_->is_done() && parser_->keep_alive() && !response_.more && !abandoned_ &&
                !timed_out_ && !pool_.stopping;
  format_head(response_, !keep_alive_ ? "close" : parser_->is_http_1_0() ? "keep-alive" : "", output_);
  if (request_.method == "HEAD" || !allows_body(response_.status)) response_ = {};
  write(response_.body, &Connection::after_response);
}

// Sends `output_`, then `body`.
void Connection::write(std::string_view body, Step step) {
  if (body.size() <= kSmallBodyBytes) output_ += std::exchange(body, {});
  unsent_ = {asio::buffer(output_), asio::buffer(body)};
  after_flush_ = step;
  if (tls_) return flush();
  // The socket nearly always takes it all, which saves a trip through the event loop.
  transferred_ = unsent_[1].size() == 0 ? socket_.write_some(unsent_[0], error_) : socket_.write_some(unsent_, error_);
  if (error_ == asio::error::would_block) error_.clear();
  after_write();
}

void Connection::flush() {
  allow(pool_.client_timeout);
  if (tls_) return tls_->async_write_some(unsent_[unsent_[0].size() == 0 ? 1 : 0], then(&Connection::after_write));
  socket_.async_write_some(unsent_, then(&Connection::after_write));
}

void Connection::after_write() {
  if (error_) return close();
  unsent_[1] += transferred_ - std::min(transferred_, unsent_[0].size());
  unsent_[0] += transferred_;
  asio::buffer_size(unsent_) == 0 ? (this->*after_flush_)() : flush();
}

void Connection::after_response() {
  if (response_.more) {
    deadline_.store(Clock::time_point::max(), std::memory_order_relaxed);
    return pause_.emplace(loop_.io(), kFollowInterval).async_wait(then(&Connection::send_more));
  }
  host::recycle_buffer(std::move(response_.body));
  keep_alive_ ? begin_request() : finish();
}

void Connection::send_more() {
  char byte = 0;
  const bool client_left = ::recv(descriptor_, &byte, 1, MSG_PEEK | MSG_DONTWAIT) >= 0 || errno != EAGAIN;
  if (client_left || pool_.stopping) return finish();
  try {
    output_ = response_.more();
  } catch (const std::exception&) {  // The status is long gone; all that can be said is that this is the end.
    return finish();
  }
  output_.empty() ? after_response() : write({}, &Connection::after_response);
}

// ---- Closing

// Closing with input unread would reset the connection, and could cost the client our response.
void Connection::finish() {
  if (!parser_->is_done() || input_.size() != 0) {
    if (!abandoned_) exchange_.reset();  // Drops what there is of the body.
    allow(pool_.client_timeout);
    idle_ = true;
    socket_.shutdown(Socket::shutdown_send, error_);
    return discard_input();
  }
  if (!tls_) return close();
  allow(kFarewellTime);
  tls_->async_shutdown(then(&Connection::close));
}

void Connection::discard_input() {
  if (error_ || timed_out_) return close();
  input_.clear();
  socket_.async_read_some(input_.prepare(kBodyReadBytes), then(&Connection::discard_input));
}

void Connection::close() {
  {
    const std::lock_guard lock(pool_.mutex);
    pool_.open.erase(this);
    if (pool_.open.empty()) pool_.all_closed.notify_all();
  }
  socket_.close(error_);
}

}  // namespace jarhost::http
