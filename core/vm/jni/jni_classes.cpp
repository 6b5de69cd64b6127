// Classes, their members' ids, and the bridge to java.lang.reflect.
#include <algorithm>

#include "core/vm/jdk/reflection.hpp"
#include "core/vm/jni/jni_table.hpp"
#include "core/vm/jni/member_ids.hpp"
#include "core/vm/loading/linking.hpp"
#include "core/vm/loading/loader.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/loading/lookup.hpp"
#include "core/vm/runtime/calls.hpp"
#include "core/vm/runtime/frames.hpp"

namespace jarhost::vm {
namespace {

constexpr const char* kNativeLibraries = "jdk/internal/loader/NativeLibraries";
KnownMethod jni_library_context{kNativeLibraries, "getFromClass", "()Ljava/lang/Class;"};
KnownMethod jni_system_loader{"java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;"};
KnownField<Object*> jni_class_module{"java/lang/Class", "module"};

// That of the running native method; during JNI_OnLoad, that of the class which is loading the library.
Loader& native_code_loader(Thread& thread) {
  const Class* running = nullptr;
  for_each_activation(thread, [&](const Activation& activation) {
    running = activation.method->holder;
    return false;
  });
  if (running == nullptr) return loader_of(call<Object*>(thread, jni_system_loader));
  if (!running->loader->is_boot() || running->name != kNativeLibraries) return *running->loader;
  Object* context = call<Object*>(thread, jni_library_context);
  return context == nullptr ? loader_of(call<Object*>(thread, jni_system_loader)) : *class_of_mirror(context).loader;
}

jclass jni_find_class(JNIEnv* env, const char* name) {
  return enter_vm<jclass>(env, [&](Thread& thread) {
    if (name == nullptr) raise(thread, JavaError::NoClassDefFound, "No class name given");
    std::string_view wanted = name;
    // Against the specification, but libraries rely on it.
    if (wanted.starts_with('L') && wanted.ends_with(';')) wanted = class_name_of_descriptor(wanted);
    Class& type = load_class(thread, native_code_loader(thread), wanted);
    initialize_class(thread, type);
    return type.mirror();
  });
}

jclass jni_define_class(JNIEnv* env, const char* name, jobject loader, const jbyte* bytes, jsize length) {
  return enter_vm<jclass>(env, [&](Thread& thread) {
    const Definition definition{
        .bytes = {reinterpret_cast<const u8*>(bytes), static_cast<std::size_t>(std::max(length, 0))},
        .name = name == nullptr ? "" : name};
    return define_class(thread, loader_of(object_of(loader)), definition).mirror();
  });
}

Class& initialized_class(Thread& thread, jclass mirror) {
  Class& type = class_of_mirror(non_null(thread, object_of(mirror)));
  if (type.is_revoked()) raise_revoked(thread, type);
  initialize_class(thread, type);
  return type;
}

template <bool kStatic>
jmethodID get_method_id(JNIEnv* env, jclass mirror, const char* name, const char* descriptor) {
  return enter_vm<jmethodID>(env, [&](Thread& thread) {
    const Class& type = initialized_class(thread, mirror);
    const std::string_view wanted = name == nullptr ? "<init>" : name;
    const Method* method =
        wanted.starts_with('<') ? type.declared_method(wanted, descriptor) : find_method(type, wanted, descriptor);
    if (method == nullptr || method->is_static() != kStatic) {
      raise(thread, JavaError::NoSuchMethod,
            fmt::format("{}{}.{}{}", kStatic ? "static " : "", type.descriptor(), wanted, descriptor));
    }
    return jni_id_of(*method);
  });
}

template <bool kStatic>
jfieldID get_field_id(JNIEnv* env, jclass mirror, const char* name, const char* descriptor) {
  return enter_vm<jfieldID>(env, [&](Thread& thread) {
    const Class& type = initialized_class(thread, mirror);
    const Field* field = find_field(type, name, descriptor);
    // A static field may hide the instance field that is wanted.
    while (!kStatic && field != nullptr && field->is_static() && field->holder->super != nullptr) {
      field = find_field(*field->holder->super, name, descriptor);
    }
    if (field == nullptr || field->is_static() != kStatic) {
      raise(thread, JavaError::NoSuchField,
            kStatic ? name : fmt::format("{}.{} {}", type.java_name(), name, descriptor));
    }
    return jni_id_of(thread, *field);
  });
}

jint register_natives(JNIEnv* env, jclass mirror, const JNINativeMethod* natives, jint count) {
  const bool registered = enter_vm<bool>(env, [&](Thread& thread) {
    for (const JNINativeMethod& native : std::span{natives, static_cast<std::size_t>(std::max(count, 0))}) {
      Method* method = find_method(class_of(mirror), native.name, native.signature);
      if (method == nullptr) {
        raise(thread, JavaError::NoSuchMethod,
              fmt::format("Method {}.{}{} not found", class_of(mirror).java_name(), native.name, native.signature));
      }
      if (!method->is(kAccNative))
        raise(thread, JavaError::NoSuchMethod, fmt::format("Method '{}' is not declared as native", describe(*method)));
      method->native_code.store(native.fnPtr, std::memory_order_release);
    }
    return true;
  });
  return registered ? JNI_OK : JNI_ERR;
}

jint unregister_natives(JNIEnv* env, jclass mirror) {
  enter_vm(env, [&](Thread& /*thread*/) {
    for (Method& method : class_of(mirror).methods) method.native_code.store(nullptr, std::memory_order_release);
  });
  return JNI_OK;
}

void add_reflection_functions(JNINativeInterface_& table) {
  table.FromReflectedMethod = [](JNIEnv* env, jobject reflected) {
    return enter_vm<jmethodID>(env, [&](Thread& thread) {
      const Method& method = method_of_reflected(thread, object_of(reflected));
      jmethodID id = jni_id_of(method);
      initialize_class(thread, *method.holder);
      return id;
    });
  };
  table.FromReflectedField = [](JNIEnv* env, jobject reflected) {
    return enter_vm<jfieldID>(env, [&](Thread& thread) {
      const Field& field = field_of_reflected(thread, object_of(reflected));
      jfieldID id = jni_id_of(thread, field);
      initialize_class(thread, *field.holder);
      return id;
    });
  };
  table.ToReflectedMethod = [](JNIEnv* env, jclass /*type*/, jmethodID id, jboolean /*is_static*/) {
    return enter_vm<jobject>(env, [&](Thread& thread) { return reflect_method(thread, method_of(thread, id)); });
  };
  table.ToReflectedField = [](JNIEnv* env, jclass /*type*/, jfieldID id, jboolean /*is_static*/) {
    return enter_vm<jobject>(env, [&](Thread& thread) { return reflect_field(thread, field_of(thread, id)); });
  };
}

}  // namespace

void add_class_functions(JNINativeInterface_& table) {
  table.GetSuperclass = [](JNIEnv* env, jclass mirror) {
    return enter_vm<jclass>(env, [&](Thread& /*thread*/) {
      const Class& type = class_of(mirror);
      return type.super == nullptr || type.is_interface() ? nullptr : type.super->mirror();
    });
  };
  table.IsAssignableFrom = [](JNIEnv* env, jclass from, jclass to) {
    return enter_vm<jboolean>(env, [&](Thread& /*thread*/) { return class_of(from).is_subtype_of(class_of(to)); });
  };
  table.GetObjectClass = [](JNIEnv* env, jobject object) {
    return enter_vm<jclass>(env, [&](Thread& thread) { return non_null(thread, object_of(object))->type().mirror(); });
  };
  table.IsInstanceOf = [](JNIEnv* env, jobject reference, jclass mirror) {
    return enter_vm<jboolean>(env, [&](Thread& /*thread*/) {
      const Object* object = object_of(reference);
      return object == nullptr || object->type().is_subtype_of(class_of(mirror));
    });
  };
  table.GetModule = [](JNIEnv* env, jclass mirror) {
    return enter_vm<jobject>(env, [&](Thread& thread) {
      if (non_null(thread, object_of(mirror))->type().layout != Layout::Mirror)
        raise(thread, JavaError::IllegalArgument, "Invalid class");
      return jni_class_module.get(object_of(mirror));
    });
  };
  table.DefineClass = jni_define_class;
  table.FindClass = jni_find_class;
  table.GetMethodID = get_method_id<false>;
  table.GetStaticMethodID = get_method_id<true>;
  table.GetFieldID = get_field_id<false>;
  table.GetStaticFieldID = get_field_id<true>;
  table.RegisterNatives = register_natives;
  table.UnregisterNatives = unregister_natives;
  add_reflection_functions(table);
}

}  // namespace jarhost::vm
