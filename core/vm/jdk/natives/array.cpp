// java.lang.reflect.Array.

#include <array>
#include <vector>

#include "core/vm/interpreter/interpreter.hpp"
#include "core/vm/jdk/boxes.hpp"
#include "core/vm/jdk/natives/support.hpp"

namespace jarhost::vm::natives {
namespace {

Array* checked_array(Thread& thread, Object* object) {
  if (!non_null(thread, object)->type().is_array())
    raise(thread, JavaError::IllegalArgument, "Argument is not an array");
  return static_cast<Array*>(object);
}

std::size_t checked_element_offset(Thread& thread, Object* object, i32 index) {
  const Array* array = checked_array(thread, object);
  if (index < 0 || index >= array->length) raise(thread, JavaError::ArrayIndexOutOfBounds);
  return kArrayDataOffset + (static_cast<std::size_t>(index) << array->type().element_shift);
}

std::size_t checked_primitive_offset(Thread& thread, Object* object, i32 index) {
  if (checked_array(thread, object)->type().layout != Layout::PrimitiveArray) {
    raise(thread, JavaError::IllegalArgument, "Argument is not an array of primitive type");
  }
  return checked_element_offset(thread, object, index);
}

// The operand of the `newarray` instruction.
Kind kind_of_type_code(int code) { return kind_of("ZCFDBSIJ"[code - 4]); }

Slot slot_of_jvalue(jvalue value, Kind kind) {
  switch (kind) {
    case Kind::Boolean: return value.z;
    case Kind::Byte: return to_slot(value.b);
    case Kind::Char: return value.c;
    case Kind::Short: return to_slot(value.s);
    default: return to_slot(value.j);
  }
}

Class& array_type_over(Thread& thread, Object* element_mirror, std::size_t dimensions) {
  Class* type = &class_of_mirror(non_null(thread, element_mirror));
  const std::size_t inner_dimensions = type->name.find_first_not_of('[');
  if (type == &primitive_class(Kind::Void) || dimensions + inner_dimensions > kMaxArrayDimensions) {
    raise(thread, JavaError::IllegalArgument);
  }
  for (std::size_t i = 0; i < dimensions; ++i) type = &array_of(thread, *type);
  return *type;
}

void check_array_length(Thread& thread, i32 length) {
  if (length < 0) raise(thread, JavaError::NegativeArraySize, std::to_string(length));
}

i32 array_length(Thread& thread, Object* array) { return checked_array(thread, array)->length; }

Object* array_element(Thread& thread, Object* array, i32 index) {
  const std::size_t offset = checked_element_offset(thread, array, index);
  return box(thread, array->type().kind, array->load(offset, array->type().kind));
}

void set_array_element(Thread& thread, Object* array, i32 index, Object* value) {
  const std::size_t offset = checked_element_offset(thread, array, index);
  const Class& element = *array->type().component;
  if (!element.is_primitive() && value != nullptr && !value->type().is_subtype_of(element)) {
    raise(thread, JavaError::IllegalArgument, "array element type mismatch");
  }
  array->store(offset, array->type().kind, unbox_as(thread, value, element));
}

Object* new_reflected_array(Thread& thread, Handle element, i32 length) {
  non_null(thread, element.get());
  check_array_length(thread, length);
  return new_array(thread, array_type_over(thread, element.get(), 1), length);
}

}  // namespace

Builtins array_builtins() {
  static constexpr std::array kTable{
      bind<array_length>("getLength", "(Ljava/lang/Object;)I"),
      bind<array_element>("get", "(Ljava/lang/Object;I)Ljava/lang/Object;"),
      bind<set_array_element>("set", "(Ljava/lang/Object;ILjava/lang/Object;)V"),
      bind<new_reflected_array>("newArray", "(Ljava/lang/Class;I)Ljava/lang/Object;"),
  };
  return kTable;
}

JARHOST_EXPORT jint JVM_GetArrayLength(JNIEnv* env, jobject array) {
  return enter_vm<jint>(env, [&](Thread& thread) { return array_length(thread, object_of(array)); });
}

JARHOST_EXPORT jobject JVM_GetArrayElement(JNIEnv* env, jobject array, jint index) {
  return enter_vm<jobject>(env, [&](Thread& thread) { return array_element(thread, object_of(array), index); });
}

JARHOST_EXPORT void JVM_SetArrayElement(JNIEnv* env, jobject array, jint index, jobject value) {
  enter_vm(env, [&](Thread& thread) { set_array_element(thread, object_of(array), index, object_of(value)); });
}

JARHOST_EXPORT jvalue JVM_GetPrimitiveArrayElement(JNIEnv* env, jobject array, jint index, jint type_code) {
  return std::bit_cast<jvalue>(enter_vm<Slot>(env, [&](Thread& thread) {
    Object* object = object_of(array);
    const std::size_t offset = checked_primitive_offset(thread, object, index);
    const Kind kind = object->type().kind;
    return widen_primitive(thread, object->load(offset, kind), kind, kind_of_type_code(type_code));
  }));
}

JARHOST_EXPORT void JVM_SetPrimitiveArrayElement(JNIEnv* env, jobject array, jint index, jvalue value,
                                                 unsigned char type_code) {
  enter_vm(env, [&](Thread& thread) {
    Object* object = object_of(array);
    const std::size_t offset = checked_primitive_offset(thread, object, index);
    const Kind from = kind_of_type_code(type_code);
    const Kind to = object->type().kind;
    object->store(offset, to, widen_primitive(thread, slot_of_jvalue(value, from), from, to));
  });
}

JARHOST_EXPORT jobject JVM_NewArray(JNIEnv* env, jclass element, jint length) {
  return enter_vm<jobject>(env,
                           [&](Thread& thread) { return new_reflected_array(thread, handle_of(element), length); });
}

JARHOST_EXPORT jobject JVM_NewMultiArray(JNIEnv* env, jclass element, jintArray dimensions) {
  return enter_vm<jobject>(env, [&](Thread& thread) {
    const std::span<const i32> given = checked_array(thread, object_of(dimensions))->elements<i32>();
    non_null(thread, object_of(element));
    if (given.empty() || given.size() > kMaxArrayDimensions) {
      raise(thread, JavaError::IllegalArgument, "Wrong number of dimensions");
    }
    const std::vector<i32> lengths{given.begin(), given.end()};
    for (const i32 length : lengths) check_array_length(thread, length);
    return new_multi_array(thread, array_type_over(thread, object_of(element), lengths.size()), lengths);
  });
}

}  // namespace jarhost::vm::natives
