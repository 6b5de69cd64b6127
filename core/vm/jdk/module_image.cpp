// After the header come a perfect hash table in two arrays, the resources' attributes, their strings, and the contents.
#include "core/vm/jdk/module_image.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <array>
#include <optional>
#include <span>

#include "core/vm/base/arena.hpp"
#include "core/vm/base/text.hpp"

namespace jarhost::vm {
namespace {

struct ImageHeader {
  u32 magic;
  u32 version;
  u32 flags;
  u32 resource_count;
  u32 table_length;
  u32 locations_size;
  u32 strings_size;
};

constexpr u32 kImageMagic = 0xcafedada;
constexpr u32 kImageVersion = 0x10000;
constexpr u32 kImageHashPrime = 0x01000193;

enum class ImageAttribute : u8 { End, Module, Parent, Base, Extension, Offset, CompressedSize, Size };

u32 image_hash(std::string_view path, u32 seed) {
  for (const char letter : path) seed = (seed * kImageHashPrime) ^ static_cast<u8>(letter);
  return seed & 0x7fffffff;
}

// Each attribute is a byte with its kind and length, then a big-endian number.
class ImageLocation {
 public:
  explicit ImageLocation(const u8* at) {
    while (ImageAttribute{static_cast<u8>(*at >> 3)} != ImageAttribute::End) {
      u64& value = values_[(*at >> 3) % values_.size()];
      for (int left = *at++ & 7; left >= 0; --left) value = value << 8 | *at++;
    }
  }
  u64 operator[](ImageAttribute attribute) const { return values_[static_cast<u8>(attribute)]; }

 private:
  std::array<u64, 8> values_{};
};

bool read_exactly(int file, void* into, u64 size, u64 offset) {
  return TEMP_FAILURE_RETRY(pread(file, into, size, static_cast<off_t>(offset))) == static_cast<ssize_t>(size);
}

}  // namespace

std::optional<ModuleImage> ModuleImage::open(const std::string& path) {
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  ImageHeader header{};
  const bool is_image = read_exactly(file, &header, sizeof header, 0) && header.magic == kImageMagic &&
                        header.version == kImageVersion && header.table_length != 0;
  const u64 index_size = sizeof header + u64{header.table_length} * 8 + header.locations_size + header.strings_size;
  const void* index = is_image && index_size <= static_cast<u64>(lseek(file, 0, SEEK_END))
                          ? mmap(nullptr, index_size, PROT_READ, MAP_PRIVATE, file, 0)
                          : MAP_FAILED;
  if (index == MAP_FAILED) {
    close(file);
    return std::nullopt;
  }
  ModuleImage image;
  image.redirects_ = {reinterpret_cast<const i32*>(static_cast<const ImageHeader*>(index) + 1), header.table_length};
  image.location_offsets_ = reinterpret_cast<const u32*>(image.redirects_.data() + header.table_length);
  image.locations_ = reinterpret_cast<const u8*>(image.location_offsets_ + header.table_length);
  image.strings_ = reinterpret_cast<const char*>(image.locations_ + header.locations_size);
  image.file_ = file;
  image.index_size_ = index_size;
  return image;
}

std::span<const u8> ModuleImage::read_class(std::string_view module, std::string_view name) const {
  const std::string path = fmt::format("/{}/{}.class", module, name);
  const i32 redirect = redirects_[image_hash(path, kImageHashPrime) % redirects_.size()];
  if (redirect == 0) return {};
  const std::size_t index = redirect < 0 ? -1 - redirect : image_hash(path, redirect) % redirects_.size();
  const ImageLocation location{locations_ + location_offsets_[index]};

  // The hash is perfect only for names that are there.
  const auto text = [&](ImageAttribute part) { return std::string_view{strings_ + location[part]}; };
  const std::size_t slash = name.rfind('/');
  const u64 offset = location[ImageAttribute::Offset];
  const u64 size = location[ImageAttribute::Size];
  if (slash == std::string_view::npos || text(ImageAttribute::Module) != module ||
      text(ImageAttribute::Parent) != name.substr(0, slash) || text(ImageAttribute::Base) != name.substr(slash + 1) ||
      text(ImageAttribute::Extension) != "class" || location[ImageAttribute::CompressedSize] != 0) {
    return {};
  }
  static Arena& class_files = *new Arena;
  auto* bytes = static_cast<u8*>(class_files.allocate(size));
  if (!read_exactly(file_, bytes, size, index_size_ + offset)) return {};
  return {bytes, size};
}

}  // namespace jarhost::vm
