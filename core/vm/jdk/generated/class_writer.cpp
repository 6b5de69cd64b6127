#include "core/vm/jdk/generated/class_writer.hpp"

#include <algorithm>

namespace jarhost::vm {
namespace {

void put_u2(std::string& bytes, std::initializer_list<std::size_t> values) {
  for (const std::size_t value : values) bytes.append({static_cast<char>(value >> 8), static_cast<char>(value)});
}

// The loads, the stores and the returns each come in this order.
Opcode typed_opcode(Opcode int_opcode, std::string_view type) {
  const std::size_t step = std::string_view{"IJFDLV"}.find(letter_of(widened(kind_of(type[0]))));
  return static_cast<Opcode>(static_cast<std::size_t>(int_opcode) + step);
}

}  // namespace

std::string erased_descriptor(std::string_view method_descriptor) {
  const auto erase = [](std::string_view type) { return is_reference_descriptor(type) ? "Ljava/lang/Object;" : type; };
  std::string erased = "(";
  for (const std::string_view parameter : Parameters{method_descriptor}) erased += erase(parameter);
  return erased.append(")").append(erase(return_descriptor(method_descriptor)));
}

ClassWriter::ClassWriter(std::string_view name, std::span<const std::string_view> interfaces) {
  put_u2(header_, {kAccFinal | kAccSuper | kAccSynthetic, class_entry(name), class_entry("java/lang/Object"),
                   interfaces.size()});
  for (const std::string_view interface : interfaces) put_u2(header_, {class_entry(interface)});
}

u16 ClassWriter::intern(std::string bytes) {
  const auto found = std::ranges::find(pool_, bytes);
  const auto index = static_cast<u16>(found - pool_.begin() + 1);
  if (found == pool_.end()) pool_.push_back(std::move(bytes));
  return index;
}

u16 ClassWriter::utf8(std::string_view text) {
  std::string bytes(1, static_cast<char>(ConstantTag::Utf8));
  put_u2(bytes, {text.size()});
  return intern(bytes.append(text));
}

u16 ClassWriter::entry(ConstantTag tag, u16 first, u16 second) {
  std::string bytes(1, static_cast<char>(tag));
  put_u2(bytes, {first});
  if (second != 0) put_u2(bytes, {second});
  return intern(std::move(bytes));
}

void ClassWriter::add_field(u16 flags, std::string_view name, std::string_view descriptor) {
  ++field_count_;
  put_u2(fields_, {flags, utf8(name), utf8(descriptor), 0});
}

void ClassWriter::op(Opcode opcode, u16 operand) {
  op(opcode);
  put_u2(code_, {operand});
}

void ClassWriter::use_local(Opcode int_opcode, std::string_view type, unsigned slot) {
  locals_ = std::max(locals_, slot + 2);
  op(typed_opcode(int_opcode, type));
  code_ += static_cast<char>(slot);
}

void ClassWriter::load(std::string_view type, unsigned slot) { use_local(Opcode::Iload, type, slot); }
void ClassWriter::store(std::string_view type, unsigned slot) { use_local(Opcode::Istore, type, slot); }

void ClassWriter::load_arguments(std::string_view method_descriptor) {
  unsigned slot = 0;
  for (const std::string_view parameter : Parameters{method_descriptor}) {
    load(parameter, std::exchange(slot, slot + slots_of(parameter[0])));
  }
}

void ClassWriter::load_long(i64 value) {
  const auto bits = static_cast<std::size_t>(value);
  std::string bytes(1, static_cast<char>(ConstantTag::Long));
  put_u2(bytes, {bits >> 48, bits >> 32, bits >> 16, bits});
  const u16 index = intern(std::move(bytes));
  if (index == pool_.size()) pool_.emplace_back();  // A long takes two entries.
  op(Opcode::Ldc2W, index);
}

void ClassWriter::use_member(Opcode opcode, std::string_view holder, std::string_view name, std::string_view descriptor,
                             bool in_interface) {
  const ConstantTag tag = descriptor[0] != '(' ? ConstantTag::Fieldref
                          : in_interface       ? ConstantTag::InterfaceMethodref
                                               : ConstantTag::Methodref;
  op(opcode, entry(tag, class_entry(holder), entry(ConstantTag::NameAndType, utf8(name), utf8(descriptor))));
  if (opcode == Opcode::Invokeinterface) code_.append({static_cast<char>(parameter_slots(descriptor) + 1), '\0'});
}

void ClassWriter::end_method(u16 flags, std::string_view name, std::string_view descriptor) {
  constexpr std::size_t kCodeOverhead = 12;
  op(typed_opcode(Opcode::Ireturn, return_descriptor(descriptor)));
  const std::size_t stack = code_.size() + 1;  // No instruction pushes more slots than it has bytes.
  const std::size_t locals = std::max<std::size_t>(locals_, parameter_slots(descriptor) + 1);
  ++method_count_;
  put_u2(methods_, {flags, utf8(name), utf8(descriptor), /* attributes */ 1});
  put_u2(methods_, {utf8("Code"), 0, code_.size() + kCodeOverhead, stack, locals, 0, code_.size()});
  methods_ += std::exchange(code_, {});
  put_u2(methods_, {/* handlers */ 0, /* attributes */ 0});
  locals_ = 0;
}

std::vector<u8> ClassWriter::finish() const {
  constexpr std::size_t kVersion = 59;
  std::string file;
  put_u2(file, {0xcafe, 0xbabe, 0, kVersion, pool_.size() + 1});
  for (const std::string& bytes : pool_) file += bytes;
  put_u2(file += header_, {field_count_});
  put_u2(file += fields_, {method_count_});
  put_u2(file += methods_, {/* attributes */ 0});
  return {file.begin(), file.end()};
}

}  // namespace jarhost::vm
