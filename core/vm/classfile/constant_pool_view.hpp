// Reads a class file's constant pool (JVMS §4.4) where it lies.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/vm/classfile/big_endian.hpp"

namespace jarhost::vm {

enum class ConstantTag : std::uint8_t {
  Invalid = 0,  // Entry 0, the second half of a long or double, and any index out of range.
  Utf8 = 1,
  Integer = 3,
  Float = 4,
  Long = 5,
  Double = 6,
  Class = 7,
  String = 8,
  Fieldref = 9,
  Methodref = 10,
  InterfaceMethodref = 11,
  NameAndType = 12,
  MethodHandle = 15,
  MethodType = 16,
  Dynamic = 17,
  InvokeDynamic = 18,
  Module = 19,
  Package = 20,
};

enum class ReferenceKind : std::uint8_t {
  GetField = 1,
  GetStatic,
  PutField,
  PutStatic,
  InvokeVirtual,
  InvokeStatic,
  InvokeSpecial,
  NewInvokeSpecial,
  InvokeInterface,
};

struct NameAndType {
  std::string_view name;
  std::string_view descriptor;
};

struct MemberRef {
  std::uint16_t class_index;
  std::string_view class_name;
  std::string_view name;
  std::string_view descriptor;
};

struct MethodHandleRef {
  ReferenceKind kind;
  std::uint16_t member_index;
};

struct DynamicRef {
  std::uint16_t bootstrap_index;
  std::string_view name;
  std::string_view descriptor;
};

// Only `tag` checks its index: every other reader expects an entry of its kind.
struct ConstantPoolView {
  const std::uint8_t* bytes = nullptr;     // The whole class file.
  std::span<const std::uint32_t> offsets;  // Of each entry's tag in `bytes`; 0 where there is no entry.

  [[nodiscard]] std::size_t size() const { return offsets.size(); }
  [[nodiscard]] std::uint16_t minor_version() const { return load_u2(bytes + 4); }
  [[nodiscard]] std::uint16_t major_version() const { return load_u2(bytes + 6); }

  [[nodiscard]] ConstantTag tag(std::size_t index) const {
    return index < offsets.size() && offsets[index] != 0 ? ConstantTag{bytes[offsets[index]]} : ConstantTag::Invalid;
  }
  // The two indices that Class, String, MethodType (first only), the member references and NameAndType hold.
  [[nodiscard]] std::uint16_t first_index(std::size_t index) const { return load_u2(body(index)); }
  [[nodiscard]] std::uint16_t second_index(std::size_t index) const { return load_u2(body(index) + 2); }

  [[nodiscard]] std::string_view utf8(std::size_t index) const {
    return {reinterpret_cast<const char*>(body(index) + 2), load_u2(body(index))};
  }
  [[nodiscard]] std::string_view class_name(std::size_t index) const { return utf8(first_index(index)); }
  [[nodiscard]] std::string_view string(std::size_t index) const { return utf8(first_index(index)); }
  [[nodiscard]] std::string_view method_type(std::size_t index) const { return utf8(first_index(index)); }

  [[nodiscard]] std::int32_t int_value(std::size_t index) const { return load_s4(body(index)); }
  [[nodiscard]] float float_value(std::size_t index) const { return std::bit_cast<float>(load_u4(body(index))); }
  [[nodiscard]] std::int64_t long_value(std::size_t index) const {
    return static_cast<std::int64_t>(load_u8(body(index)));
  }
  [[nodiscard]] double double_value(std::size_t index) const { return std::bit_cast<double>(load_u8(body(index))); }

  [[nodiscard]] NameAndType name_and_type(std::size_t index) const {
    return {utf8(first_index(index)), utf8(second_index(index))};
  }
  [[nodiscard]] MemberRef member_ref(std::size_t index) const {
    const NameAndType member = name_and_type(second_index(index));
    return {first_index(index), class_name(first_index(index)), member.name, member.descriptor};
  }
  [[nodiscard]] MethodHandleRef method_handle(std::size_t index) const {
    return {ReferenceKind{*body(index)}, load_u2(body(index) + 1)};
  }
  // Of a Dynamic or an InvokeDynamic entry.
  [[nodiscard]] DynamicRef dynamic(std::size_t index) const {
    const NameAndType member = name_and_type(second_index(index));
    return {first_index(index), member.name, member.descriptor};
  }

 private:
  [[nodiscard]] const std::uint8_t* body(std::size_t index) const { return bytes + offsets[index] + 1; }
};

}  // namespace jarhost::vm
