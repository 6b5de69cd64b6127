#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace jarhost::e2e {

// A new folder, removed with this object.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string operator/(std::string_view name) const { return std::filesystem::path(path_) / name; }

 private:
  std::string path_;
};

std::string read_file(const std::string& path);
// Makes the folders above it too, and returns `path`.
std::string write_file(const std::string& path, std::string_view bytes);

// A path in the build tree, such as "bin/jarhost" or "plugins/html-cleaner.jar".
std::string built(std::string_view path);
// A path in the JDK, such as "bin/javac"; its home if empty.
std::string in_jdk(std::string_view path = "");

}  // namespace jarhost::e2e
