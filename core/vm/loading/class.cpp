#include "core/vm/loading/class.hpp"

#include <algorithm>
#include <functional>

#include "core/vm/base/text.hpp"

namespace jarhost::vm {
namespace {

template <class T>
T* find_member(std::span<T> members, std::string_view name, std::string_view descriptor) {
  const u32 key = member_key(name, descriptor);
  for (T& member : members) {
    if (member.matches(key, name, descriptor)) return &member;
  }
  return nullptr;
}

}  // namespace

u32 member_key(std::string_view name, std::string_view descriptor) {
  return static_cast<u32>(std::hash<std::string_view>{}(name) + descriptor.size());
}

std::string describe_method(std::string_view class_name, std::string_view name, std::string_view descriptor) {
  return fmt::format("{} {}{}{}({})", source_type_name(return_descriptor(descriptor)), dotted_name(class_name),
                     class_name.empty() ? "" : ".", name, source_parameter_list(descriptor));
}

std::string describe(const Method& method) {
  return describe_method(method.holder->name, method.name, method.descriptor);
}

bool Class::is_subtype_beyond_display(const Class& other) const {
  if (this == &other) return true;
  if (other.is_interface()) return find_interface(other) != nullptr;
  if (other.is_array()) return layout == Layout::ReferenceArray && component->is_subtype_of(*other.component);
  for (const Class* ancestor = super; ancestor != nullptr; ancestor = ancestor->super) {
    if (ancestor == &other) return true;
  }
  return false;
}

Field* Class::declared_field(std::string_view field_name, std::string_view descriptor) const {
  Field* field = find_member(fields, field_name, descriptor);
  return field != nullptr && field->has(kInjected) ? nullptr : field;
}

Method* Class::declared_method(std::string_view method_name, std::string_view descriptor) const {
  return find_member(methods, method_name, descriptor);
}

std::string Class::java_name() const {
  std::string text = dotted_name(name);
  const Class* element = this;
  while (element->is_array()) element = element->component;
  if (element->has(kHiddenClass)) text[text.rfind('+')] = '/';
  return text;
}

std::string Class::descriptor() const {
  if (is_primitive()) return {letter_of(kind)};
  return is_array() ? std::string{name} : fmt::format("L{};", name);
}

}  // namespace jarhost::vm
