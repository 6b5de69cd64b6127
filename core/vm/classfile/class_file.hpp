// Parses a class file (JVMS §4.1) and checks its format (§4.8). The result is a view: the caller keeps the bytes alive.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/vm/classfile/access_flags.hpp"
#include "core/vm/classfile/attributes.hpp"
#include "core/vm/classfile/constant_pool_view.hpp"

namespace jarhost::vm {

inline constexpr std::uint16_t kOldestClassVersion = 45;
inline constexpr std::uint16_t kNewestClassVersion = 61;

// A field or a method.
struct MemberInfo {
  std::uint16_t flags = 0;
  std::uint16_t name_index = 0;
  std::uint16_t descriptor_index = 0;
  Attributes attributes;
};

struct ClassFile {
  std::span<const std::uint8_t> bytes;
  std::vector<std::uint32_t> constant_offsets;
  std::uint16_t minor_version = 0;
  std::uint16_t major_version = 0;
  std::uint16_t flags = 0;
  std::uint16_t this_class = 0;
  std::uint16_t super_class = 0;  // 0 only for java/lang/Object.
  IndexList interfaces;
  std::vector<MemberInfo> fields;
  std::vector<MemberInfo> methods;
  Attributes attributes;

  [[nodiscard]] ConstantPoolView pool() const { return {bytes.data(), constant_offsets}; }
  [[nodiscard]] std::string_view name() const { return pool().class_name(this_class); }
  [[nodiscard]] std::string_view super_name() const {
    return super_class == 0 ? std::string_view{} : pool().class_name(super_class);
  }
  [[nodiscard]] bool is_interface() const { return (flags & kAccInterface) != 0; }
};

struct ParseOptions {
  bool trusted = false;  // The JDK's own classes: checks only that the tables fit in the bytes.
  bool enable_preview = false;
  std::string_view expected_name = {};  // If not empty, a class of another name is a NoClassDefFoundError.
};

struct ClassFileError {
  enum class Kind : std::uint8_t { ClassFormat, UnsupportedClassVersion, NoClassDefFound };
  Kind kind;
  std::string message;
};

std::variant<ClassFile, ClassFileError> parse_class_file(std::span<const std::uint8_t> bytes,
                                                         const ParseOptions& options = {});

}  // namespace jarhost::vm
