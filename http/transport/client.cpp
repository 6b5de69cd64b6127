#include "http/transport/client.hpp"

#include <fmt/core.h>

#include <array>
#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <limits>
#include <optional>
#include <stdexcept>

#include "http/text.hpp"

namespace jarhost::http {
namespace {

namespace asio = boost::asio;

// A blocking connection, with or without TLS.
class Channel {
 public:
  Channel(Authority peer, bool secure, const std::string& ca_file) {
    const std::string name(peer.host);
    const std::string_view default_port = secure ? "443" : "80";
    asio::connect(socket_, asio::ip::tcp::resolver(io_).resolve(name, peer.port.empty() ? default_port : peer.port));
    socket_.set_option(asio::ip::tcp::no_delay(true));
    if (!secure) return;
    asio::ssl::context& context = context_.emplace(asio::ssl::context::tls_client);
    ca_file.empty() ? context.set_default_verify_paths() : context.load_verify_file(ca_file);
    auto& tls = tls_.emplace(socket_, context);
    tls.set_verify_mode(asio::ssl::verify_peer);
    SSL_set_tlsext_host_name(tls.native_handle(), name.c_str());
    SSL_set1_host(tls.native_handle(), name.c_str());
    boost::system::error_code error;
    tls.handshake(asio::ssl::stream_base::client, error);
    if (const long verdict = SSL_get_verify_result(tls.native_handle()); verdict != X509_V_OK) {
      throw std::runtime_error(fmt::format("the certificate of {} is not trusted: {}; see --cacert", name,
                                           X509_verify_cert_error_string(verdict)));
    }
    if (error) throw boost::system::system_error(error);
  }

  void write(std::string_view bytes, boost::system::error_code& error) {
    tls_ ? asio::write(*tls_, asio::buffer(bytes), error) : asio::write(socket_, asio::buffer(bytes), error);
  }

  // Beast's SyncReadStream.
  template <class Buffers>
  std::size_t read_some(const Buffers& space, boost::system::error_code& error) {
    return tls_ ? tls_->read_some(space, error) : socket_.read_some(space, error);
  }
  template <class Buffers>
  std::size_t read_some(const Buffers& space) {
    return tls_ ? tls_->read_some(space) : socket_.read_some(space);
  }

 private:
  using Tcp = asio::basic_stream_socket<asio::ip::tcp, asio::io_context::executor_type>;

  asio::io_context io_;
  Tcp socket_{io_};
  std::optional<asio::ssl::context> context_;
  std::optional<asio::ssl::stream<Tcp&>> tls_;
};

// Gives up quietly if the host stops reading: its response will say why.
void send_request(Channel& channel, std::string head, const ClientRequest& request) {
  for (const auto& [name, value] : request.headers) head += fmt::format("{}: {}\r\n", name, value);
  if (request.body != nullptr) head += fmt::format("Content-Length: {}\r\n", request.body_size);
  boost::system::error_code error;
  channel.write(head + "\r\n", error);
  std::array<char, 64 << 10> block{};
  for (std::uint64_t sent = 0; sent < request.body_size && !error;) {
    const std::size_t size = std::min<std::uint64_t>(block.size(), request.body_size - sent);
    if (!request.body->read(block.data(), size)) throw std::runtime_error("the file shrank while it was being sent");
    channel.write({block.data(), size}, error);
    sent += size;
    if (request.on_progress) request.on_progress(sent);
  }
}

ClientResponse read_response(Channel& channel, const ClientRequest& request) {
  boost::beast::flat_buffer input;
  input.reserve(64 << 10);
  boost::beast::http::response_parser<boost::beast::http::string_body> parser;
  parser.header_limit(1 << 20);
  parser.body_limit(std::numeric_limits<std::uint64_t>::max());
  parser.skip(request.method == "HEAD");
  auto& message = parser.get();
  while (!parser.is_done()) {
    boost::beast::http::read_some(channel, input, parser);
    if (request.on_body && message.result_int() < 400) request.on_body(std::exchange(message.body(), {}));
  }
  return {static_cast<int>(message.result_int()), std::string(message["Content-Type"]), std::move(message.body())};
}

}  // namespace

ClientResponse fetch(std::string_view url, const std::string& ca_file, const ClientRequest& request) {
  const bool secure = url.starts_with("https://");
  if (!secure && !url.starts_with("http://")) {
    throw std::invalid_argument(fmt::format("\"{}\" is no http:// or https:// URL", url));
  }
  std::string_view prefix = url.substr(url.find("//") + 2);
  while (prefix.ends_with('/')) prefix.remove_suffix(1);
  const std::string_view authority = take_until(prefix, '/');
  try {
    Channel channel(split_authority(authority), secure, ca_file);
    send_request(channel,
                 fmt::format("{} {}{}{} HTTP/1.1\r\nHost: {}\r\nConnection: close\r\n", request.method,
                             prefix.empty() ? "" : "/", prefix, request.target, authority),
                 request);
    return read_response(channel, request);
  } catch (const boost::system::system_error& error) {
    throw NoAnswer(fmt::format("no answer from {}: {}", url, error.code().message()));
  }
}

}  // namespace jarhost::http
