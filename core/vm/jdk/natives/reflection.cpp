// Makes the objects of java.lang.reflect. Their `slot` is the member's index.

#include <vector>

#include "core/vm/jdk/reflection.hpp"

#include "core/vm/jdk/natives/support.hpp"
#include "core/vm/loading/resolution.hpp"

namespace jarhost::vm {
namespace natives {
namespace {

constexpr std::string_view kAnnotations = "RuntimeVisibleAnnotations";
constexpr std::string_view kTypeAnnotations = "RuntimeVisibleTypeAnnotations";

// The classes share these names, though not through a superclass; each has only some of them.
struct ReflectedClass {
  const char* class_name;
  KnownClass type{class_name};
  KnownField<Object*> holder{class_name, "clazz"};
  KnownField<i32> slot{class_name, "slot"};
  KnownField<i32> modifiers{class_name, "modifiers"};
  KnownField<Object*> name{class_name, "name"};
  KnownField<Object*> signature{class_name, "signature"};
  KnownField<Object*> annotations{class_name, "annotations"};
  KnownField<Object*> value_type{class_name, "type"};
  KnownField<Object*> parameter_types{class_name, "parameterTypes"};
  KnownField<Object*> exception_types{class_name, "exceptionTypes"};
  KnownField<Object*> parameter_annotations{class_name, "parameterAnnotations"};
};

ReflectedClass reflected_field{"java/lang/reflect/Field"};
ReflectedClass reflected_method{"java/lang/reflect/Method"};
ReflectedClass reflected_constructor{"java/lang/reflect/Constructor"};
ReflectedClass reflected_component{"java/lang/reflect/RecordComponent"};

// Takes the handle, so that `value` may come from a call that collects.
void put(Handle object, KnownField<Object*>& field, Object* value) { field.set(object.get(), value); }

Object* mirror_of_descriptor(Thread& thread, const Class& from, std::string_view descriptor) {
  return load_descriptor(thread, *from.loader, descriptor).mirror();
}

Handle new_reflected(Thread& thread, ReflectedClass& kind, const Class& holder, Attributes attributes) {
  const Handle object = thread.hold(new_object(thread, kind.type(thread)));
  put(object, kind.holder, holder.mirror());
  put(object, kind.signature, signature_string(thread, holder, attributes));
  put(object, kind.annotations, attribute_bytes(thread, holder, attributes, kAnnotations));
  return object;
}

Handle new_reflected(Thread& thread, ReflectedClass& kind, const Member& member) {
  const Handle object = new_reflected(thread, kind, *member.holder, member.attributes);
  kind.slot.set(object.get(), member.index);
  kind.modifiers.set(object.get(), member.flags);
  return object;
}

template <class T>
T& member_of_reflected(Thread& thread, ReflectedClass& kind, Object* object, std::span<T> Class::*members) {
  const Class& holder = class_of_mirror(kind.holder.get(object));
  if (holder.is_revoked()) raise_revoked(thread, holder);
  return (holder.*members)[kind.slot.get(object)];
}

template <class T, class Filter>
jobjectArray declared_members(JNIEnv* env, jclass mirror, bool only_public, ReflectedClass& kind,
                              std::span<T> Class::*members, Object* (*reflect)(Thread&, T&), Filter wanted) {
  return enter_vm<jobjectArray>(env, [&](Thread& thread) {
    Class& type = class_of(mirror);
    if (has_class_file(type)) link_class(thread, type);
    std::vector<T*> chosen;
    for (T& member : type.*members) {
      if (!member.has(kInjected) && (!only_public || member.is(kAccPublic)) && wanted(member))
        chosen.push_back(&member);
    }
    return map_to_array(thread, kind.type(thread), chosen, [&](T* member) { return reflect(thread, *member); });
  });
}

Object* reflect_component(Thread& thread, Class& record, const RecordComponent& component) {
  static KnownField<Object*> accessor{reflected_component.class_name, "accessor"};
  static KnownField<Object*> type_annotations{reflected_component.class_name, "typeAnnotations"};
  const std::string_view name = record.pool.utf8(component.name_index);
  const std::string_view descriptor = record.pool.utf8(component.descriptor_index);
  const Handle object = new_reflected(thread, reflected_component, record, component.attributes);
  put(object, reflected_component.name, new_interned_string(thread, name));
  put(object, reflected_component.value_type, mirror_of_descriptor(thread, record, descriptor));
  put(object, type_annotations, attribute_bytes(thread, record, component.attributes, kTypeAnnotations));
  if (Method* method = record.declared_method(name, fmt::format("(){}", descriptor))) {
    put(object, accessor, reflect_method(thread, *method));
  }
  return object.get();
}

}  // namespace

JARHOST_EXPORT jobjectArray JVM_GetClassDeclaredFields(JNIEnv* env, jclass mirror, jboolean only_public) {
  return declared_members(env, mirror, only_public != JNI_FALSE, reflected_field, &Class::fields, reflect_field,
                          [](const Field&) { return true; });
}

JARHOST_EXPORT jobjectArray JVM_GetClassDeclaredMethods(JNIEnv* env, jclass mirror, jboolean only_public) {
  return declared_members(env, mirror, only_public != JNI_FALSE, reflected_method, &Class::methods, reflect_method,
                          [](const Method& method) { return method.name[0] != '<' && !method.has(kInjected); });
}

JARHOST_EXPORT jobjectArray JVM_GetClassDeclaredConstructors(JNIEnv* env, jclass mirror, jboolean only_public) {
  return declared_members(env, mirror, only_public != JNI_FALSE, reflected_constructor, &Class::methods, reflect_method,
                          [](const Method& method) { return method.is_constructor(); });
}

JARHOST_EXPORT jobjectArray JVM_GetRecordComponents(JNIEnv* env, jclass mirror) {
  return enter_vm<jobjectArray>(env, [&](Thread& thread) -> Object* {
    Class& type = class_of(mirror);
    const auto components = has_class_file(type) ? record_components(type.pool, type.attributes) : std::nullopt;
    if (!components) return nullptr;
    return map_to_array(thread, reflected_component.type(thread), *components,
                        [&](const RecordComponent& component) { return reflect_component(thread, type, component); });
  });
}

JARHOST_EXPORT jobjectArray JVM_GetMethodParameters(JNIEnv* env, jobject executable) {
  return enter_vm<jobjectArray>(env, [&](Thread& thread) -> Object* {
    static KnownMethod constructor{"java/lang/reflect/Parameter", "<init>",
                                   "(Ljava/lang/String;ILjava/lang/reflect/Executable;I)V"};
    const Method& method = method_of_reflected(thread, object_of(executable));
    thread.hold(method.holder->mirror());  // Keeps it from being revoked while the constructors run.
    const ConstantPoolView& pool = method.holder->pool;
    const auto parameters = method_parameters(pool, method.attributes);
    if (!parameters) return nullptr;
    i32 position = 0;
    return map_to_array(thread, *constructor(thread).holder, *parameters, [&](MethodParameter parameter) {
      Handle name;
      if (parameter.name_index != 0) {
        if (pool.tag(parameter.name_index) != ConstantTag::Utf8) {
          raise(thread, JavaError::IllegalArgument, "Wrong type at constant pool index");
        }
        name = thread.hold(new_string(thread, pool.utf8(parameter.name_index)));
      }
      return construct(thread, constructor, name, i32{parameter.flags}, handle_of(executable), position++);
    });
  });
}

JARHOST_EXPORT jbyteArray JVM_GetMethodTypeAnnotations(JNIEnv* env, jobject executable) {
  return enter_vm<jbyteArray>(env, [&](Thread& thread) {
    const Method& method = method_of_reflected(thread, object_of(executable));
    return attribute_bytes(thread, *method.holder, method.attributes, kTypeAnnotations);
  });
}

JARHOST_EXPORT jbyteArray JVM_GetFieldTypeAnnotations(JNIEnv* env, jobject reflected) {
  return enter_vm<jbyteArray>(env, [&](Thread& thread) {
    const Field& field = field_of_reflected(thread, object_of(reflected));
    return attribute_bytes(thread, *field.holder, field.attributes, kTypeAnnotations);
  });
}

}  // namespace natives

Method& method_of_reflected(Thread& thread, Object* method_or_constructor) {
  using namespace natives;
  const bool is_method = method_or_constructor->type().name == reflected_method.class_name;
  return member_of_reflected(thread, is_method ? reflected_method : reflected_constructor, method_or_constructor,
                             &Class::methods);
}

bool is_reflection_loader(const Loader& loader) {
  const Object* object = loader.object();
  return object != nullptr && object->type().loader->is_boot() &&
         object->type().name == "jdk/internal/reflect/DelegatingClassLoader";
}

Field& field_of_reflected(Thread& thread, Object* field) {
  return natives::member_of_reflected(thread, natives::reflected_field, field, &Class::fields);
}

Object* reflect_method(Thread& thread, Method& method) {
  using namespace natives;
  static KnownField<Object*> return_type{reflected_method.class_name, "returnType"};
  static KnownField<Object*> annotation_default{reflected_method.class_name, "annotationDefault"};
  const HandleScope scope{thread};
  Class& holder = *method.holder;
  ReflectedClass& kind = method.is_constructor() ? reflected_constructor : reflected_method;
  const Handle object = new_reflected(thread, kind, method);

  std::vector<Class*> parameters;
  for (const std::string_view parameter : Parameters{method.descriptor}) {
    parameters.push_back(&load_descriptor(thread, *holder.loader, parameter));
  }
  put(object, kind.parameter_types, mirror_array(thread, parameters));
  put(object, kind.exception_types,
      map_to_array(thread, class_class(thread), declared_exceptions(holder.pool, method.attributes), [&](u16 index) {
        return load_class(thread, *holder.loader, holder.pool.class_name(index)).mirror();
      }));
  put(object, kind.parameter_annotations,
      attribute_bytes(thread, holder, method.attributes, "RuntimeVisibleParameterAnnotations"));
  if (!method.is_constructor()) {
    put(object, kind.name, new_interned_string(thread, method.name));
    put(object, return_type, mirror_of_descriptor(thread, holder, return_descriptor(method.descriptor)));
    put(object, annotation_default, attribute_bytes(thread, holder, method.attributes, "AnnotationDefault"));
  }
  return object.get();
}

Object* reflect_field(Thread& thread, Field& field) {
  using namespace natives;
  static KnownField<bool> trusted_final{reflected_field.class_name, "trustedFinal"};
  const HandleScope scope{thread};
  const Handle object = new_reflected(thread, reflected_field, field);
  put(object, reflected_field.name, new_interned_string(thread, field.name));
  put(object, reflected_field.value_type, mirror_of_descriptor(thread, *field.holder, field.descriptor));
  trusted_final.set(object.get(), is_trusted_final(field));
  return object.get();
}

}  // namespace jarhost::vm
