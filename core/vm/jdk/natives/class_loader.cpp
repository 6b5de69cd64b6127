// Finding and defining classes, for Class, ClassLoader and Lookup.
#include "core/vm/jdk/natives/support.hpp"
#include "core/vm/loading/access.hpp"

namespace jarhost::vm::natives {
namespace {

// Of MethodHandleNatives.Constants.
constexpr int kDefineNestmate = 1;
constexpr int kDefineHidden = 2;
constexpr int kDefineStrong = 4;
constexpr int kDefineWithVmAnnotations = 8;

Definition definition_of(const char* name, const jbyte* bytes, jsize size, jobject domain, const char* source) {
  return {.bytes = {reinterpret_cast<const u8*>(bytes), static_cast<std::size_t>(size)},
          .name = name == nullptr ? "" : name,
          .protection_domain = handle_of(domain),
          .source = source == nullptr ? "__JVM_DefineClass__" : source};
}

}  // namespace

JARHOST_EXPORT jclass JVM_FindPrimitiveClass(JNIEnv* env, const char* name) {
  return enter_vm<jclass>(env, [&](Thread& thread) {
    for (const char letter : std::string_view{"VZBCSIFJD"}) {
      const Class& type = primitive_class(kind_of(letter));
      if (type.name == name) return type.mirror();
    }
    raise(thread, JavaError::ClassNotFound, name);
  });
}

JARHOST_EXPORT jclass JVM_FindClassFromBootLoader(JNIEnv* env, const char* name) {
  return enter_vm<jclass>(env, [&](Thread& thread) {
    const Class* type = try_load_class(thread, boot_loader(), name);
    return type == nullptr ? nullptr : type->mirror();
  });
}

JARHOST_EXPORT jclass JVM_FindClassFromCaller(JNIEnv* env, const char* name, jboolean initialize, jobject loader,
                                              jclass caller) {
  return enter_vm<jclass>(env, [&](Thread& thread) {
    Class* type = try_load_class(thread, loader_of(object_of(loader)), name);
    if (type == nullptr) raise(thread, JavaError::ClassNotFound, name);
    if (caller != nullptr) check_package_access(thread, class_of(caller), loader_of(object_of(loader)), *type);
    if (initialize != JNI_FALSE) initialize_class(thread, *type);
    return type->mirror();
  });
}

JARHOST_EXPORT jclass JVM_FindLoadedClass(JNIEnv* env, jobject loader, jstring name) {
  return enter_vm<jclass>(env, [&](Thread&) {
    const Class* type = name == nullptr ? nullptr : loader_of(object_of(loader)).find(internal_name(object_of(name)));
    return type == nullptr ? nullptr : type->mirror();
  });
}

JARHOST_EXPORT jclass JVM_DefineClassWithSource(JNIEnv* env, const char* name, jobject loader, const jbyte* bytes,
                                                jsize size, jobject domain, const char* source) {
  return enter_vm<jclass>(env, [&](Thread& thread) {
    return define_class(thread, loader_of(object_of(loader)), definition_of(name, bytes, size, domain, source))
        .mirror();
  });
}

JARHOST_EXPORT jclass JVM_LookupDefineClass(JNIEnv* env, jclass lookup, const char* name, const jbyte* bytes,
                                            jsize size, jobject domain, jboolean initialize, int flags,
                                            jobject class_data) {
  return enter_vm<jclass>(env, [&](Thread& thread) {
    if (lookup == nullptr) raise(thread, JavaError::IllegalArgument, "Lookup class is null");
    Class& beside = class_of(lookup);
    Definition definition = definition_of(name, bytes, size, domain, "__JVM_LookupDefineClass__");
    definition.hidden = (flags & kDefineHidden) != 0;
    definition.strong = (flags & kDefineStrong) != 0;
    definition.use_vm_annotations = (flags & kDefineWithVmAnnotations) != 0;
    definition.class_data = handle_of(class_data);
    if (!definition.hidden && (flags != kDefineStrong || class_data != nullptr)) {
      raise(thread, JavaError::IllegalArgument, fmt::format("flags 0x{:x} and class data need a hidden class", flags));
    }
    std::string host_name;
    if ((flags & kDefineNestmate) != 0) {
      definition.nest_host = &nest_host_of(thread, beside);
      definition.source = host_name = definition.nest_host->java_name();
    }
    Class& type = define_class(thread, *beside.loader, definition);
    if (initialize != JNI_FALSE) {
      initialize_class(thread, type);
    } else {
      link_class(thread, type);
    }
    return type.mirror();
  });
}

}  // namespace jarhost::vm::natives
