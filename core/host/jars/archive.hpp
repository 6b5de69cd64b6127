#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/host/jars/manifest.hpp"
#include "core/host/support/files.hpp"

struct zip;

namespace jarhost::host {

inline constexpr std::string_view kVersionsFolder = "META-INF/versions/";

// Of entries that are read into memory. Parsing takes many times a text's size.
inline constexpr std::uint64_t kMaxEntryInMemory = 256 << 20;
inline constexpr std::uint64_t kMaxManifestBytes = 16 << 20;
inline constexpr std::uint64_t kMaxServicesBytes = 1 << 20;

// An open jar, safe to read from any thread. Opening checks the zip's directory and the stated limits.
class Archive {
 public:
  struct Entry {
    std::string_view name;
    std::uint64_t size = 0;
    std::uint64_t index = 0;
  };

  // `label` is what errors call it. The bytes must outlive the archive.
  Archive(std::string_view bytes, std::string label);
  static std::shared_ptr<Archive> open(const std::string& path, std::string label);

  [[nodiscard]] const std::string& label() const { return label_; }
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] const Manifest& manifest() const { return manifest_; }
  [[nodiscard]] std::uint64_t unpacked_bytes() const { return unpacked_bytes_; }
  [[nodiscard]] bool is_signed() const { return signed_; }

  [[nodiscard]] const Entry* find(const std::string& name) const;
  // As a JVM of that Java release sees a multi-release jar.
  [[nodiscard]] const Entry* find(const std::string& name, int release) const;

  // These check the entry's size and checksum.
  [[nodiscard]] std::string read(const Entry& entry, std::uint64_t limit = kMaxEntryInMemory) const;
  void extract(const Entry& entry, const std::string& path) const;
  void check_contents() const;

 private:
  void index();
  // Empty if the entry is large, not deflated, or damaged; stream() then says how.
  [[nodiscard]] std::optional<std::string> inflate_at_once(const Entry& entry) const;
  void stream(const Entry& entry, const std::function<void(std::string_view)>& consume) const;

  std::string label_;
  std::unique_ptr<MappedFile> file_;
  mutable std::mutex mutex_;  // libzip's handle has one read position.
  std::unique_ptr<zip, void (*)(zip*)> zip_;
  std::vector<Entry> entries_;
  // Of two entries with one name the JDK takes the last, and libzip's own index the first.
  std::unordered_map<std::string_view, const Entry*> by_name_;
  Manifest manifest_;
  std::vector<int> releases_;  // Of a multi-release jar, newest first.
  std::uint64_t unpacked_bytes_ = 0;
  bool signed_ = false;
};

// How many bytes of launch script come before the zip in these bytes.
std::size_t launch_script_size(std::string_view bytes);

}  // namespace jarhost::host
