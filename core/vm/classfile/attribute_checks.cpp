// The format checks of the attributes in JVMS §4.7. What passes here, attributes.hpp may decode unchecked.
#include <algorithm>
#include <array>
#include <utility>

#include "core/vm/classfile/byte_reader.hpp"
#include "core/vm/classfile/descriptors.hpp"
#include "core/vm/classfile/format_checker.hpp"

namespace jarhost::vm {
namespace {

constexpr std::size_t kMaxCodeLength = 65535;

ConstantTag constant_tag_for_field(std::string_view descriptor) {
  switch (descriptor[0]) {
    case 'J': return ConstantTag::Long;
    case 'F': return ConstantTag::Float;
    case 'D': return ConstantTag::Double;
    case 'L':
    case '[': return descriptor == "Ljava/lang/String;" ? ConstantTag::String : ConstantTag::Invalid;
    default: return ConstantTag::Integer;
  }
}

bool is_loadable_constant(ConstantTag tag) {
  return (tag >= ConstantTag::Integer && tag <= ConstantTag::String) ||
         (tag >= ConstantTag::MethodHandle && tag <= ConstantTag::Dynamic);
}

std::uint64_t packed_row(std::uint64_t a, std::uint64_t b, std::uint64_t c, std::uint64_t low) {
  return a << 48 | b << 32 | c << 16 | low;
}

}  // namespace

struct FormatChecker::AttributeRule {
  std::string_view name;
  int places;
  bool may_repeat;
  void (FormatChecker::*check)(Body, std::string_view);
};

void FormatChecker::check_attributes(Attributes attributes, Place place) {
  using Rule = AttributeRule;
  constexpr int kInDeclaration = kInClass | kInField | kInMethod;
  constexpr int kAnnotated = kInDeclaration | kInComponent;
  static constexpr std::array kRules{
      Rule{"Code", kInMethod, false, &FormatChecker::check_code},
      Rule{"LineNumberTable", kInCode, true, &FormatChecker::check_line_numbers},
      Rule{"LocalVariableTable", kInCode, true, &FormatChecker::check_local_variables},
      Rule{"LocalVariableTypeTable", kInCode, true, &FormatChecker::check_local_variables},
      Rule{"StackMapTable", kInCode, false, &FormatChecker::check_nothing},
      Rule{"Signature", kAnnotated, false, &FormatChecker::check_text},
      Rule{"Exceptions", kInMethod, true, &FormatChecker::check_class_list},
      Rule{"ConstantValue", kInField, true, &FormatChecker::check_constant_value},
      Rule{"MethodParameters", kInMethod, false, &FormatChecker::check_method_parameters},
      Rule{"SourceFile", kInClass, false, &FormatChecker::check_text},
      Rule{"SourceDebugExtension", kInClass, false, &FormatChecker::check_nothing},
      Rule{"InnerClasses", kInClass, false, &FormatChecker::check_inner_classes},
      Rule{"EnclosingMethod", kInClass, false, &FormatChecker::check_enclosing_method},
      Rule{"BootstrapMethods", kInClass, false, &FormatChecker::check_bootstrap_methods},
      Rule{"NestHost", kInClass, false, &FormatChecker::check_nest_host},
      Rule{"NestMembers", kInClass, false, &FormatChecker::check_class_list},
      Rule{"PermittedSubclasses", kInClass, false, &FormatChecker::check_permitted_subclasses},
      Rule{"Record", kInClass, false, &FormatChecker::check_record},
      Rule{"Synthetic", kInDeclaration, true, &FormatChecker::check_marker},
      Rule{"Deprecated", kInDeclaration, true, &FormatChecker::check_marker},
      Rule{"RuntimeVisibleAnnotations", kAnnotated, false, &FormatChecker::check_nothing},
      Rule{"RuntimeInvisibleAnnotations", kAnnotated, false, &FormatChecker::check_nothing},
      Rule{"RuntimeVisibleTypeAnnotations", kAnnotated, false, &FormatChecker::check_nothing},
      Rule{"RuntimeInvisibleTypeAnnotations", kAnnotated, false, &FormatChecker::check_nothing},
      Rule{"RuntimeVisibleParameterAnnotations", kInMethod, false, &FormatChecker::check_nothing},
      Rule{"RuntimeInvisibleParameterAnnotations", kInMethod, false, &FormatChecker::check_nothing},
      Rule{"AnnotationDefault", kInMethod, false, &FormatChecker::check_nothing},
  };
  // First, because a rule may look for its sibling attributes.
  for_each_attribute(attributes, [&](std::uint16_t name_index, Body /*body*/) {
    if (!is(name_index, ConstantTag::Utf8)) fail("Attribute name has bad constant pool index {}", name_index);
  });
  std::array<bool, kRules.size()> seen{};
  for_each_attribute(attributes, [&](std::uint16_t name_index, Body body) {
    const std::string_view name = pool_.utf8(name_index);
    const auto* rule = std::ranges::find(kRules, name, &Rule::name);
    if (rule == kRules.end() || (rule->places & place) == 0 || !since(attribute_first_version(name))) return;
    if (std::exchange(seen[rule - kRules.begin()], true) && !rule->may_repeat) {
      fail("Multiple {} attributes{}", name,
           place == kInField    ? " for field"
           : place == kInMethod ? " for method"
                                : "");
    }
    (this->*rule->check)(body, name);
  });
}

void FormatChecker::check_length(Body body, std::size_t expected, std::string_view name) const {
  if (body.size() != expected) fail("Wrong {} attribute length {}", name, body.size());
}

template <class Row>
Rows<Row> FormatChecker::checked_rows(Body body, std::string_view name) const {
  check_length(body, 2 + ByteReader{body}.u2() * sizeof(Row), name);
  return Rows<Row>{body.data()};
}

void FormatChecker::check_index(Body body, std::string_view name, ConstantTag tag) const {
  check_length(body, 2, name);
  if (!is(load_u2(body.data()), tag))
    fail("Invalid constant pool index {} in {} attribute", load_u2(body.data()), name);
}

// For those whose content is the verifier's, or the class library's, to judge.
void FormatChecker::check_nothing(Body /*body*/, std::string_view /*name*/) {}

void FormatChecker::check_marker(Body body, std::string_view name) { check_length(body, 0, name); }

void FormatChecker::check_text(Body body, std::string_view name) { check_index(body, name, ConstantTag::Utf8); }

void FormatChecker::check_class_list(Body body, std::string_view name) {
  for (const std::uint16_t index : checked_rows<std::uint16_t>(body, name)) {
    const char* role = name == "Exceptions"    ? "Exception"
                       : name == "NestMembers" ? "Nest member"
                                               : "Permitted subclass";
    if (!is(index, ConstantTag::Class)) fail("{} class_info_index {} has bad constant type", role, index);
  }
}

void FormatChecker::check_constant_value(Body body, std::string_view name) {
  if ((member_->flags & kAccStatic) == 0) return;  // JVMS §4.7.2: silently ignored.
  const auto first = find_attribute(pool_, member_->attributes, name);
  if (first && first->data() != body.data()) fail("Duplicate ConstantValue attribute");
  check_length(body, 2, name);
  const ConstantTag tag = pool_.tag(load_u2(body.data()));
  if (tag == ConstantTag::Invalid) fail("Bad initial value index {} in ConstantValue attribute", load_u2(body.data()));
  if (tag != constant_tag_for_field(pool_.utf8(member_->descriptor_index))) fail("Inconsistent constant value type");
}

void FormatChecker::check_code(Body body, std::string_view /*name*/) {
  ByteReader reader{body};
  code_.max_stack = reader.u2();
  code_.max_locals = reader.u2();
  const std::size_t length = reader.u4();
  if (length == 0 || length > kMaxCodeLength) fail("Invalid method Code length {}", length);
  code_.bytes = {reader.take(length), length};
  for (const ExceptionHandler handler : reader.rows<ExceptionHandler>()) {
    if (handler.start_pc >= handler.end_pc || handler.end_pc > length) fail("Illegal exception table range");
    if (handler.handler_pc >= length) fail("Illegal exception table handler");
    if (handler.catch_type != 0 && !is(handler.catch_type, ConstantTag::Class)) {
      fail("Catch type in exception table has bad constant type");
    }
  }
  const Attributes attributes = reader.attributes();
  if (!reader.at_end()) fail("Code segment has wrong length");
  variables_.clear();
  generic_variables_.clear();
  check_attributes(attributes, kInCode);
  std::ranges::sort(variables_);
  std::ranges::sort(generic_variables_);
  if (since(49) && !variables_.empty()) check_local_variables_agree();
}

void FormatChecker::check_line_numbers(Body body, std::string_view name) {
  for (const LineNumberEntry entry : checked_rows<LineNumberEntry>(body, name)) {
    if (entry.start_pc >= code_.bytes.size()) fail("Invalid pc in LineNumberTable");
  }
}

void FormatChecker::check_local_variables(Body body, std::string_view name) {
  const bool generic = name == "LocalVariableTypeTable";
  for (const LocalVariableEntry entry : checked_rows<LocalVariableEntry>(body, name)) {
    if (entry.start_pc >= code_.bytes.size()) fail("Invalid pc {} in {}", entry.start_pc, name);
    if (entry.length > code_.bytes.size() - entry.start_pc) fail("Invalid length {} in {}", entry.length, name);
    const auto [variable, descriptor] = member_signature({0, entry.name_index, entry.descriptor_index, {}}, name);
    check_field_signature({variable, generic ? "I" : descriptor});
    if (entry.slot + (generic ? 1 : slots_of(descriptor[0])) > code_.max_locals) {
      fail("Invalid index {} in {}", entry.slot, name);
    }
    (generic ? generic_variables_ : variables_)
        .push_back(packed_row(entry.start_pc, entry.length, entry.slot, entry.name_index));
  }
}

void FormatChecker::check_local_variables_agree() const {
  const auto name_of = [&](std::uint64_t variable) { return pool_.utf8(static_cast<std::uint16_t>(variable)); };
  if (const auto twice = std::ranges::adjacent_find(variables_); twice != variables_.end()) {
    fail("Duplicated LocalVariableTable attribute entry '{}'", name_of(*twice));
  }
  if (const auto twice = std::ranges::adjacent_find(generic_variables_); twice != generic_variables_.end()) {
    fail("Duplicated LocalVariableTypeTable attribute entry '{}'", name_of(*twice));
  }
  for (const std::uint64_t variable : generic_variables_) {
    if (!std::ranges::binary_search(variables_, variable)) {
      fail("LVTT entry for '{}' does not match any LVT entry", name_of(variable));
    }
  }
}

void FormatChecker::check_method_parameters(Body body, std::string_view name) {
  check_length(body, 1 + ByteReader{body}.u1() * sizeof(MethodParameter), name);
}

void FormatChecker::check_inner_classes(Body body, std::string_view name) {
  std::vector<std::uint64_t> entries;
  for (const auto [inner, outer, inner_name, flags] :
       since(49) ? checked_rows<InnerClassEntry>(body, name) : ByteReader{body}.rows<InnerClassEntry>()) {
    if (!is(inner, ConstantTag::Class)) fail("inner_class_info_index {} has bad constant type", inner);
    if (outer != 0 && !is(outer, ConstantTag::Class)) fail("outer_class_info_index {} has bad constant type", outer);
    if (outer != 0 && pool_.class_name(outer).starts_with('['))
      fail("Outer class is an array class in InnerClasses attribute");
    if (inner_name != 0 && !is(inner_name, ConstantTag::Utf8))
      fail("inner_name_index {} has bad constant type", inner_name);
    if (inner == outer) fail("Class is both outer and inner class");
    check_not_module(flags);
    check_class_flags(flags & kInnerClassFlagMask);
    entries.push_back(packed_row(inner, outer, inner_name, flags));
  }
  std::ranges::sort(entries);
  if (since(49) && std::ranges::adjacent_find(entries) != entries.end())
    fail("Duplicate entry in InnerClasses attribute");
}

void FormatChecker::check_enclosing_method(Body body, std::string_view name) {
  check_length(body, 4, name);
  if (!is(load_u2(body.data()), ConstantTag::Class))
    fail("Invalid or out-of-range class index in EnclosingMethod attribute");
  const std::uint16_t method = load_u2(body.data() + 2);
  if (method != 0 && !is(method, ConstantTag::NameAndType)) {
    fail("Invalid or out-of-range method index in EnclosingMethod attribute");
  }
}

void FormatChecker::check_bootstrap_methods(Body body, std::string_view /*name*/) {
  ByteReader reader{body};
  bootstrap_count_ = reader.u2();
  for (int left = bootstrap_count_; left > 0; --left) {
    const std::uint16_t handle = reader.u2();
    if (!is(handle, ConstantTag::MethodHandle)) fail("bootstrap_method_index {} has bad constant type", handle);
    for (const std::uint16_t argument : reader.rows<std::uint16_t>()) {
      if (!is_loadable_constant(pool_.tag(argument))) fail("argument_index {} has bad constant type", argument);
    }
  }
  if (!reader.at_end()) fail("Bad length on BootstrapMethods");
}

void FormatChecker::check_nest_host(Body body, std::string_view name) {
  if (const auto members = find_attribute(pool_, file_.attributes, "NestMembers")) {
    fail("Conflicting {} attributes",
         members->data() < body.data() ? "NestMembers and NestHost" : "NestHost and NestMembers");
  }
  check_length(body, 2, name);
  if (!is(load_u2(body.data()), ConstantTag::Class))
    fail("Nest-host class_info_index {} has bad constant type", load_u2(body.data()));
}

void FormatChecker::check_permitted_subclasses(Body body, std::string_view name) {
  if ((file_.flags & kAccFinal) != 0) fail("PermittedSubclasses attribute in final class");
  check_class_list(body, name);
}

void FormatChecker::check_record(Body body, std::string_view /*name*/) {
  ByteReader reader{body};
  for (int left = reader.u2(); left > 0; --left) {
    const MemberInfo component{0, reader.u2(), reader.u2(), reader.attributes()};
    if (!is(component.descriptor_index, ConstantTag::Utf8)) {
      fail("Invalid constant pool index {} for descriptor in Record attribute", component.descriptor_index);
    }
    check_field_signature(member_signature(component, "record component"));
    check_attributes(component.attributes, kInComponent);
  }
  if (!reader.at_end()) fail("Record attribute has wrong length");
}

}  // namespace jarhost::vm
