#include "core/host/jars/store.hpp"

// OpenSSL's newer digest interface loads its providers first, which would add milliseconds to the first load.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <fcntl.h>
#include <openssl/sha.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "core/host/options.hpp"
#include "core/host/support/fail.hpp"
#include "core/host/support/text.hpp"

namespace jarhost::host {
namespace {

struct Copied {
  std::string sha256;
  std::uint64_t bytes = 0;
};

Copied copy_and_hash(const std::string& from, const std::string& to, const std::string& label) {
  const Descriptor source(from, O_RDONLY | O_NONBLOCK);  // Opening a pipe must not wait for a writer.
  struct stat status {};
  if (::fstat(source.get(), &status) != 0) fail_with_errno("read", from);
  if (!S_ISREG(status.st_mode)) {
    fail(ErrorKind::BadInput, "{} is {}, not a jar", label, S_ISDIR(status.st_mode) ? "a folder" : "a special file");
  }
  const auto size = static_cast<std::uint64_t>(status.st_size);
  if (size > kMaxJarBytes) {
    fail(ErrorKind::TooLarge, "{} is {} bytes; the limit for a jar is {}", label, size, in_units(kMaxJarBytes));
  }
  const Descriptor target(to, O_WRONLY | O_CREAT | O_TRUNC);
  SHA256_CTX hash;
  SHA256_Init(&hash);
  std::array<char, 65536> buffer;
  Copied copied;
  while (copied.bytes < size) {
    const std::size_t count = source.read_at(buffer.data(), buffer.size(), copied.bytes);
    if (count == 0) break;
    SHA256_Update(&hash, buffer.data(), count);
    target.write({buffer.data(), count});
    copied.bytes += count;
  }
  const timespec modified = status.st_mtim;
  if (::fstat(source.get(), &status) != 0) fail_with_errno("read", from);
  if (copied.bytes != size || status.st_mtim.tv_sec != modified.tv_sec || status.st_mtim.tv_nsec != modified.tv_nsec) {
    fail(ErrorKind::BadJar, "{} changed while it was being read; is it still being copied?", label);
  }
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256_Final(digest.data(), &hash);
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (const unsigned char byte : digest) copied.sha256 += {kDigits[byte >> 4], kDigits[byte & 15]};
  return copied;
}

}  // namespace

std::string sha256_of(const std::string& path) {
  return copy_and_hash(path, "/dev/null", std::string(file_name_of(path))).sha256;
}

Store::Store(std::string folder, bool durable) : folder_(std::move(folder)), durable_(durable) { make_folder(folder_); }

ScratchFile Store::new_partial_file() { return ScratchFile(fmt::format("{}/{}.partial", folder_, ++partial_files_)); }

Store::Added Store::add(const std::string& path, const std::string& label) {
  if (!is_folder(folder_)) {
    fail(ErrorKind::Internal,
         "the host's own folder {} has been removed; restart the host, with a --state that nothing cleans or replaces",
         folder_);
  }
  ScratchFile copy = new_partial_file();
  const Copied copied = copy_and_hash(path, copy.path(), label);
  Added added;
  try {
    added.archive = Archive::open(copy.path(), label);
  } catch (const Error& error) {
    // A zip that was appended to a script counts its offsets from the script's end, which libzip rejects and
    // the JDK misreads for zip64. So it is stored without the script.
    const MappedFile file(copy.path());
    const std::size_t script = launch_script_size(file.bytes());
    if (script == 0 || error.kind() != ErrorKind::BadJar) throw;
    ::unlink(copy.path().c_str());
    write_file(copy.path(), file.bytes().substr(script));
    added.archive = Archive::open(copy.path(), label);
  }
  added.jar = refer_to(copied.sha256, copied.bytes);
  // Replacing a file makes ext4 flush it, which an ephemeral store has no use for.
  if (!durable_ && file_stamp(added.jar->path)) return added;
  if (durable_) Descriptor(copy.path(), O_RDONLY).sync();
  if (::rename(copy.path().c_str(), added.jar->path.c_str()) != 0) fail_with_errno("store", label);
  copy.release();
  if (durable_) Descriptor(folder_, O_RDONLY | O_DIRECTORY).sync();
  return added;
}

StoredJarRef Store::refer_to(const std::string& sha256, std::uint64_t bytes) {
  const auto release = [shared = shared_](const StoredJar* jar) {
    const std::unique_ptr<const StoredJar> owned(jar);
    const std::lock_guard lock(shared->mutex);
    if (--shared->references[jar->sha256] > 0) return;
    shared->references.erase(jar->sha256);
    if (!shared->keeping) ::unlink(jar->path.c_str());
  };
  {
    const std::lock_guard lock(shared_->mutex);
    ++shared_->references[sha256];
  }
  return {new StoredJar{sha256, fmt::format("{}/{}.jar", folder_, sha256), bytes}, release};
}

void Store::prune() {
  const std::lock_guard lock(shared_->mutex);
  for (const std::string& name : list_folder(folder_)) {
    const std::string stem = name.substr(0, name.find('.'));
    const bool ours = name.ends_with(".partial") || stem.size() == std::size_t{2} * SHA256_DIGEST_LENGTH;
    if (ours && !shared_->references.contains(stem)) ::unlink((folder_ + "/" + name).c_str());
  }
}

void Store::keep_all(bool on) {
  const std::lock_guard lock(shared_->mutex);
  shared_->keeping = on;
}

}  // namespace jarhost::host
