#include "http/transport/request_parser.hpp"

#include <algorithm>
#include <limits>

#include "http/text.hpp"

namespace jarhost::http {
namespace {

[[noreturn]] void refuse_long_head() { throw Refusal(431, "a request's line and headers may be at most 64 KiB"); }

}  // namespace

void RequestHead::clear() {
  text_.clear();
  lengths_.clear();
  pairs_.clear();
}

void RequestHead::add(std::string_view name, std::string_view value) {
  text_.append(name).append(value);
  lengths_.push_back(name.size());
  lengths_.push_back(value.size());
  if (text_.size() + 2 * lengths_.size() > kMaxHeadBytes) refuse_long_head();
}

void RequestHead::describe(Request& request) {
  std::string_view rest = text_;
  for (std::size_t i = 0; i < lengths_.size(); i += 2) {
    pairs_.push_back({rest.substr(0, lengths_[i]), rest.substr(lengths_[i], lengths_[i + 1])});
    rest.remove_prefix(lengths_[i] + lengths_[i + 1]);
  }
  std::string_view target = pairs_.front().value;
  if (target.starts_with("http://") || target.starts_with("https://")) {  // RFC 9112, 3.2.2
    target.remove_prefix(std::min(target.find_first_of("/?", target.find("//") + 2), target.size()));
  }
  request.method = pairs_.front().name;
  request.path = take_until(target, '?');
  request.query = target;
  request.headers = std::span(pairs_).subspan(1);
}

RequestParser::RequestParser(RequestHead& head, Exchange& exchange) : head_(head), exchange_(exchange) {
  head.clear();
  header_limit(kMaxHeadBytes);
  body_limit(std::numeric_limits<std::uint64_t>::max());  // The limit depends on the route.
}

std::size_t RequestParser::parse(std::string_view bytes) {
  Code code;
  const std::size_t used = put(boost::asio::const_buffer(bytes.data(), bytes.size()), code);
  if (code == boost::beast::http::error::need_more) {
    if (bytes.size() - used > kMaxHeadBytes) refuse_long_head();  // Or a chunk's, which Beast does not bound.
  } else if (code == boost::beast::http::error::header_limit) {
    refuse_long_head();
  } else if (code) {
    throw Refusal(400, "malformed HTTP request: " + code.message());
  }
  return used;
}

void RequestParser::on_request_impl(boost::beast::http::verb, Text method, Text target, int version, Code&) {
  version_ = version;
  head_.add(method, target);
}

void RequestParser::on_field_impl(boost::beast::http::field field, Text name, Text value, Code&) {
  if (head_done_) return;  // A trailer.
  // Beast takes other codings for "no body", and would read that body as the next request.
  if (field == boost::beast::http::field::transfer_encoding && !equals_ignoring_case(value, "chunked")) {
    throw Refusal(501, "the only Transfer-Encoding understood is chunked");
  }
  if (field == boost::beast::http::field::host) ++host_headers_;
  head_.add(name, value);
}

void RequestParser::on_header_impl(Code&) {
  head_done_ = true;
  if (host_headers_ > 1 || (host_headers_ == 0 && !is_http_1_0())) throw Refusal(400, "send exactly one Host header");
  // A proxy in front may have framed it otherwise (RFC 9112, 6.1).
  if (is_http_1_0() && chunked()) throw Refusal(400, "HTTP/1.0 has no Transfer-Encoding");
}

std::size_t RequestParser::on_body_impl(Text bytes, Code&) {
  exchange_.receive(bytes);
  return bytes.size();
}

}  // namespace jarhost::http
