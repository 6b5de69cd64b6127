// The JDK's lib/modules, mapped for good so that boot classes are used where they lie.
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

  // Empty if there is no such class, or it is stored compressed.
  [[nodiscard]] std::span<const u8> find_class(std::string_view module, std::string_view name) const;

 private:
  std::span<const i32> redirects_;
  const u32* location_offsets_ = nullptr;
  const u8* locations_ = nullptr;
  const char* strings_ = nullptr;
  std::span<const u8> contents_;
};

}  // namespace jarhost::vm
