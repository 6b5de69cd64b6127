// java.lang.Class: names, kinds, supertypes and attributes.

#include <array>

#include "core/vm/jdk/natives/nesting.hpp"
#include "core/vm/jdk/natives/support.hpp"

namespace jarhost::vm::natives {
namespace {

KnownField<Object*> mirror_name{"java/lang/Class", "name"};
KnownField<Array*> mirror_signers{"java/lang/Class", "vm_signers"};

constexpr u16 kAccessLevels = kAccPublic | kAccPrivate | kAccProtected;

bool is_instance(Thread& /*thread*/, Object* mirror, Object* object) {
  return object != nullptr && object->type().is_subtype_of(class_of_mirror(mirror));
}

bool is_assignable_from(Thread& thread, Object* mirror, Object* other) {
  const Class& from = class_of_mirror(non_null(thread, other));
  const Class& to = class_of_mirror(mirror);
  return &from == &to || (!from.is_primitive() && !to.is_primitive() && from.is_subtype_of(to));
}

bool is_interface(Thread& /*thread*/, Object* mirror) { return class_of_mirror(mirror).is_interface(); }
bool is_array(Thread& /*thread*/, Object* mirror) { return class_of_mirror(mirror).is_array(); }
bool is_primitive(Thread& /*thread*/, Object* mirror) { return class_of_mirror(mirror).is_primitive(); }
bool is_hidden(Thread& /*thread*/, Object* mirror) {
  return !class_of_mirror(mirror).is_array() && class_of_mirror(mirror).has(kHiddenClass);
}

Object* superclass_mirror(Thread& /*thread*/, Object* mirror) {
  const Class& type = class_of_mirror(mirror);
  return type.is_interface() || type.is_primitive() || type.super == nullptr ? nullptr : type.super->mirror();
}

// As the source had them, which for a nested class differ from its file's flags.
i32 source_modifiers(const Class& type) {
  if (type.is_primitive()) return kAccPublic | kAccAbstract | kAccFinal;
  if (type.is_array()) return (source_modifiers(*type.component) & kAccessLevels) | kAccAbstract | kAccFinal;
  const auto entry = own_inner_class_entry(type);
  return (entry ? entry->flags & kInnerClassFlagMask : type.flags) & ~kAccSuper;
}

i32 class_modifiers(Thread& /*thread*/, Object* mirror) {
  Class& type = class_of_mirror(mirror);
  if (type.modifiers < 0) type.modifiers = source_modifiers(type);
  return type.modifiers;
}

template <auto Function>
auto ask_mirror(JNIEnv* env, jclass mirror) {
  using Result = decltype(Function(thread_of(env), nullptr));
  return enter_vm<Result>(env, [&](Thread& thread) { return Function(thread, object_of(mirror)); });
}

jbyteArray class_attribute(JNIEnv* env, jclass mirror, std::string_view name) {
  return enter_vm<jbyteArray>(env, [&](Thread& thread) {
    return attribute_bytes(thread, class_of(mirror), class_of(mirror).attributes, name);
  });
}

}  // namespace

Builtins class_builtins() {
  static constexpr std::array kTable{
      bind<is_instance>("isInstance", "(Ljava/lang/Object;)Z"),
      bind<is_assignable_from>("isAssignableFrom", "(Ljava/lang/Class;)Z"),
      bind<is_interface>("isInterface", "()Z"),
      bind<is_array>("isArray", "()Z"),
      bind<is_primitive>("isPrimitive", "()Z"),
      bind<is_hidden>("isHidden", "()Z"),
      bind<superclass_mirror>("getSuperclass", "()Ljava/lang/Class;"),
      bind<class_modifiers>("getModifiers", "()I"),
  };
  return kTable;
}

JARHOST_EXPORT jboolean JVM_IsInterface(JNIEnv* env, jclass mirror) { return ask_mirror<is_interface>(env, mirror); }
JARHOST_EXPORT jboolean JVM_IsArrayClass(JNIEnv* env, jclass mirror) { return ask_mirror<is_array>(env, mirror); }
JARHOST_EXPORT jboolean JVM_IsPrimitiveClass(JNIEnv* env, jclass mirror) {
  return ask_mirror<is_primitive>(env, mirror);
}
JARHOST_EXPORT jboolean JVM_IsHiddenClass(JNIEnv* env, jclass mirror) { return ask_mirror<is_hidden>(env, mirror); }
JARHOST_EXPORT jint JVM_GetClassModifiers(JNIEnv* env, jclass mirror) {
  return ask_mirror<class_modifiers>(env, mirror);
}

JARHOST_EXPORT jboolean JVM_IsRecord(JNIEnv* env, jclass mirror) {
  return enter_vm<jboolean>(env, [&](Thread&) { return class_of(mirror).has(kRecordClass); });
}

JARHOST_EXPORT jstring JVM_InitClassName(JNIEnv* env, jclass mirror) {
  return enter_vm<jstring>(env, [&](Thread& thread) {
    Object* name = new_interned_string(thread, class_of(mirror).java_name());
    mirror_name.set(object_of(mirror), name);
    return name;
  });
}

JARHOST_EXPORT jobjectArray JVM_GetClassInterfaces(JNIEnv* env, jclass mirror) {
  return enter_vm<jobjectArray>(
      env, [&](Thread& thread) { return mirror_array(thread, class_of(mirror).direct_interfaces); });
}

JARHOST_EXPORT jobjectArray JVM_GetClassSigners(JNIEnv* env, jclass mirror) {
  return enter_vm<jobjectArray>(env, [&](Thread& thread) {
    const Handle signers = thread.hold(mirror_signers.get(object_of(mirror)));
    return signers ? clone_object(thread, signers) : nullptr;
  });
}

JARHOST_EXPORT void JVM_SetClassSigners(JNIEnv* env, jclass mirror, jobjectArray signers) {
  enter_vm(env, [&](Thread&) {
    if (has_class_file(class_of(mirror))) mirror_signers.set(object_of(mirror), handle_of(signers).array());
  });
}

JARHOST_EXPORT jobject JVM_GetProtectionDomain(JNIEnv* env, jclass mirror) {
  return enter_vm<jobject>(env, [&](Thread& thread) {
    const Class* type = &class_of_mirror(non_null(thread, object_of(mirror)));
    while (type->is_array()) type = type->component;
    return mirror_protection_domain.get(type->mirror());
  });
}

JARHOST_EXPORT jstring JVM_GetClassSignature(JNIEnv* env, jclass mirror) {
  return enter_vm<jstring>(
      env, [&](Thread& thread) { return signature_string(thread, class_of(mirror), class_of(mirror).attributes); });
}

JARHOST_EXPORT jbyteArray JVM_GetClassAnnotations(JNIEnv* env, jclass mirror) {
  return class_attribute(env, mirror, "RuntimeVisibleAnnotations");
}

JARHOST_EXPORT jbyteArray JVM_GetClassTypeAnnotations(JNIEnv* env, jclass mirror) {
  return class_attribute(env, mirror, "RuntimeVisibleTypeAnnotations");
}

}  // namespace jarhost::vm::natives
