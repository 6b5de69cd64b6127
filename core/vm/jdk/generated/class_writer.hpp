// Writes small class files whose methods have no branches, and so need no stack maps.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/vm/classfile/opcodes.hpp"
#include "core/vm/loading/class.hpp"

namespace jarhost::vm {

// With every reference type as Object.
std::string erased_descriptor(std::string_view method_descriptor);

class ClassWriter {
 public:
  // Final and synthetic, and a direct subclass of Object.
  explicit ClassWriter(std::string_view name, std::span<const std::string_view> interfaces = {});

  u16 class_entry(std::string_view name) { return entry(ConstantTag::Class, utf8(name)); }
  void add_field(u16 flags, std::string_view name, std::string_view descriptor);

  // These add to the method under way. A `type` is a field descriptor.
  void op(Opcode opcode) { code_ += static_cast<char>(opcode); }
  void op(Opcode opcode, u16 operand);
  void load(std::string_view type, unsigned slot);
  void store(std::string_view type, unsigned slot);
  // All of a static method's arguments.
  void load_arguments(std::string_view method_descriptor);
  void load_string(std::string_view text) { op(Opcode::LdcW, entry(ConstantTag::String, utf8(text))); }
  void load_long(i64 value);
  // A field access or a call.
  void use_member(Opcode opcode, std::string_view holder, std::string_view name, std::string_view descriptor,
                  bool in_interface = false);
  // Returns what is on the stack, as the descriptor says.
  void end_method(u16 flags, std::string_view name, std::string_view descriptor);

  [[nodiscard]] std::vector<u8> finish() const;

 private:
  u16 intern(std::string bytes);
  u16 utf8(std::string_view text);
  u16 entry(ConstantTag tag, u16 first, u16 second = 0);
  void use_local(Opcode int_opcode, std::string_view type, unsigned slot);

  std::vector<std::string> pool_;
  std::string header_;
  std::string fields_;
  std::string methods_;
  std::string code_;
  u16 field_count_ = 0;
  u16 method_count_ = 0;
  unsigned locals_ = 0;
};

}  // namespace jarhost::vm
