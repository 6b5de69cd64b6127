#include "core/vm/jdk/natives/support.hpp"

#include <algorithm>

#include "core/vm/jdk/boxes.hpp"

namespace jarhost::vm::natives {

Array* mirror_array(Thread& thread, std::span<Class* const> types) {
  return map_to_array(thread, class_class(thread), types, [](Class* type) { return type->mirror(); });
}

Array* string_array(Thread& thread, std::span<const std::string_view> texts) {
  return map_to_array(thread, string_class(thread), texts,
                      [&](std::string_view text) { return new_string(thread, text); });
}

Array* byte_array(Thread& thread, std::span<const u8> bytes) {
  Array* array = new_array(thread, primitive_array_class(Kind::Byte), static_cast<i32>(bytes.size()));
  std::ranges::copy(bytes, array->data<u8>());
  return array;
}

Object* new_blank_instance(Thread& thread, Class& type) {
  if (type.layout == Layout::Mirror) {
    static KnownClass illegal_access{"java/lang/IllegalAccessException"};
    raise(thread, new_exception(thread, illegal_access(thread), type.java_name()));
  }
  if (type.is_array() || type.is_primitive() || type.is(kAccAbstract | kAccInterface)) {
    raise(thread, JavaError::InstantiationException, type.java_name());
  }
  initialize_class(thread, type);
  return new_object(thread, type);
}

Array* attribute_bytes(Thread& thread, const Class& type, Attributes attributes, std::string_view name) {
  const auto body = has_class_file(type) ? find_attribute(type.pool, attributes, name) : std::nullopt;
  return body ? byte_array(thread, *body) : nullptr;
}

Object* signature_string(Thread& thread, const Class& type, Attributes attributes) {
  const auto signature = has_class_file(type) ? generic_signature(type.pool, attributes) : std::nullopt;
  return signature ? new_interned_string(thread, *signature) : nullptr;
}

std::string internal_name(Object* dotted) {
  std::string name = to_utf8(dotted);
  std::ranges::replace(name, '.', '/');
  return name;
}

Slot widen_primitive(Thread& thread, Slot value, Kind from, Kind to) {
  if (from == to) return value;
  const bool from_number = from > Kind::Boolean && from < Kind::Reference;
  if (from_number && from <= Kind::Int) {
    if (to == Kind::Int || (to == Kind::Short && from == Kind::Byte)) return value;
    if (to > Kind::Int) return widen_primitive(thread, to_slot(i64{from_slot<i32>(value)}), Kind::Long, to);
  }
  if (from == Kind::Long && to == Kind::Float) return to_slot(static_cast<float>(from_slot<i64>(value)));
  if (from == Kind::Long && to == Kind::Double) return to_slot(static_cast<double>(from_slot<i64>(value)));
  if (from == Kind::Float && to == Kind::Double) return to_slot(static_cast<double>(from_slot<float>(value)));
  raise(thread, JavaError::IllegalArgument, "argument type mismatch");
}

Slot unbox_as(Thread& thread, Object* value, const Class& type) {
  if (!type.is_primitive()) {
    if (value == nullptr || value->type().is_subtype_of(type)) return to_slot(value);
    raise(thread, JavaError::IllegalArgument, "argument type mismatch");
  }
  if (value == nullptr) raise(thread, JavaError::IllegalArgument);
  const Kind kind = boxed_kind(value);
  return widen_primitive(thread, kind == Kind::Void ? 0 : unbox(value, kind), kind, type.kind);
}

}  // namespace jarhost::vm::natives
