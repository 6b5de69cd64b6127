// The objects of java.lang.reflect that stand for methods, constructors and fields.
#pragma once

#include "core/vm/loading/class.hpp"

namespace jarhost::vm {

// These raise if the member's class has been revoked.
Method& method_of_reflected(Thread& thread, Object* method_or_constructor);
Field& field_of_reflected(Thread& thread, Object* field);

// A fresh Method, or for <init> a Constructor.
Object* reflect_method(Thread& thread, Method& method);
Object* reflect_field(Thread& thread, Field& field);

// Whether it is the loader of one accessor class that reflection has generated.
bool is_reflection_loader(const Loader& loader);

// Whether not even reflection may change the field.
inline bool is_trusted_final(const Field& field) {
  return field.is(kAccFinal) &&
         (field.is_static() || field.holder->has(kHiddenClass) || field.holder->has(kRecordClass));
}

}  // namespace jarhost::vm
