#include "core/host/support/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "core/host/support/fail.hpp"
#include "core/host/support/text.hpp"

namespace jarhost::host {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_with(std::error_code code, std::string_view action, std::string_view path) {
  ErrorKind kind = ErrorKind::Internal;
  switch (code.value()) {
    case ENOSPC:
    case EDQUOT:
    case EFBIG: kind = ErrorKind::StorageFull; break;
    case ENOENT:
    case ENOTDIR: kind = ErrorKind::NotFound; break;
    case EACCES:
    case ELOOP:
    case ENAMETOOLONG: kind = ErrorKind::BadInput; break;
    default: break;
  }
  fail(kind, "cannot {} {}: {}", action, path, code.message());
}

std::size_t size_of(const Descriptor& file) {
  return static_cast<std::size_t>(std::max<off_t>(::lseek(file.get(), 0, SEEK_END), 0));
}

std::string without_final_slash(std::string path) {
  if (path.size() > 1 && path.back() == '/') path.pop_back();
  return path;
}

}  // namespace

void fail_with_errno(std::string_view action, std::string_view path) {
  fail_with({errno, std::generic_category()}, action, path);
}

Descriptor::Descriptor(const std::string& path, int flags)
    : fd_(::open(path.c_str(), flags | O_CLOEXEC, 0600)), path_(path) {
  if (fd_ < 0) fail_with_errno("open", path);
}

Descriptor::~Descriptor() {
  if (fd_ >= 0) ::close(fd_);
}

std::size_t Descriptor::read_at(char* buffer, std::size_t size, std::size_t offset) const {
  const ssize_t count = TEMP_FAILURE_RETRY(::pread(fd_, buffer, size, static_cast<off_t>(offset)));
  if (count < 0) fail_with_errno("read", path_);
  return static_cast<std::size_t>(count);
}

void Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(fd_, bytes.data(), bytes.size()));
    if (count < 0) fail_with_errno("write", path_);
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void Descriptor::sync() const {
  if (::fsync(fd_) != 0) fail_with_errno("write", path_);
}

bool Descriptor::try_lock() const { return ::flock(fd_, LOCK_EX | LOCK_NB) == 0; }

MappedFile::MappedFile(const std::string& path) {
  const Descriptor file(path, O_RDONLY);
  const std::size_t size = size_of(file);
  if (size == 0) return;
  const void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) fail_with_errno("map", path);
  bytes_ = {static_cast<const char*>(start), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) ::munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

ScratchFile::~ScratchFile() {
  if (!path_.empty()) ::unlink(path_.c_str());
}

std::optional<std::string> file_stamp(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  // The change time, because `cp -p` and reproducible builds keep the modification time.
  return fmt::format("{}:{}:{}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

std::string read_file(const std::string& path) {
  const Descriptor file(path, O_RDONLY);
  std::string bytes(size_of(file), '\0');
  bytes.resize(file.read_at(bytes.data(), bytes.size(), 0));
  return bytes;
}

void write_file(const std::string& path, std::string_view bytes) {
  Descriptor(path, O_WRONLY | O_CREAT | O_TRUNC).write(bytes);
}

std::vector<std::string> list_folder(const std::string& path) {
  std::vector<std::string> names;
  std::error_code code;
  for (fs::directory_iterator entry(path, code); !code && entry != fs::directory_iterator(); entry.increment(code)) {
    names.push_back(entry->path().filename());
  }
  if (code) fail_with(code, "list", path);
  std::ranges::sort(names);
  return names;
}

void make_folder(const std::string& path) {
  std::error_code code;
  if (fs::create_directories(path, code)) fs::permissions(path, fs::perms::owner_all, code);
  if (code) fail_with(code, "create", path);
}

void remove_tree(const std::string& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

std::string absolute_path(const std::string& path) {
  return without_final_slash(fs::absolute(path.empty() ? "." : path).lexically_normal());
}

std::string real_path(const std::string& path) {
  std::error_code code;
  const fs::path real = fs::weakly_canonical(fs::absolute(path), code);
  if (code) fail_with(code, "resolve", path);
  return without_final_slash(real);
}

std::string_view file_name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string folder_of(std::string_view absolute) {
  return std::string(absolute.substr(0, std::max<std::size_t>(absolute.rfind('/'), 1)));
}

std::string file_url(std::string_view absolute) { return "file:" + percent_encoded(absolute); }

}  // namespace jarhost::host
