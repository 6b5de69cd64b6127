#include "tests/e2e/harness/client.hpp"

#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cctype>
#include <sstream>
#include <system_error>
#include <utility>

#include "tests/e2e/harness/process.hpp"

namespace jarhost::e2e {

std::string Reply::header(const std::string& lower_case_name) const {
  const auto [first, last] = headers.equal_range(lower_case_name);
  return first == last ? "" : first->second;
}

std::ostream& operator<<(std::ostream& out, const Reply& reply) {
  return out << reply.status << ' ' << reply.body.substr(0, 2000);
}

std::string url_encoded(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = std::isalnum(byte) != 0 || c == '-' || c == '.';
    encoded += plain ? std::string{c} : std::string{'%', kDigits[byte >> 4], kDigits[byte & 15]};
  }
  return encoded;
}

std::string http_request(std::string_view method, std::string_view target, Headers headers, std::string_view body) {
  headers.emplace("Host", "localhost");
  if (!body.empty() && !headers.contains("Transfer-Encoding"))
    headers.emplace("Content-Length", std::to_string(body.size()));
  std::ostringstream out;
  out << method << ' ' << target << " HTTP/1.1\r\n";
  for (const auto& [name, value] : headers) out << name << ": " << value << "\r\n";
  out << "\r\n" << body;
  return out.str();
}

Client::Client(int port, const std::string& address) {
  addrinfo wanted{};
  wanted.ai_flags = AI_NUMERICHOST;
  addrinfo* peer = nullptr;
  if (getaddrinfo(address.c_str(), std::to_string(port).c_str(), &wanted, &peer) != 0) {
    throw std::runtime_error("bad address " + address);
  }
  socket_ = socket(peer->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int error = connect(socket_, peer->ai_addr, peer->ai_addrlen) == 0 ? 0 : errno;
  freeaddrinfo(peer);
  if (error != 0) {
    close(socket_);
    throw std::system_error(error, std::generic_category(), "connect");
  }
  const timeval patience{kPatience.count(), 0};
  const int on = 1;
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  setsockopt(socket_, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

Client::~Client() { close(socket_); }

Reply Client::request(std::string_view method, std::string_view target, const Headers& headers, std::string_view body) {
  send(http_request(method, target, headers, body));
  return method == "HEAD" ? receive_head() : receive();
}

void Client::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0) throw std::system_error(errno, std::generic_category(), "send");
    bytes.remove_prefix(sent);
  }
}

bool Client::fill() {
  thread_local std::array<char, 64 << 10> block;
  const ssize_t received = recv(socket_, block.data(), block.size(), 0);
  if (received < 0 && errno != ECONNRESET) throw std::system_error(errno, std::generic_category(), "recv");
  if (received > 0) input_.append(block.data(), received);
  return received > 0;
}

std::string Client::receive_through(std::string_view end) {
  while (input_.find(end) == std::string::npos) {
    if (!fill()) throw std::runtime_error("the server closed the connection after: " + input_);
  }
  std::string text = input_.substr(0, input_.find(end) + end.size());
  input_.erase(0, text.size());
  return text;
}

Reply Client::receive_head() {
  const std::string status_line = receive_through("\r\n");
  if (!status_line.starts_with("HTTP/1.1 ")) throw std::runtime_error("not a status line: " + status_line);
  Reply reply;
  reply.status = std::stoi(status_line.substr(9));
  for (std::string line; (line = receive_through("\r\n")) != "\r\n";) {
    std::string name = line.substr(0, line.find(':'));
    for (char& c : name) c = static_cast<char>(std::tolower(c));
    const std::size_t value = line.find_first_not_of(' ', name.size() + 1);
    reply.headers.emplace(name, line.substr(value, line.size() - 2 - value));
  }
  return reply;
}

Reply Client::receive() {
  Reply reply = receive_head();
  const std::size_t length = reply.headers.contains("content-length") ? std::stoul(reply.header("content-length")) : 0;
  while (input_.size() < length) {
    if (!fill()) throw std::runtime_error("the server closed the connection within a body");
  }
  reply.body = input_.substr(0, length);
  input_.erase(0, length);
  return reply;
}

std::string Client::receive_rest() {
  while (fill()) {
  }
  return std::exchange(input_, {});
}

}  // namespace jarhost::e2e
