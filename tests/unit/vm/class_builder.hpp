// Assembles small class files by hand, so that tests can make those that no compiler would.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "core/vm/classfile/class_file.hpp"
#include "core/vm/classfile/opcodes.hpp"

namespace jarhost::vm::test {

using Bytes = std::vector<std::uint8_t>;

// One or two bytes of a class file: an opcode, a byte, or a `u2`.
struct Piece {
  Piece(Opcode opcode) : bytes{static_cast<std::uint8_t>(opcode)} {}
  Piece(int byte) : bytes{static_cast<std::uint8_t>(byte)} {}
  Piece(Bytes many) : bytes(std::move(many)) {}
  Bytes bytes;
};

inline Bytes join(std::initializer_list<Piece> pieces) {
  Bytes all;
  for (const Piece& piece : pieces) {
    for (const std::uint8_t byte : piece.bytes) all.push_back(byte);
  }
  return all;
}

inline Bytes u2(std::int64_t value) {
  return {static_cast<std::uint8_t>(value >> 8), static_cast<std::uint8_t>(value)};
}
inline Bytes u4(std::int64_t value) { return join({u2(value >> 16), u2(value)}); }

// A list that is written after its two-byte count.
struct Counted {
  int count = 0;
  Bytes items;
  void add(const Bytes& item) {
    ++count;
    items = join({items, item});
  }
  [[nodiscard]] Bytes bytes() const { return join({u2(count), items}); }
};

struct MethodShape {
  std::string_view name = "m";
  std::string_view descriptor = "()V";
  std::uint16_t flags = kAccStatic;
  int max_stack = 5;
  int max_locals = 4;
  Bytes code = {};
  Bytes handler = {};
  Bytes stack_map = {};
};

class ClassBuilder {
 public:
  int version = kNewestClassVersion;
  int minor_version = 0;
  std::uint16_t flags = kAccPublic;
  std::string_view name = "p/Sample";
  std::string_view super_name = "java/lang/Object";
  Counted attributes;

  // Each gives the new entry's index.
  Bytes constant(ConstantTag tag, const Bytes& body) {
    constants_.add(join({static_cast<int>(tag), body}));
    return u2(constants_.count - 1);
  }
  Bytes utf8(std::string_view text) {
    return constant(ConstantTag::Utf8, join({u2(std::ssize(text)), Bytes(text.begin(), text.end())}));
  }
  Bytes klass(std::string_view class_name) { return constant(ConstantTag::Class, utf8(class_name)); }
  Bytes member(std::string_view owner, std::string_view member_name, std::string_view descriptor) {
    const Bytes signature = constant(ConstantTag::NameAndType, join({utf8(member_name), utf8(descriptor)}));
    return constant(descriptor[0] == '(' ? ConstantTag::Methodref : ConstantTag::Fieldref,
                    join({klass(owner), signature}));
  }

  Bytes attribute(std::string_view attribute_name, const Bytes& body) {
    return join({utf8(attribute_name), u4(std::ssize(body)), body});
  }
  void field(std::uint16_t field_flags, std::string_view field_name, std::string_view descriptor,
             const Bytes& extra = {}) {
    fields_.add(join({u2(field_flags), utf8(field_name), utf8(descriptor), at_most_one(extra)}));
  }
  void method(const MethodShape& shape) {
    const Bytes stack_map = shape.stack_map.empty() ? Bytes{} : attribute("StackMapTable", shape.stack_map);
    const Bytes code = attribute("Code", join({u2(shape.max_stack), u2(shape.max_locals), u4(std::ssize(shape.code)),
                                               shape.code, at_most_one(shape.handler), at_most_one(stack_map)}));
    methods_.add(join(
        {u2(shape.flags), utf8(shape.name), utf8(shape.descriptor), at_most_one(shape.code.empty() ? Bytes{} : code)}));
  }

  Bytes build() {
    const Bytes names = join({klass(name), klass(super_name)});
    return join({u4(0xcafebabe), u2(minor_version), u2(version), constants_.bytes(), u2(flags), names, u2(0),
                 fields_.bytes(), methods_.bytes(), attributes.bytes()});
  }

 private:
  static Bytes at_most_one(const Bytes& item) { return join({u2(item.empty() ? 0 : 1), item}); }

  Counted constants_{1, {}};
  Counted fields_;
  Counted methods_;
};

}  // namespace jarhost::vm::test
