#include "core/host/jvm/jni.hpp"

#include <algorithm>
#include <mutex>

#include "core/host/jvm/host_classes.hpp"
#include "core/host/support/fail.hpp"
#include "core/host/support/spare_buffers.hpp"
#include "core/host/support/text.hpp"

namespace jarhost::host {
namespace {

JavaVM* the_vm = nullptr;
jvmtiEnv* the_jvmti = nullptr;
thread_local JNIEnv* attached_env = nullptr;

std::mutex left_over_mutex;
auto& left_over = *new std::vector<std::pair<jobject, bool>>;

struct Detacher {
  ~Detacher() {
    attached_env = nullptr;
    the_vm->DetachCurrentThread();
  }
};

JNIEnv* attach() {
  void* env = nullptr;
  // A thread that someone else attached may detach behind our back, so its environment is not remembered.
  if (the_vm->GetEnv(&env, JNI_VERSION_10) == JNI_OK) return static_cast<JNIEnv*>(env);
  JavaVMAttachArgs arguments{JNI_VERSION_10, const_cast<char*>("jarhost"), nullptr};
  if (the_vm->AttachCurrentThreadAsDaemon(&env, &arguments) != JNI_OK) {
    fail(ErrorKind::Unavailable, "the JVM cannot take another thread; it may be out of memory");
  }
  thread_local const Detacher detacher;
  return attached_env = static_cast<JNIEnv*>(env);
}

// An exception's own toString may throw in turn, and after OutOfMemoryError no Java code may run at all.
std::string describe(JNIEnv* env, Ref thrown) {
  thread_local bool describing = false;
  std::string description;
  if (!std::exchange(describing, true)) {
    try {
      description = host_class("jarhost/host/Failures")
                        .call_static("describe", "(Ljava/lang/Throwable;)Ljava/lang/String;", thrown)
                        .text();
    } catch (const Error&) {
      env->ExceptionClear();
    }
    describing = false;
  }
  if (!description.empty()) return description;
  return thrown.type().class_name() + ": " + thrown.field("detailMessage", "Ljava/lang/String;").text();
}

Ref returned(jobject result) {
  check_pending(jni());
  return result;
}

}  // namespace

void adopt_jvm(JavaVM* vm) {
  the_vm = vm;
  void* env = nullptr;
  if (vm->GetEnv(&env, JVMTI_VERSION_1_2) != JNI_OK) fail(ErrorKind::Internal, "this JVM has no JVMTI");
  the_jvmti = static_cast<jvmtiEnv*>(env);
}

JNIEnv* jni() { return attached_env != nullptr ? attached_env : attach(); }

jvmtiEnv* jvmti() {
  jni();
  return the_jvmti;
}

void delete_lasting(jobject reference, bool weak) noexcept {
  try {
    weak ? jni()->DeleteWeakGlobalRef(reference) : jni()->DeleteGlobalRef(reference);
  } catch (const Error&) {
    const std::lock_guard lock(left_over_mutex);
    left_over.emplace_back(reference, weak);
  }
}

void delete_left_over_references() {
  std::unique_lock lock(left_over_mutex);
  const auto references = std::exchange(left_over, {});
  lock.unlock();
  for (const auto& [reference, weak] : references) delete_lasting(reference, weak);
}

Frame::Frame() : env_(jni()) {
  if (env_->PushLocalFrame(32) != JNI_OK) throw_pending(env_);
}

void throw_pending(JNIEnv* env) {
  const Ref thrown = env->ExceptionOccurred();
  if (!thrown) fail(ErrorKind::Internal, "the JVM refused a request without saying why");
  env->ExceptionClear();
  throw JavaError(describe(env, thrown), thrown);
}

Ref Ref::type() const {
  if (object_ == nullptr) fail(ErrorKind::Internal, "a Java reference is null where an object was expected");
  return jni()->GetObjectClass(object_);
}

jfieldID Ref::field_id(const char* name, const char* signature) const {
  return checked(jni()->GetFieldID(as_class(), name, signature));
}

Ref Ref::field(const char* name, const char* signature) const {
  return jni()->GetObjectField(object_, type().field_id(name, signature));
}

void Ref::set_field(const char* name, const char* signature, Ref value) const {
  jni()->SetObjectField(object_, type().field_id(name, signature), value.get());
}

Ref Ref::static_field(const char* name, const char* signature) const {
  return jni()->GetStaticObjectField(as_class(), checked(jni()->GetStaticFieldID(as_class(), name, signature)));
}

void Ref::set_static_field(const char* name, const char* signature, Ref value) const {
  jni()->SetStaticObjectField(as_class(), checked(jni()->GetStaticFieldID(as_class(), name, signature)), value.get());
}

Ref::Result Ref::invoke(const char* name, const char* signature, const jvalue* args) const {
  JNIEnv* env = jni();
  jmethodID method = checked(env->GetMethodID(type().as_class(), name, signature));
  const std::string_view text = signature;
  Result result;
  switch (text[text.find(')') + 1]) {
    case 'V': env->CallVoidMethodA(object_, method, args); break;
    case 'Z': result.number = env->CallBooleanMethodA(object_, method, args); break;
    case 'I': result.number = env->CallIntMethodA(object_, method, args); break;
    case 'J': result.number = env->CallLongMethodA(object_, method, args); break;
    default: result.reference = env->CallObjectMethodA(object_, method, args);
  }
  check_pending(env);
  return result;
}

Ref Ref::invoke_static(const char* name, const char* signature, const jvalue* args) const {
  JNIEnv* env = jni();
  jmethodID method = checked(env->GetStaticMethodID(as_class(), name, signature));
  if (!std::string_view(signature).ends_with('V'))
    return returned(env->CallStaticObjectMethodA(as_class(), method, args));
  env->CallStaticVoidMethodA(as_class(), method, args);
  return returned(nullptr);
}

Ref Ref::invoke_constructor(const char* signature, const jvalue* args) const {
  return returned(jni()->NewObjectA(as_class(), checked(jni()->GetMethodID(as_class(), "<init>", signature)), args));
}

std::string Ref::text() const {
  if (object_ == nullptr) return {};
  JNIEnv* env = jni();
  auto* string = static_cast<jstring>(object_);
  std::u16string units(static_cast<std::size_t>(env->GetStringLength(string)), u'\0');
  env->GetStringRegion(string, 0, static_cast<jsize>(units.size()), reinterpret_cast<jchar*>(units.data()));
  return to_utf8(units);
}

std::string Ref::bytes() const {
  JNIEnv* env = jni();
  auto* array = static_cast<jbyteArray>(object_);
  const auto size = static_cast<std::size_t>(env->GetArrayLength(array));
  std::string bytes = take_buffer(size);
  bytes.resize(size);
  env->GetByteArrayRegion(array, 0, static_cast<jsize>(bytes.size()), reinterpret_cast<jbyte*>(bytes.data()));
  return bytes;
}

std::vector<Ref> Ref::elements() const {
  if (object_ == nullptr) return {};
  JNIEnv* env = jni();
  auto* array = static_cast<jobjectArray>(object_);
  std::vector<Ref> all(static_cast<std::size_t>(env->GetArrayLength(array)));
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = env->GetObjectArrayElement(array, static_cast<jsize>(i));
  return all;
}

std::vector<Ref> Ref::members() const {
  return object_ == nullptr ? std::vector<Ref>() : call("toArray", "()[Ljava/lang/Object;").elements();
}

std::string Ref::class_name() const {
  JvmtiArray<char> signature;
  if (jvmti()->GetClassSignature(as_class(), &signature.data, nullptr) != JVMTI_ERROR_NONE) return "?";
  const std::string_view text = signature.data;
  return replaced(text.starts_with('L') ? text.substr(1, text.size() - 2) : text, '/', '.');
}

Ref find_class(const char* name) { return checked(jni()->FindClass(name)); }

Ref new_string(std::string_view text) {
  const std::u16string units = to_utf16(text);
  return checked(jni()->NewString(reinterpret_cast<const jchar*>(units.data()), static_cast<jsize>(units.size())));
}

Ref new_bytes(std::string_view bytes) {
  JNIEnv* env = jni();
  const auto size = static_cast<jsize>(bytes.size());
  jbyteArray array = checked(env->NewByteArray(size));
  env->SetByteArrayRegion(array, 0, size, reinterpret_cast<const jbyte*>(bytes.data()));
  return array;
}

Ref new_strings(std::size_t size) {
  return checked(jni()->NewObjectArray(static_cast<jsize>(size), find_class("java/lang/String").as_class(), nullptr));
}

void set_element(Ref array, std::size_t index, Ref value) {
  jni()->SetObjectArrayElement(static_cast<jobjectArray>(array.get()), static_cast<jsize>(index), value.get());
  check_pending(jni());
}

std::vector<Ref> loaded_classes() {
  JvmtiArray<jclass> classes;
  jvmti()->GetLoadedClasses(&classes.size, &classes.data);
  return {classes.begin(), classes.end()};
}

std::vector<Ref> live_threads() {
  JvmtiArray<jthread> threads;
  jvmti()->GetAllThreads(&threads.size, &threads.data);
  return {threads.begin(), threads.end()};
}

Ref current_java_thread() {
  return find_class("java/lang/Thread").call_static("currentThread", "()Ljava/lang/Thread;");
}

jint identity_hash(Ref object) {
  jint hash = 0;
  jvmti()->GetObjectHashCode(object.get(), &hash);
  return hash;
}

Ref loader_of(Ref type) {
  jobject loader = nullptr;
  jvmti()->GetClassLoader(type.as_class(), &loader);
  return loader;
}

bool is_initialized(Ref type) {
  jint status = 0;
  jvmti()->GetClassStatus(type.as_class(), &status);
  return (status & JVMTI_CLASS_STATUS_INITIALIZED) != 0;
}

std::vector<StackFrame> stack_of(Ref thread) {
  std::array<jvmtiFrameInfo, 128> raw;
  jint count = 0;
  if (jvmti()->GetStackTrace(thread.get(), 0, raw.size(), raw.data(), &count) != JVMTI_ERROR_NONE) return {};
  std::vector<StackFrame> frames;
  for (const jvmtiFrameInfo& frame : std::span(raw.data(), static_cast<std::size_t>(count))) {
    jclass type = nullptr;
    if (jvmti()->GetMethodDeclaringClass(frame.method, &type) == JVMTI_ERROR_NONE)
      frames.push_back({type, frame.method});
  }
  return frames;
}

void raise_in_java(const char* type, std::string_view message) {
  try {
    jni()->Throw(
        static_cast<jthrowable>(find_class(type).construct("(Ljava/lang/String;)V", new_string(message)).get()));
  } catch (const JavaError& error) {
    jni()->Throw(static_cast<jthrowable>(error.thrown().get()));
  }
}

void register_natives(Ref type, std::initializer_list<JNINativeMethod> methods) {
  jni()->RegisterNatives(type.as_class(), methods.begin(), static_cast<jint>(methods.size()));
  check_pending(jni());
}

}  // namespace jarhost::host
