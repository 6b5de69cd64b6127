// The JDK's lib/modules. Only its index is mapped: the kernel maps 64 KB round each page that is touched, so classes
// used where they lie would keep three times their size resident.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/vm/base/values.hpp"

namespace jarhost::vm {

class ModuleImage {
 public:
  // Empty if the file cannot be read, or is no image.
  static std::optional<ModuleImage> open(const std::string& path);

  // Into memory that stays for good. Empty if there is no such class, or it is stored compressed.
  [[nodiscard]] std::span<const u8> read_class(std::string_view module, std::string_view name) const;

 private:
  std::span<const i32> redirects_;
  const u32* location_offsets_ = nullptr;
  const u8* locations_ = nullptr;
  const char* strings_ = nullptr;
  int file_ = -1;
  u64 index_size_ = 0;
};

}  // namespace jarhost::vm
