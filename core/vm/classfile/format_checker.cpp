#include "core/vm/classfile/format_checker.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/vm/classfile/descriptors.hpp"
#include "core/vm/classfile/modified_utf8.hpp"

namespace jarhost::vm {
namespace {

constexpr int kMaxParameterSlots = 255;

bool has_one_visibility_at_most(std::uint16_t flags) {
  return std::popcount(static_cast<unsigned>(flags & (kAccPublic | kAccPrivate | kAccProtected))) <= 1;
}

}  // namespace

void FormatChecker::fail_with(std::string message) {
  throw ClassFileError{ClassFileError::Kind::ClassFormat, std::move(message)};
}

void FormatChecker::fail_in_file(const std::string& problem) const {
  fail_with(fmt::format("{} in class file {}", problem, name_));
}

void FormatChecker::check() {
  for (std::size_t index = 1; index < pool_.size(); ++index) check_constant_links(index);
  for (std::size_t index = 1; index < pool_.size(); ++index) check_constant_text(index);
  if (!is(file_.this_class, ConstantTag::Class)) fail("Invalid this class index {} in constant pool", file_.this_class);
  if (file_.name().starts_with('[')) fail("Bad class name");
  name_ = file_.name();
  check_class_flags(file_.flags);
  check_supertypes();
  for (const MemberInfo& field : file_.fields) check_field(field);
  check_distinct(file_.fields, "field");
  for (const MemberInfo& method : file_.methods) check_method(method);
  check_distinct(file_.methods, "method");
  check_attributes(file_.attributes, kInClass);
  for (std::size_t index = 1; index < pool_.size(); ++index) {
    if (!is(index, ConstantTag::Dynamic) && !is(index, ConstantTag::InvokeDynamic)) continue;
    if (bootstrap_count_ == 0 && !find_attribute(pool_, file_.attributes, "BootstrapMethods"))
      fail("Missing BootstrapMethods attribute");
    if (pool_.first_index(index) >= bootstrap_count_) fail("Short length on BootstrapMethods");
  }
}

// Makes it safe to follow every index that the pool holds.
void FormatChecker::check_constant_links(std::size_t index) const {
  const auto expect = [&](std::uint16_t link, ConstantTag tag) {
    if (!is(link, tag)) fail("Invalid constant pool index {}", link);
  };
  const ConstantTag tag = pool_.tag(index);
  if (tag >= ConstantTag::Module) fail("Unknown constant tag {}", static_cast<int>(tag));
  if (tag >= ConstantTag::MethodHandle && !since(tag == ConstantTag::Dynamic ? 55 : 51)) {
    fail("Class file version does not support constant tag {}", static_cast<int>(tag));
  }
  switch (tag) {
    case ConstantTag::Utf8:
      if (!is_valid_modified_utf8(pool_.utf8(index), !since(48))) fail("Illegal UTF8 string in constant pool");
      break;
    case ConstantTag::Class:
    case ConstantTag::String:
    case ConstantTag::MethodType: expect(pool_.first_index(index), ConstantTag::Utf8); break;
    case ConstantTag::NameAndType:
      expect(pool_.first_index(index), ConstantTag::Utf8);
      expect(pool_.second_index(index), ConstantTag::Utf8);
      break;
    case ConstantTag::Fieldref:
    case ConstantTag::Methodref:
    case ConstantTag::InterfaceMethodref: expect(pool_.first_index(index), ConstantTag::Class); [[fallthrough]];
    case ConstantTag::Dynamic:
    case ConstantTag::InvokeDynamic: expect(pool_.second_index(index), ConstantTag::NameAndType); break;
    default: break;
  }
}

void FormatChecker::check_constant_text(std::size_t index) const {
  const ConstantTag tag = pool_.tag(index);
  switch (tag) {
    case ConstantTag::Class: {
      const std::string_view name = pool_.class_name(index);
      if (!(name.starts_with('[') ? is_valid_field_descriptor(name) : is_valid_class_name(name))) {
        fail("Illegal class name \"{}\"", name);
      }
      break;
    }
    case ConstantTag::NameAndType: {
      const NameAndType member = pool_.name_and_type(index);
      member.descriptor.starts_with('(') ? check_method_signature(member) : check_field_signature(member);
      break;
    }
    // The NameAndType is checked in its own right, so what is left is whether it is of the right kind.
    case ConstantTag::Fieldref:
    case ConstantTag::Dynamic: {
      const NameAndType field = pool_.name_and_type(pool_.second_index(index));
      if (field.descriptor.starts_with('(')) check_field_signature(field);
      break;
    }
    case ConstantTag::Methodref:
    case ConstantTag::InterfaceMethodref:
    case ConstantTag::InvokeDynamic: {
      const NameAndType method = pool_.name_and_type(pool_.second_index(index));
      if (!method.descriptor.starts_with('(')) check_method_signature(method);
      if (tag == ConstantTag::Methodref && method.name == "<clinit>") {
        fail("Bad method name at constant pool index {}", pool_.first_index(pool_.second_index(index)));
      }
      break;
    }
    case ConstantTag::MethodType:
      if (!is_valid_method_descriptor(pool_.method_type(index)))
        fail_signature("Method", {"", pool_.method_type(index)});
      break;
    case ConstantTag::MethodHandle: check_method_handle(index); break;
    default: break;
  }
}

void FormatChecker::check_method_handle(std::size_t index) const {
  const auto [kind, member] = pool_.method_handle(index);
  if (kind < ReferenceKind::GetField || kind > ReferenceKind::InvokeInterface) {
    fail("Bad method handle kind at constant pool index {}", index);
  }
  if (kind <= ReferenceKind::PutStatic) {
    if (!is(member, ConstantTag::Fieldref)) fail("Invalid constant pool index {} (not a field)", member);
    return;
  }
  const bool either = since(52) && (kind == ReferenceKind::InvokeStatic || kind == ReferenceKind::InvokeSpecial);
  const bool fits = is(member, ConstantTag::InterfaceMethodref)
                        ? either || kind == ReferenceKind::InvokeInterface
                        : is(member, ConstantTag::Methodref) && kind != ReferenceKind::InvokeInterface;
  if (!fits) fail("Invalid constant pool index {} (not a method)", member);
  const bool constructs = kind == ReferenceKind::NewInvokeSpecial;
  const std::string_view name = pool_.member_ref(member).name;
  if (constructs ? name != "<init>" : name.starts_with('<')) {
    fail("Bad {} name at constant pool index {}", constructs ? "constructor" : "method",
         pool_.first_index(pool_.second_index(member)));
  }
}

void FormatChecker::fail_signature(std::string_view kind, NameAndType member) const {
  fail_with(
      fmt::format("{} \"{}\" in class {} has illegal signature \"{}\"{}", kind, member.name, name_, member.descriptor,
                  has_bad_class_name(member.descriptor) ? ". Class name is empty or contains illegal character" : ""));
}

void FormatChecker::check_field_signature(NameAndType field) const {
  if (!is_valid_field_name(field.name))
    fail_with(fmt::format("Illegal field name \"{}\" in class {}", field.name, name_));
  if (!is_valid_field_descriptor(field.descriptor)) fail_signature("Field", field);
}

void FormatChecker::check_method_signature(NameAndType method) const {
  const auto [name, descriptor] = method;
  if (!is_valid_method_name(name)) fail_with(fmt::format("Illegal method name \"{}\" in class {}", name, name_));
  if (!is_valid_method_descriptor(descriptor) || (name[0] == '<' && !descriptor.ends_with('V')) ||
      (since(51) && name == "<clinit>" && descriptor != "()V")) {
    fail_signature("Method", method);
  }
}

void FormatChecker::check_not_module(std::uint16_t flags) const {
  if (!since(53) || (flags & kAccModule) == 0) return;
  throw ClassFileError{ClassFileError::Kind::NoClassDefFound,
                       fmt::format("{} is not a class because access_flag ACC_MODULE is set", name_)};
}

void FormatChecker::check_class_flags(std::uint16_t flags) const {
  const auto has = [flags](std::uint16_t any) { return (flags & any) != 0; };
  const bool legal = has(kAccInterface) ? (has(kAccAbstract) || !since(50)) && !has(kAccFinal) &&
                                              !(since(49) && has(kAccSuper | kAccEnum))
                                        : !(has(kAccAbstract) && has(kAccFinal)) && !(since(49) && has(kAccAnnotation));
  if (!legal) fail_with(fmt::format("Illegal class modifiers in class {}: 0x{:X}", name_, flags));
}

void FormatChecker::check_supertypes() const {
  if (file_.super_class == 0 ? name_ != "java/lang/Object" : !is(file_.super_class, ConstantTag::Class)) {
    fail("Invalid superclass index {}", file_.super_class);
  }
  if (file_.super_name().starts_with('[')) fail("Bad superclass name");
  if (file_.is_interface() && file_.super_name() != "java/lang/Object") {
    fail("Interfaces must have java.lang.Object as superclass");
  }
  std::vector<std::string_view> names;
  for (const std::uint16_t index : file_.interfaces) {
    if (!is(index, ConstantTag::Class)) fail("Interface name has bad constant pool index {}", index);
    names.push_back(pool_.class_name(index));
    if (names.back().starts_with('[')) fail("Bad interface name");
  }
  std::ranges::sort(names);
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end()) {
    fail("Duplicate interface name \"{}\"", *twice);
  }
}

NameAndType FormatChecker::member_signature(const MemberInfo& member, std::string_view kind) const {
  if (!is(member.name_index, ConstantTag::Utf8))
    fail("Invalid constant pool index {} for {} name", member.name_index, kind);
  if (!is(member.descriptor_index, ConstantTag::Utf8)) {
    fail("Invalid constant pool index {} for {} signature", member.descriptor_index, kind);
  }
  return {pool_.utf8(member.name_index), pool_.utf8(member.descriptor_index)};
}

void FormatChecker::check_field(const MemberInfo& field) {
  constexpr std::uint16_t kConstant = kAccPublic | kAccStatic | kAccFinal;
  constexpr std::uint16_t kFinalVolatile = kAccFinal | kAccVolatile;
  const bool legal = file_.is_interface()
                         ? (field.flags & ~(kAccSynthetic | (since(49) ? 0 : kAccEnum))) == kConstant
                         : has_one_visibility_at_most(field.flags) && (field.flags & kFinalVolatile) != kFinalVolatile;
  if (!legal) fail_with(fmt::format("Illegal field modifiers in class {}: 0x{:X}", name_, field.flags));
  check_field_signature(member_signature(field, "field"));
  member_ = &field;
  check_attributes(field.attributes, kInField);
}

bool FormatChecker::has_legal_flags(const MemberInfo& method, bool is_constructor) const {
  const auto has = [&](int any) { return (method.flags & any) != 0; };
  const int strict = since(61) ? 0 : kAccStrict;
  if (file_.is_interface()) {
    if (since(52)) {
      return has(kAccPublic) != has(kAccPrivate) && !has(kAccNative | kAccProtected | kAccFinal | kAccSynchronized) &&
             !(has(kAccAbstract) && has(kAccPrivate | kAccStatic | strict));
    }
    return has(kAccPublic) && has(kAccAbstract) && !has(kAccStatic | kAccFinal | kAccNative) &&
           !(since(49) && has(kAccPrivate | kAccProtected | kAccSynchronized | kAccStrict));
  }
  if (!has_one_visibility_at_most(method.flags)) return false;
  if (is_constructor) {
    return !has(kAccStatic | kAccFinal | kAccSynchronized | kAccNative | kAccAbstract | (since(49) ? kAccBridge : 0));
  }
  return !has(kAccAbstract) ||
         !has(kAccFinal | kAccNative | kAccPrivate | kAccStatic | (since(49) ? kAccSynchronized | strict : 0));
}

void FormatChecker::check_method(const MemberInfo& method) {
  const NameAndType signature = member_signature(method, "method");
  const bool is_static = (method.flags & kAccStatic) != 0;
  const bool is_constructor = signature.name == "<init>";
  if (is_constructor && file_.is_interface()) fail("Interface cannot have a method named <init>");
  check_method_signature(signature);
  if (signature.name == "<clinit>") {
    if (!is_static) fail("Method <clinit> is not static");
  } else if (!has_legal_flags(method, is_constructor)) {
    fail_with(fmt::format("Method {} in class {} has illegal modifiers: 0x{:X}", signature.name, name_, method.flags));
  }

  const int slots = parameter_slots(signature.descriptor) + (is_static ? 0 : 1);
  if (slots > kMaxParameterSlots) fail("Too many arguments in method signature");

  member_ = &method;
  code_ = {};
  check_attributes(method.attributes, kInMethod);
  const bool needs_code = (method.flags & (kAccNative | kAccAbstract)) == 0;
  if (needs_code && code_.bytes.empty()) fail("Absent Code attribute in method that is not native or abstract");
  if (!needs_code && !code_.bytes.empty()) fail("Code attribute in native or abstract methods");
  if (needs_code && slots > code_.max_locals) fail("Arguments can't fit into locals");
}

void FormatChecker::check_distinct(std::span<const MemberInfo> members, std::string_view kind) const {
  std::vector<std::pair<std::string_view, std::string_view>> signatures;
  signatures.reserve(members.size());
  for (const MemberInfo& member : members) {
    signatures.emplace_back(pool_.utf8(member.name_index), pool_.utf8(member.descriptor_index));
  }
  std::ranges::sort(signatures);
  if (const auto twice = std::ranges::adjacent_find(signatures); twice != signatures.end()) {
    fail("Duplicate {} name \"{}\" with signature \"{}\"", kind, twice->first, twice->second);
  }
}

}  // namespace jarhost::vm
