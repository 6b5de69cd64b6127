#include "core/host/jars/archive.hpp"

#include <fcntl.h>
#include <libdeflate.h>
#include <zip.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <set>

#include "core/host/options.hpp"
#include "core/host/support/fail.hpp"
#include "core/host/support/text.hpp"

namespace jarhost::host {
namespace {

using ZipFile = std::unique_ptr<zip_file_t, int (*)(zip_file_t*)>;

constexpr std::string_view kEntrySignature = "PK\3\4";

void check_entry_count(std::uint64_t count, std::string_view label) {
  if (count > kMaxJarEntries) {
    fail(ErrorKind::TooLarge, "{} has {} entries; the limit is {}", label, count, kMaxJarEntries);
  }
}

// libzip reads the whole directory before it tells the count, which for millions of entries is no quick refusal.
void check_declared_entry_count(std::string_view bytes, std::string_view label) {
  constexpr std::size_t kZip64EndSize = 56;
  constexpr std::size_t kCountOffset = 32;
  constexpr std::size_t kLongestTail = 65 << 10;  // The end records, and a comment of the greatest length.
  const std::size_t tail = std::min(bytes.size(), kLongestTail);
  bytes.remove_prefix(bytes.size() - tail);
  const std::size_t end = bytes.rfind("PK\6\6");
  if (end == std::string_view::npos || end + kZip64EndSize > tail) return;
  if (!bytes.substr(end + kZip64EndSize).starts_with("PK\6\7")) return;
  std::uint64_t count = 0;
  std::memcpy(&count, bytes.data() + end + kCountOffset, sizeof count);
  check_entry_count(count, label);
}

zip* open_zip(std::string_view bytes, std::string_view label) {
  if (bytes.empty()) fail(ErrorKind::BadJar, "{} is empty (0 bytes); is it still being copied?", label);
  check_declared_entry_count(bytes, label);
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error);
  zip* archive = source == nullptr ? nullptr : zip_open_from_source(source, ZIP_RDONLY, &error);
  const std::string reason = archive == nullptr ? zip_error_strerror(&error) : "";
  zip_error_fini(&error);
  if (archive != nullptr) return archive;
  zip_source_free(source);
  if (bytes.substr(launch_script_size(bytes)).starts_with(kEntrySignature)) {
    fail(ErrorKind::BadJar,
         "{} is truncated or damaged: the directory at the end of the zip cannot be read ({}); "
         "was it copied completely?",
         label, reason);
  }
  fail(ErrorKind::BadJar, "{} is not a zip file, so not a jar; it begins with '{}'", label,
       printable(bytes.substr(0, 16)));
}

// libzip can read more than the JDK can, which opens the same file for every resource's URL.
void check_readable_by_jdk(const zip_stat_t& entry, std::string_view label) {
  if (entry.encryption_method != ZIP_EM_NONE) {
    fail(ErrorKind::BadJar, "{} in {} is encrypted; pack the jar without a password", printable(entry.name), label);
  }
  if (entry.comp_method != ZIP_CM_STORE && entry.comp_method != ZIP_CM_DEFLATE) {
    fail(ErrorKind::BadJar, "{} in {} uses compression method {}; a jar's entries must be deflated or stored",
         printable(entry.name), label, entry.comp_method);
  }
}

bool is_signature_file(std::string_view name) {
  return name.starts_with("META-INF/") && name.rfind('/') == name.find('/') && lower_case(name).ends_with(".sf");
}

}  // namespace

std::size_t launch_script_size(std::string_view bytes) {
  constexpr std::size_t kLongestScript = 4 << 20;
  const std::size_t start = bytes.substr(0, kLongestScript).find(kEntrySignature);
  return start == std::string_view::npos ? 0 : start;
}

Archive::Archive(std::string_view bytes, std::string label)
    : label_(std::move(label)), zip_(open_zip(bytes, label_), zip_discard) {
  index();
}

std::shared_ptr<Archive> Archive::open(const std::string& path, std::string label) {
  auto file = std::make_unique<MappedFile>(path);
  auto archive = std::make_shared<Archive>(file->bytes(), std::move(label));
  archive->file_ = std::move(file);
  return archive;
}

void Archive::index() {
  const auto count = static_cast<std::uint64_t>(zip_get_num_entries(zip_.get(), 0));
  check_entry_count(count, label_);
  entries_.reserve(count);
  by_name_.reserve(count);
  std::set<int, std::greater<>> releases;
  const Entry* manifest = nullptr;
  for (std::uint64_t i = 0; i < count; ++i) {
    zip_stat_t status;
    if (zip_stat_index(zip_.get(), i, ZIP_FL_ENC_RAW, &status) != 0) {
      fail(ErrorKind::BadJar, "{} is damaged: {}", label_, zip_strerror(zip_.get()));
    }
    check_readable_by_jdk(status, label_);
    const Entry& entry = entries_.emplace_back(Entry{status.name, status.size, i});
    by_name_[entry.name] = &entry;
    if (entry.size > kMaxUnpackedBytes - unpacked_bytes_) {
      fail(ErrorKind::TooLarge, "{} unpacks to more than the limit of {}", label_, in_units(kMaxUnpackedBytes));
    }
    unpacked_bytes_ += entry.size;
    signed_ = signed_ || is_signature_file(entry.name);
    if (entry.name.size() == 20 && lower_case(entry.name) == "meta-inf/manifest.mf") manifest = &entry;
    if (int release = 0; entry.name.starts_with(kVersionsFolder)) {
      std::from_chars(entry.name.data() + kVersionsFolder.size(), entry.name.data() + entry.name.size(), release);
      if (release >= 9) releases.insert(release);
    }
  }
  if (manifest != nullptr) manifest_ = Manifest(read(*manifest, kMaxManifestBytes));
  if (lower_case(manifest_.find("Multi-Release").value_or("")) == "true") {
    releases_.assign(releases.begin(), releases.end());
  }
}

const Archive::Entry* Archive::find(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

const Archive::Entry* Archive::find(const std::string& name, int release) const {
  for (const int candidate : releases_) {
    if (candidate > release || name.starts_with("META-INF/")) continue;
    if (const Entry* entry = find(fmt::format("{}{}/{}", kVersionsFolder, candidate, name))) return entry;
  }
  return find(name);
}

void Archive::stream(const Entry& entry, const std::function<void(std::string_view)>& consume) const {
  const auto damaged = [&](std::string_view reason) {
    fail(ErrorKind::BadJar, "{} is damaged: cannot read {}: {}", label_, printable(entry.name), reason);
  };
  const std::lock_guard lock(mutex_);
  const ZipFile file(zip_fopen_index(zip_.get(), entry.index, 0), zip_fclose);
  if (!file) damaged(zip_strerror(zip_.get()));
  std::array<char, 16384> buffer;
  for (std::uint64_t total = 0;;) {
    const zip_int64_t count = zip_fread(file.get(), buffer.data(), buffer.size());
    if (count < 0) damaged(zip_file_strerror(file.get()));
    if (count == 0) return;
    total += static_cast<std::uint64_t>(count);
    if (total > entry.size) damaged("it is longer than the zip's directory says");
    consume({buffer.data(), static_cast<std::size_t>(count)});
  }
}

// libdeflate is three times as quick as libzip's zlib, but needs all of an entry at once.
std::optional<std::string> Archive::inflate_at_once(const Entry& entry) const {
  constexpr std::uint64_t kLargest = 1 << 20;
  zip_stat_t status;
  std::string packed;
  {
    const std::lock_guard lock(mutex_);
    if (zip_stat_index(zip_.get(), entry.index, ZIP_FL_ENC_RAW, &status) != 0 || status.comp_method != ZIP_CM_DEFLATE ||
        std::max(status.size, status.comp_size) > kLargest) {
      return std::nullopt;
    }
    const ZipFile file(zip_fopen_index(zip_.get(), entry.index, ZIP_FL_COMPRESSED), zip_fclose);
    packed.resize(status.comp_size);
    if (!file || zip_fread(file.get(), packed.data(), packed.size()) != std::ssize(packed)) return std::nullopt;
  }
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  std::string bytes(entry.size, '\0');
  const bool sound = inflater &&
                     libdeflate_deflate_decompress(inflater.get(), packed.data(), packed.size(), bytes.data(),
                                                   bytes.size(), nullptr) == LIBDEFLATE_SUCCESS &&
                     libdeflate_crc32(0, bytes.data(), bytes.size()) == status.crc;
  return sound ? std::optional(std::move(bytes)) : std::nullopt;
}

std::string Archive::read(const Entry& entry, std::uint64_t limit) const {
  if (entry.size > limit) {
    fail(ErrorKind::TooLarge, "{} in {} is larger than {}", printable(entry.name), label_, in_units(limit));
  }
  if (std::optional<std::string> inflated = inflate_at_once(entry)) return std::move(*inflated);
  std::string bytes;
  bytes.reserve(entry.size);
  stream(entry, [&](std::string_view part) { bytes += part; });
  return bytes;
}

void Archive::extract(const Entry& entry, const std::string& path) const {
  const Descriptor file(path, O_WRONLY | O_CREAT | O_EXCL);
  stream(entry, [&](std::string_view part) { file.write(part); });
}

void Archive::check_contents() const {
  for (const Entry& entry : entries_) stream(entry, [](std::string_view) {});
}

}  // namespace jarhost::host
