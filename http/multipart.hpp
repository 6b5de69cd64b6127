#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace jarhost::http {

// Picks one file out of a multipart/form-data body (RFC 7578) as it arrives, in constant memory. Throws Refusal.
class FormFileReader {
 public:
  using Sink = std::function<void(std::string_view)>;

  FormFileReader(std::string_view content_type, std::string_view field, Sink sink);

  void feed(std::string_view bytes);
  // Checks that the form was whole, and returns the file's name without any folder.
  [[nodiscard]] std::string finish() const;

 private:
  enum class State { Content, PartHeaders, Done };

  bool read_content();
  bool read_part_headers();

  std::string field_;
  Sink sink_;
  std::string delimiter_;
  std::string pending_ = "\r\n";  // So that the first delimiter looks like the others.
  State state_ = State::Content;
  bool in_file_ = false;
  bool found_ = false;
  std::string file_name_;
};

}  // namespace jarhost::http
