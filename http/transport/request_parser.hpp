#pragma once

#include <boost/beast/http/basic_parser.hpp>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "http/exchange.hpp"

namespace jarhost::http {

inline constexpr std::size_t kMaxHeadBytes = 64 << 10;

// A request's line and headers. A connection reuses one, so that a request allocates nothing.
class RequestHead {
 public:
  void clear();
  void add(std::string_view name, std::string_view value);
  // Points `request` at what was added, of which the first pair is the method and the target.
  void describe(Request& request);

 private:
  std::string text_;
  std::vector<std::size_t> lengths_;
  std::vector<host::HeaderView> pairs_;
};

// Beast's parser, which here fills a RequestHead and hands the body to an Exchange. Lets their exceptions through.
class RequestParser final : public boost::beast::http::basic_parser<true> {
 public:
  RequestParser(RequestHead& head, Exchange& exchange);

  // Parses what it can of `bytes`, stopping after the head, and returns how many it used. Throws Refusal.
  std::size_t parse(std::string_view bytes);
  [[nodiscard]] bool is_http_1_0() const { return version_ == 10; }

 private:
  using Text = boost::beast::string_view;
  using Code = boost::beast::error_code;

  void on_request_impl(boost::beast::http::verb, Text method, Text target, int version, Code&) override;
  void on_field_impl(boost::beast::http::field field, Text name, Text value, Code&) override;
  std::size_t on_body_impl(Text bytes, Code&) override;
  std::size_t on_chunk_body_impl(std::uint64_t, Text bytes, Code& code) override { return on_body_impl(bytes, code); }
  void on_header_impl(Code&) override;
  void on_response_impl(int, Text, int, Code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Code&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Code&) override {}
  void on_finish_impl(Code&) override {}

  RequestHead& head_;
  Exchange& exchange_;
  int version_ = 11;
  int host_headers_ = 0;
  bool head_done_ = false;
};

}  // namespace jarhost::http
