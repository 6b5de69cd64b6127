#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "http/multipart.hpp"

namespace jarhost::http {

// A jar on its way from a request's body to a temporary file, which is removed with this object.
class Upload {
 public:
  // With a form's content type, the jar is that form's "multipartFile" field; without, the whole body.
  Upload(const std::string& folder, std::optional<std::string_view> form_type);
  ~Upload();
  Upload(const Upload&) = delete;
  Upload& operator=(const Upload&) = delete;

  void receive(std::string_view bytes);
  void finish();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& file_name() const { return file_name_; }  // As the form gave it.

 private:
  void store(std::string_view bytes);

  std::string path_;
  std::string file_name_;
  std::optional<FormFileReader> form_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, &std::fclose};
};

}  // namespace jarhost::http
