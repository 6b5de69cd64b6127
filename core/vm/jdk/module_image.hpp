// The JDK's lib/modules. It is read, not mapped: the kernel maps 64 KB round each page that is touched, which would
// keep three times the classes' size resident.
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
  int file_ = -1;
  u32 table_length_ = 0;
  // Where each part of the file begins.
  u64 locations_ = 0;
  u64 strings_ = 0;
  u64 contents_ = 0;
};

}  // namespace jarhost::vm
