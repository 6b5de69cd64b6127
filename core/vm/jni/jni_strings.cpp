// Strings always reach native code as copies, with a terminating zero.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "core/vm/classfile/modified_utf8.hpp"
#include "core/vm/jdk/strings.hpp"
#include "core/vm/jni/jni_table.hpp"

namespace jarhost::vm {
namespace {

Object* jni_string(Thread& thread, jstring string) { return non_null(thread, object_of(string)); }

template <class Unit, class Text>
const Unit* copy_for_native(Thread& thread, const Text& text, jboolean* is_copy) {
  const std::size_t size = (text.size() + 1) * sizeof(Unit);
  return static_cast<const Unit*>(std::memcpy(allocate_for_native(thread, size, is_copy), text.c_str(), size));
}

const jchar* get_string_chars(JNIEnv* env, jstring string, jboolean* is_copy) {
  return enter_vm<const jchar*>(env, [&](Thread& thread) {
    return copy_for_native<jchar>(thread, to_utf16(jni_string(thread, string)), is_copy);
  });
}

template <class Unit>
void release_string_copy(JNIEnv* /*env*/, jstring /*string*/, const Unit* copy) {
  std::free(const_cast<Unit*>(copy));
}

// Costs what the region does, however long the string.
std::u16string string_region(Thread& thread, jstring reference, jsize start, jsize length) {
  Object* string = jni_string(thread, reference);
  if (start < 0 || length < 0 || start > string_length(string) - length)
    raise(thread, JavaError::StringIndexOutOfBounds);
  Array* value = string_value.get(string);
  if (string_coder.get(string) != 0) return {value->data<char16_t>() + start, static_cast<std::size_t>(length)};
  return {value->data<u8>() + start, value->data<u8>() + start + length};
}

}  // namespace

void* allocate_for_native(Thread& thread, std::size_t size, jboolean* is_copy) {
  void* memory = std::malloc(std::max<std::size_t>(size, 1));
  if (memory == nullptr) raise(thread, JavaError::OutOfMemory, "C heap space");
  if (is_copy != nullptr) *is_copy = JNI_TRUE;
  return memory;
}

void add_string_functions(JNINativeInterface_& table) {
  table.NewString = [](JNIEnv* env, const jchar* units, jsize length) {
    return enter_vm<jstring>(env, [&](Thread& thread) {
      if (length < 0) raise(thread, JavaError::NegativeArraySize, std::to_string(length));
      return new_string(
          thread, std::u16string_view{reinterpret_cast<const char16_t*>(units), static_cast<std::size_t>(length)});
    });
  };
  table.NewStringUTF = [](JNIEnv* env, const char* text) {
    return enter_vm<jstring>(env, [&](Thread& thread) { return text == nullptr ? nullptr : new_string(thread, text); });
  };
  table.GetStringLength = [](JNIEnv* env, jstring string) {
    return enter_vm<jsize>(env, [&](Thread& thread) { return string_length(jni_string(thread, string)); });
  };
  table.GetStringUTFLength = [](JNIEnv* env, jstring string) {
    return enter_vm<jsize>(env, [&](Thread& thread) { return to_utf8(jni_string(thread, string)).size(); });
  };
  table.GetStringUTFChars = [](JNIEnv* env, jstring string, jboolean* is_copy) {
    return enter_vm<const char*>(env, [&](Thread& thread) {
      return copy_for_native<char>(thread, to_utf8(jni_string(thread, string)), is_copy);
    });
  };
  table.GetStringRegion = [](JNIEnv* env, jstring string, jsize start, jsize length, jchar* out) {
    enter_vm(env, [&](Thread& thread) { std::ranges::copy(string_region(thread, string, start, length), out); });
  };
  table.GetStringUTFRegion = [](JNIEnv* env, jstring string, jsize start, jsize length, char* out) {
    enter_vm(env, [&](Thread& thread) {
      const std::string text = encode_modified_utf8(string_region(thread, string, start, length));
      if (out != nullptr) std::memcpy(out, text.c_str(), text.size() + 1);
    });
  };
  table.GetStringChars = table.GetStringCritical = get_string_chars;
  table.ReleaseStringChars = table.ReleaseStringCritical = release_string_copy<jchar>;
  table.ReleaseStringUTFChars = release_string_copy<char>;
}

}  // namespace jarhost::vm
