#include "core/vm/base/text.hpp"
#include "core/vm/jdk/strings.hpp"
#include "core/vm/jni/jni_table.hpp"
#include "core/vm/runtime/calls.hpp"

namespace jarhost::vm {
namespace {

KnownMethod jni_print_stack_trace{"java/lang/Throwable", "printStackTrace", "()V"};
KnownField<Object*> jni_thread_name{"java/lang/Thread", "name"};

jint throw_new(JNIEnv* env, jclass type, const char* message) {
  const bool thrown = enter_vm<bool>(env, [&](Thread& thread) {
    const std::string_view descriptor = message == nullptr ? "()V" : "(Ljava/lang/String;)V";
    const Handle exception = thread.hold(instantiate_for_jni(thread, class_of(type)));
    Method* constructor = class_of(type).declared_method("<init>", descriptor);
    if (constructor == nullptr)
      raise(thread, JavaError::NoSuchMethod, describe_method(class_of(type).name, "<init>", descriptor));
    const Handle text = thread.hold(message == nullptr ? nullptr : new_string(thread, message));
    call(thread, *constructor, exception, text);
    thread.exception = encode(exception.get());
    return true;
  });
  return thrown ? JNI_OK : JNI_ERR;
}

void exception_clear(JNIEnv* env) {
  if (!thread_of(env).has_exception()) return;
  const EnsureInJava in_java{thread_of(env)};
  thread_of(env).take_exception();
}

jthrowable exception_occurred(JNIEnv* env) {
  Thread& thread = thread_of(env);
  if (!thread.has_exception()) return nullptr;
  const EnsureInJava in_java{thread};
  return static_cast<jthrowable>(new_local_ref(thread, decode(thread.exception)));
}

void exception_describe(JNIEnv* env) {
  jthrowable exception = exception_occurred(env);
  if (exception == nullptr) return;
  exception_clear(env);
  enter_vm(env, [&](Thread& thread) {
    fmt::print(stderr, "Exception in thread \"{}\" ", to_utf8(jni_thread_name.get(thread.object())));
    call(thread, jni_print_stack_trace, handle_of(exception));
  });
  exception_clear(env);
  env->DeleteLocalRef(exception);
}

}  // namespace

void add_exception_functions(JNINativeInterface_& table) {
  table.Throw = [](JNIEnv* env, jthrowable exception) -> jint {
    enter_vm(env, [&](Thread& thread) { thread.exception = encode(non_null(thread, object_of(exception))); });
    return JNI_OK;
  };
  // A collection changes the pending reference, but never to or from null.
  table.ExceptionCheck = [](JNIEnv* env) -> jboolean { return thread_of(env).has_exception(); };
  table.FatalError = [](JNIEnv* /*env*/, const char* message) {
    fatal(fmt::format("FATAL ERROR in native method: {}", message));
  };
  table.ThrowNew = throw_new;
  table.ExceptionOccurred = exception_occurred;
  table.ExceptionDescribe = exception_describe;
  table.ExceptionClear = exception_clear;
}

}  // namespace jarhost::vm
