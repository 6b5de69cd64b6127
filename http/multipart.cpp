#include "http/multipart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "core/host/support/text.hpp"
#include "http/message.hpp"
#include "http/text.hpp"

namespace jarhost::http {
namespace {

using host::trimmed;

constexpr std::size_t kMaxPartHeaderBytes = 16 << 10;

// A backslash escapes only a quote, because Windows clients put whole paths between quotes.
std::string take_quoted(std::string_view& text) {
  std::string value;
  for (text.remove_prefix(1); !text.empty() && text.front() != '"'; text.remove_prefix(1)) {
    if (text.starts_with("\\\"")) text.remove_prefix(1);
    value += text.front();
  }
  take_until(text, ';');
  return value;
}

// The parameter of that name in a header value such as `form-data; name="a"; filename=b`.
std::optional<std::string> header_parameter(std::string_view header, std::string_view name) {
  take_until(header, ';');
  while (!header.empty()) {
    const std::string_view key = trimmed(take_until(header, '='));
    std::string value = header.starts_with('"') ? take_quoted(header) : std::string(trimmed(take_until(header, ';')));
    if (equals_ignoring_case(key, name)) return value;
  }
  return std::nullopt;
}

std::string_view disposition_in(std::string_view headers) {
  while (!headers.empty()) {
    std::string_view line = take_until(headers, '\n');
    if (equals_ignoring_case(take_until(line, ':'), "Content-Disposition")) return line;
  }
  return {};
}

std::string file_name_in(std::string_view disposition) {
  std::string path = header_parameter(disposition, "filename").value_or("");
  if (const auto extended = header_parameter(disposition, "filename*")) {  // utf-8''NAME, as .NET sends it.
    path = host::percent_decoded(std::string_view(*extended).substr(extended->rfind('\'') + 1));
  }
  return path.substr(path.find_last_of("/\\") + 1);
}

}  // namespace

FormFileReader::FormFileReader(std::string_view content_type, std::string_view field, Sink sink)
    : field_(field), sink_(std::move(sink)) {
  const std::string boundary = header_parameter(content_type, "boundary").value_or("");
  if (boundary.empty() || !equals_ignoring_case(trimmed(take_until(content_type, ';')), "multipart/form-data")) {
    throw Refusal(400, fmt::format("send the jar as multipart/form-data, as in `curl -F {}=@plugin.jar`", field));
  }
  delimiter_ = "\r\n--" + boundary;
}

void FormFileReader::feed(std::string_view bytes) {
  if (state_ == State::Done) return;
  pending_ += bytes;
  while (state_ == State::Content ? read_content() : read_part_headers()) {
  }
}

bool FormFileReader::read_content() {
  const std::size_t end = pending_.find(delimiter_);
  const bool complete = end != std::string::npos;
  // Hold back what may turn out to be the start of a delimiter.
  const std::size_t content = complete ? end : pending_.size() - std::min(pending_.size(), delimiter_.size());
  if (in_file_) sink_(std::string_view(pending_).substr(0, content));
  pending_.erase(0, complete ? end + delimiter_.size() : content);
  if (complete) state_ = State::PartHeaders;
  return complete;
}

bool FormFileReader::read_part_headers() {
  if (pending_.starts_with("--")) {
    state_ = State::Done;
    return false;
  }
  const std::size_t end = pending_.find("\r\n\r\n");
  if (std::min(end, pending_.size()) > kMaxPartHeaderBytes) throw Refusal(400, "a form part's headers exceed 16 KiB");
  if (end == std::string::npos) return false;

  const std::string_view disposition = disposition_in(std::string_view(pending_).substr(0, end));
  in_file_ = header_parameter(disposition, "name") == field_;
  if (in_file_) {
    if (found_) throw Refusal(400, fmt::format("the form has more than one {}; send one jar at a time", field_));
    found_ = true;
    file_name_ = file_name_in(disposition);
  }
  pending_.erase(0, end + 4);
  state_ = State::Content;
  return true;
}

std::string FormFileReader::finish() const {
  if (state_ != State::Done) throw Refusal(400, "the form is cut short: its closing boundary is missing");
  if (!found_) throw Refusal(400, fmt::format("the form has no field named {}", field_));
  if (file_name_.empty()) throw Refusal(400, fmt::format("{} has no file name to name the plugin after", field_));
  return file_name_;
}

}  // namespace jarhost::http
