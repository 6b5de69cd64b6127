#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace jarhost::host {

// Throws for errno: "cannot <action> <path>: <reason>", with the kind that fits the reason.
[[noreturn]] void fail_with_errno(std::string_view action, std::string_view path);

class Descriptor {
 public:
  Descriptor(const std::string& path, int flags);  // Adds O_CLOEXEC; a new file gets mode 0600.
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)), path_(std::move(other.path_)) {}
  ~Descriptor();

  [[nodiscard]] int get() const { return fd_; }
  std::size_t read_at(char* buffer, std::size_t size, std::size_t offset) const;
  void write(std::string_view bytes) const;
  void sync() const;
  [[nodiscard]] bool try_lock() const;  // Held until the descriptor closes or the process ends.

 private:
  int fd_;
  std::string path_;
};

// A whole file in memory, at the cost of no descriptor. Only for files that nobody shortens.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  ~MappedFile();
  [[nodiscard]] std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
};

// A path that is unlinked when this goes.
class ScratchFile {
 public:
  explicit ScratchFile(std::string path) : path_(std::move(path)) {}
  ScratchFile(ScratchFile&& other) noexcept : path_(other.release()) {}
  ~ScratchFile();
  [[nodiscard]] const std::string& path() const { return path_; }
  std::string release() { return std::exchange(path_, {}); }

 private:
  std::string path_;
};

// Text that differs whenever a regular file was changed or replaced; nothing if there is no such file.
std::optional<std::string> file_stamp(const std::string& path);
bool is_folder(const std::string& path);
std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view bytes);

std::vector<std::string> list_folder(const std::string& path);  // Names, sorted.
void make_folder(const std::string& path);                      // With its parents; the last is private.
void remove_tree(const std::string& path);                      // As far as it can.

std::string absolute_path(const std::string& path);  // Without "." and ".."; links are not followed.
std::string real_path(const std::string& path);      // Links are followed as far as they exist.
std::string_view file_name_of(std::string_view path);
std::string folder_of(std::string_view absolute);
std::string file_url(std::string_view absolute);

}  // namespace jarhost::host
