// Who is calling: for Reflection, SecurityManager, serialisation and AccessController.
#include "core/vm/jdk/natives/callers.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "core/vm/jdk/natives/support.hpp"
#include "core/vm/runtime/frames.hpp"

namespace jarhost::vm::natives {

bool only_forwards(const Method& method) {
  const Class& holder = *method.holder;
  if (method.has(kCompiledLambdaForm) || method.has(kSignaturePolymorphic)) return true;
  if (method.name == "invoke" && holder.name == "java/lang/reflect/Method") return true;
  return std::ranges::any_of(std::array{&holder, static_cast<const Class*>(holder.super)}, [](const Class* type) {
    return type != nullptr && type->name == "jdk/internal/reflect/MethodAccessorImpl" && type->loader->is_boot();
  });
}

namespace {

Object* caller_class(Thread& thread) {
  const Method* asker = nullptr;
  const Class* caller = nullptr;
  for_each_activation(thread, [&](const Activation& frame) {
    if (asker == nullptr) {
      if (!frame.method->is(kAccNative) || frame.method->name != "getCallerClass") asker = frame.method;
    } else if (!only_forwards(*frame.method)) {
      caller = frame.method->holder;
    }
    return caller == nullptr;
  });
  if (asker != nullptr && !asker->has(kCallerSensitive)) {
    raise(thread, JavaError::Internal, "CallerSensitive annotation expected at frame 1");
  }
  return caller == nullptr ? nullptr : caller->mirror();
}

i32 class_access_flags(Thread& /*thread*/, Object* mirror) {
  const Class& type = class_of_mirror(mirror);
  return type.is_primitive() ? kAccPublic | kAccAbstract | kAccFinal : type.flags;
}

// The arguments of an executePrivileged under way. They are kept here because a compiled frame would not show them.
class PrivilegedCall {
 public:
  PrivilegedCall(Handle given_context, Handle given_caller)
      : context(given_context), caller(given_caller), outer_(std::exchange(innermost, this)) {}
  PrivilegedCall(const PrivilegedCall&) = delete;
  PrivilegedCall& operator=(const PrivilegedCall&) = delete;
  ~PrivilegedCall() { innermost = outer_; }

  static inline thread_local const PrivilegedCall* innermost = nullptr;
  const Handle context;
  const Handle caller;

 private:
  const PrivilegedCall* outer_;
};

KnownMethod privileged_action{"java/security/PrivilegedAction", "run", "()Ljava/lang/Object;"};
KnownMethod privileged_exception_action{"java/security/PrivilegedExceptionAction", "run", "()Ljava/lang/Object;"};

template <KnownMethod& Run>
Object* execute_privileged(Thread& thread, Handle action, Handle context, Handle caller) {
  const PrivilegedCall privileged{context, caller};
  return call<Object*>(thread, Run, action);
}

// Null when only the JDK's own code is calling, with all its privileges.
Object* stack_access_context(Thread& thread) {
  static KnownClass context_class{kContextClass};
  static KnownClass domain_class{"java/security/ProtectionDomain"};
  static KnownField<Object*> domains_field{kContextClass, "context"};
  static KnownField<Object*> privileged_context{kContextClass, "privilegedContext"};
  static KnownField<bool> is_privileged{kContextClass, "isPrivileged"};
  static KnownField<bool> is_authorized{kContextClass, "isAuthorized"};

  const HandleScope scope{thread};
  const PrivilegedCall* privileged = nullptr;
  std::vector<Handle> domains;
  for_each_activation(thread, [&](const Activation& frame) {
    const Method& method = *frame.method;
    if (method.builtin != nullptr && method.name == "executePrivileged") privileged = PrivilegedCall::innermost;
    Object* mirror = privileged != nullptr ? privileged->caller.get() : method.holder->mirror();
    Object* domain = mirror == nullptr ? nullptr : mirror_protection_domain.get(mirror);
    if (domain != nullptr && std::ranges::count(domains, domain, &Handle::get) == 0)
      domains.push_back(thread.hold(domain));
    return privileged == nullptr;
  });
  if (domains.empty() && privileged != nullptr && !privileged->context) return nullptr;

  const Handle array = thread.hold(
      domains.empty() ? nullptr
                      : map_to_array(thread, domain_class(thread), domains, [](Handle one) { return one.get(); }));
  Object* context = new_object(thread, context_class(thread));
  domains_field.set(context, array.get());
  privileged_context.set(context, privileged == nullptr ? nullptr : privileged->context.get());
  is_privileged.set(context, privileged != nullptr);
  is_authorized.set(context, true);
  return context;
}

}  // namespace

Builtins reflection_builtins() {
  static constexpr std::array kTable{
      bind<caller_class>("getCallerClass", "()Ljava/lang/Class;"),
      bind<class_access_flags>("getClassAccessFlags", "(Ljava/lang/Class;)I"),
  };
  return kTable;
}

Builtins access_controller_builtins() {
  static constexpr std::array kTable{
      bind<execute_privileged<privileged_action>>(
          "executePrivileged",
          "(Ljava/security/PrivilegedAction;Ljava/security/AccessControlContext;Ljava/lang/Class;)Ljava/lang/Object;"),
      bind<execute_privileged<privileged_exception_action>>(
          "executePrivileged",
          "(Ljava/security/PrivilegedExceptionAction;Ljava/security/AccessControlContext;Ljava/lang/Class;)"
          "Ljava/lang/Object;"),
      bind<stack_access_context>("getStackAccessControlContext", "()Ljava/security/AccessControlContext;"),
  };
  return kTable;
}

JARHOST_EXPORT jclass JVM_GetCallerClass(JNIEnv* env) { return enter_vm<jclass>(env, caller_class); }

JARHOST_EXPORT jint JVM_GetClassAccessFlags(JNIEnv* env, jclass mirror) {
  return enter_vm<jint>(env, [&](Thread& thread) { return class_access_flags(thread, object_of(mirror)); });
}

JARHOST_EXPORT jobject JVM_GetStackAccessControlContext(JNIEnv* env, jclass) {
  return enter_vm<jobject>(env, stack_access_context);
}

JARHOST_EXPORT jobject JVM_GetInheritedAccessControlContext(JNIEnv* env, jclass) {
  static KnownField<Object*> inherited{"java/lang/Thread", "inheritedAccessControlContext"};
  return enter_vm<jobject>(env, [](Thread& thread) { return inherited.get(thread.object()); });
}

JARHOST_EXPORT jobjectArray JVM_GetClassContext(JNIEnv* env) {
  return enter_vm<jobjectArray>(env, [](Thread& thread) {
    std::vector<Class*> callers;
    for_each_activation(thread, [&](const Activation& frame) {
      if (!frame.method->is(kAccNative) && !only_forwards(*frame.method)) callers.push_back(frame.method->holder);
      return true;
    });
    return mirror_array(thread, callers);
  });
}

JARHOST_EXPORT jobject JVM_LatestUserDefinedLoader(JNIEnv* env) {
  return enter_vm<jobject>(env, [](Thread& thread) {
    Object* loader = nullptr;
    for_each_activation(thread, [&](const Activation& frame) {
      const Class& holder = *frame.method->holder;
      if (!holder.loader->is_trusted && !holder.has(kMagicAccessor)) loader = holder.loader->object();
      return loader == nullptr;
    });
    return loader;
  });
}

}  // namespace jarhost::vm::natives
