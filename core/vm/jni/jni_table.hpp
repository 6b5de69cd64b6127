// The parts of the JNI function table, each filled in by the file that implements it.
#pragma once

#include "core/vm/jni/jni_entry.hpp"

namespace jarhost::vm {

#define JARHOST_JNI_PRIMITIVES(X) \
  X(Boolean, jboolean)            \
  X(Byte, jbyte) X(Char, jchar) X(Short, jshort) X(Int, jint) X(Long, jlong) X(Float, jfloat) X(Double, jdouble)

void add_reference_functions(JNINativeInterface_& table);
void add_class_functions(JNINativeInterface_& table);
void add_exception_functions(JNINativeInterface_& table);
void add_call_functions(JNINativeInterface_& table);
void add_field_functions(JNINativeInterface_& table);
void add_string_functions(JNINativeInterface_& table);
void add_array_functions(JNINativeInterface_& table);

// From a C value in the low bits of a word, whatever the others hold.
inline Slot slot_of_native(Kind kind, u64 word) {
  switch (kind) {
    case Kind::Boolean: return static_cast<jboolean>(word) != 0 ? 1 : 0;
    case Kind::Byte: return to_slot(static_cast<jbyte>(word));
    case Kind::Char: return static_cast<jchar>(word);
    case Kind::Short: return to_slot(static_cast<jshort>(word));
    case Kind::Reference: return to_slot(object_of(reinterpret_cast<jobject>(word)));
    default: return word;
  }
}

JavaVM* java_vm();
jint new_jvmti_environment(void** environment, jint version);

// Unlike new_object, it initialises the class, and refuses one that can have no instances.
Object* instantiate_for_jni(Thread& thread, Class& type);

// C memory that native code will hand back to `std::free`. Raises OutOfMemoryError.
void* allocate_for_native(Thread& thread, std::size_t size, jboolean* is_copy);

}  // namespace jarhost::vm
