#include "core/vm/jni/jni_table.hpp"
#include "core/vm/jni/member_ids.hpp"

namespace jarhost::vm {
namespace {

// `Owner` is jclass for a static field, whose id says which mirror holds it.
template <class Owner>
Object* field_base(Thread& thread, Owner owner, FieldId field) {
  return std::is_same_v<Owner, jclass> ? field.holder().mirror() : non_null(thread, object_of(owner));
}

template <class Value, class Owner>
Value get_jni_field(JNIEnv* env, Owner owner, jfieldID id) {
  return enter_vm<Value>(env, [&, field = FieldId::from(id)](Thread& thread) {
    Object* base = field_base(thread, owner, field);
    if constexpr (std::is_pointer_v<Value>) {
      return base->ref_at(field.offset);
    } else {
      return base->at<Value>(field.offset);
    }
  });
}

template <class Value, class Owner>
void set_jni_field(JNIEnv* env, Owner owner, jfieldID id, Value value) {
  enter_vm(env, [&, field = FieldId::from(id)](Thread& thread) {
    Object* base = field_base(thread, owner, field);
    if constexpr (std::is_pointer_v<Value>) {
      base->set_ref_at(field.offset, object_of(value));
    } else {
      base->at<Value>(field.offset) = std::is_same_v<Value, jboolean> ? static_cast<Value>(value != 0) : value;
    }
  });
}

}  // namespace

void add_field_functions(JNINativeInterface_& table) {
#define JARHOST_ADD_FIELDS(Name, Type)                        \
  table.Get##Name##Field = get_jni_field<Type, jobject>;      \
  table.Set##Name##Field = set_jni_field<Type, jobject>;      \
  table.GetStatic##Name##Field = get_jni_field<Type, jclass>; \
  table.SetStatic##Name##Field = set_jni_field<Type, jclass>;
  JARHOST_JNI_PRIMITIVES(JARHOST_ADD_FIELDS)
  JARHOST_ADD_FIELDS(Object, jobject)
#undef JARHOST_ADD_FIELDS
}

}  // namespace jarhost::vm
