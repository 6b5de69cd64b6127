// An HTTP client on a bare socket, so that tests decide every byte and share no parser with the server.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <ostream>
#include <string>
#include <string_view>

namespace jarhost::e2e {

using Json = nlohmann::json;
using Headers = std::map<std::string, std::string>;

struct Reply {
  int status = 0;
  std::multimap<std::string, std::string> headers;  // With names in lower case.
  std::string body;

  // The first of that name, or empty.
  [[nodiscard]] std::string header(const std::string& lower_case_name) const;
  [[nodiscard]] Json json() const { return Json::parse(body); }
};

std::ostream& operator<<(std::ostream& out, const Reply& reply);

std::string url_encoded(std::string_view text);

// A request's bytes. Host and Content-Length are added unless given.
std::string http_request(std::string_view method, std::string_view target, Headers headers = {},
                         std::string_view body = "");

// One connection. Every method throws if the server fails it or stays silent.
class Client {
 public:
  explicit Client(int port, const std::string& address = "127.0.0.1");
  ~Client();
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  Reply request(std::string_view method, std::string_view target, const Headers& headers = {},
                std::string_view body = "");
  Reply get(std::string_view target, const Headers& headers = {}) { return request("GET", target, headers); }

  void send(std::string_view bytes) const;
  Reply receive();
  Reply receive_head();
  std::string receive_through(std::string_view end);
  // Waits for the server to close the connection, and returns what came before.
  std::string receive_rest();

 private:
  bool fill();

  int socket_;
  std::string input_;
};

}  // namespace jarhost::e2e
