// The JDK's lib/modules. Classes are read, not mapped: the kernel maps 64 KB round each page that is touched, which
// would keep three times their size resident. The index is mapped, but only for the boot, which looks up hundreds.
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/vm/base/values.hpp"

namespace jarhost::vm {

class ModuleImage {
 public:
  // Null if the file cannot be read, or is no image.
  static std::unique_ptr<ModuleImage> open(const std::string& path);

  // Into memory that stays for good. Empty if there is no such class, or it is stored compressed.
  [[nodiscard]] std::span<const u8> read_class(std::string_view module, std::string_view name) const;
  // From now on the index is read too.
  void release_index();

 private:
  bool read(void* into, u64 size, u64 offset) const;
  // All zeros where the file has no such bytes, which every table takes for "none".
  template <class T>
  [[nodiscard]] T read_value(u64 offset) const {
    T value{};
    return read(&value, sizeof value, offset) ? value : T{};
  }

  int file_ = -1;
  u8* index_ = nullptr;
  std::atomic<u64> mapped_size_ = 0;
  u32 table_length_ = 0;
  // Where each part of the file begins.
  u64 locations_ = 0;
  u64 strings_ = 0;
  u64 contents_ = 0;
};

}  // namespace jarhost::vm
