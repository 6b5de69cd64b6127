// After the header come a perfect hash table in two arrays, the resources' attributes, their strings, and the contents.
#include "core/vm/jdk/module_image.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <span>
#include <utility>

#include "core/vm/base/arena.hpp"
#include "core/vm/base/memory.hpp"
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
  using Bytes = std::array<u8, 72>;  // The most that eight attributes take.

  explicit ImageLocation(const Bytes& bytes) {
    for (std::size_t at = 0; at < bytes.size() && bytes[at] >> 3 != static_cast<u8>(ImageAttribute::End);) {
      u64& value = values_[(bytes[at] >> 3) % values_.size()];
      for (int left = bytes[at++] & 7; left >= 0 && at < bytes.size(); --left) value = value << 8 | bytes[at++];
    }
  }
  u64 operator[](ImageAttribute attribute) const { return values_[static_cast<u8>(attribute)]; }

 private:
  std::array<u64, 8> values_{};
};

}  // namespace

bool ModuleImage::read(void* into, u64 size, u64 offset) const {
  if (const u64 mapped = mapped_size_.load(std::memory_order_relaxed); offset < mapped && size <= mapped - offset) {
    std::memcpy(into, index_ + offset, size);
    return true;
  }
  return TEMP_FAILURE_RETRY(pread(file_, into, size, static_cast<off_t>(offset))) == static_cast<ssize_t>(size);
}

std::unique_ptr<ModuleImage> ModuleImage::open(const std::string& path) {
  auto image = std::make_unique<ModuleImage>();
  image->file_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (image->file_ < 0) return nullptr;
  const auto header = image->read_value<ImageHeader>(0);
  image->table_length_ = header.table_length;
  image->locations_ = sizeof header + 2 * sizeof(u32) * header.table_length;
  image->strings_ = image->locations_ + header.locations_size;
  image->contents_ = image->strings_ + header.strings_size;
  if (header.magic != kImageMagic || header.version != kImageVersion || header.table_length == 0 ||
      std::cmp_less(lseek(image->file_, 0, SEEK_END), image->contents_)) {
    close(image->file_);
    return nullptr;
  }
  if (void* index = mmap(nullptr, image->contents_, PROT_READ, MAP_PRIVATE, image->file_, 0); index != MAP_FAILED) {
    image->index_ = static_cast<u8*>(index);
    image->mapped_size_ = image->contents_;
  }
  return image;
}

// The addresses stay, since another thread may be reading.
void ModuleImage::release_index() { discard_pages(index_, mapped_size_.exchange(0)); }

std::span<const u8> ModuleImage::read_class(std::string_view module, std::string_view name) const {
  const std::string path = fmt::format("/{}/{}.class", module, name);
  const auto cell = [&](u64 index) { return read_value<i32>(sizeof(ImageHeader) + sizeof(i32) * index); };
  const i32 redirect = cell(image_hash(path, kImageHashPrime) % table_length_);
  if (redirect == 0) return {};
  const u64 index = redirect < 0 ? -1 - redirect : image_hash(path, redirect) % table_length_;
  const ImageLocation location{read_value<ImageLocation::Bytes>(locations_ + cell(table_length_ + index))};

  // The hash is perfect only for names that are there.
  std::string text;
  const auto has = [&](ImageAttribute part, std::string_view expected) {
    text.resize(expected.size() + 1);
    return read(text.data(), text.size(), strings_ + location[part]) && text.starts_with(expected) &&
           text.back() == '\0';
  };
  const std::size_t slash = name.rfind('/');
  if (slash == std::string_view::npos || !has(ImageAttribute::Base, name.substr(slash + 1)) ||
      !has(ImageAttribute::Parent, name.substr(0, slash)) || !has(ImageAttribute::Module, module) ||
      !has(ImageAttribute::Extension, "class") || location[ImageAttribute::CompressedSize] != 0) {
    return {};
  }
  static Arena& class_files = *new Arena;
  const u64 size = location[ImageAttribute::Size];
  auto* bytes = static_cast<u8*>(class_files.allocate(size));
  if (!read(bytes, size, contents_ + location[ImageAttribute::Offset])) return {};
  return {bytes, size};
}

}  // namespace jarhost::vm
