#include "core/vm/jdk/strings.hpp"

#include <algorithm>

#include "core/vm/classfile/modified_utf8.hpp"
#include "core/vm/heap/heap.hpp"
#include "core/vm/heap/string_table.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/runtime/exceptions.hpp"

namespace jarhost::vm {
namespace {

template <class Unit, class Text>
Object* string_of_units(Thread& thread, Text text) {
  static KnownClass string_class{"java/lang/String"};
  if (text.size() > INT32_MAX / sizeof(Unit))
    raise(thread, JavaError::OutOfMemory, "Requested string size exceeds VM limit");
  const HandleScope scope{thread};
  const Handle value =
      thread.hold(new_array(thread, primitive_array_class(Kind::Byte), static_cast<i32>(text.size() * sizeof(Unit))));
  std::copy(text.begin(), text.end(), value.array()->data<Unit>());
  Object* string = new_object(thread, string_class(thread));
  string_value.set(string, value.array());
  string_coder.set(string, sizeof(Unit) - 1);
  return string;
}

}  // namespace

Object* new_string(Thread& thread, std::string_view text) {
  return is_ascii(text) ? string_of_units<char>(thread, text) : new_string(thread, decode_modified_utf8(text));
}

Object* new_string(Thread& thread, std::u16string_view units) {
  const bool is_latin1 = std::ranges::all_of(units, [](char16_t unit) { return unit <= 0xff; });
  return is_latin1 ? string_of_units<u8>(thread, units) : string_of_units<char16_t>(thread, units);
}

Object* new_interned_string(Thread& thread, std::string_view text) { return intern_string(new_string(thread, text)); }

std::string to_utf8(Object* string) {
  if (string_coder.get(string) == 0) return encode_modified_utf8(string_value.get(string)->elements<u8>());
  return encode_modified_utf8(to_utf16(string));
}

std::u16string to_utf16(Object* string) {
  Array* value = string_value.get(string);
  if (string_coder.get(string) != 0) return {value->data<char16_t>(), static_cast<std::size_t>(value->length / 2)};
  return {value->data<u8>(), value->data<u8>() + value->length};
}

}  // namespace jarhost::vm
