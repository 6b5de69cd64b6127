// JNI and JVMTI with C++ manners: a Java exception arrives as a JavaError, and references release themselves.
#pragma once

#include <jni.h>
#include <jvmti.h>

#include <array>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/host/error.hpp"

namespace jarhost::host {

void adopt_jvm(JavaVM* vm);  // Once, before anything else here.
JNIEnv* jni();               // Attaches the thread until it ends.
jvmtiEnv* jvmti();

// Frees the local references made during its life. Every entry into the host's JNI code opens one.
class Frame {
 public:
  Frame();
  Frame(const Frame&) = delete;
  ~Frame() { env_->PopLocalFrame(nullptr); }

 private:
  JNIEnv* env_;
};

// A reference that something else owns, usually the Frame. Members are looked up by name at each use, which suits
// all but the request path. JNI ignores access rules, so private members of the JDK are within reach.
class Ref {
 public:
  Ref() = default;
  Ref(jobject object) : object_(object) {}

  explicit operator bool() const { return object_ != nullptr; }
  [[nodiscard]] jobject get() const { return object_; }
  [[nodiscard]] jclass as_class() const { return static_cast<jclass>(object_); }
  [[nodiscard]] bool is(Ref other) const { return jni()->IsSameObject(object_, other.object_) != 0; }
  [[nodiscard]] bool is_a(Ref type) const { return *this && jni()->IsInstanceOf(object_, type.as_class()) != 0; }
  [[nodiscard]] Ref type() const;

  [[nodiscard]] Ref field(const char* name, const char* signature) const;
  void set_field(const char* name, const char* signature, Ref value) const;
  [[nodiscard]] jfieldID field_id(const char* name, const char* signature) const;  // Of this class.

  // For methods that return a reference or nothing. A result of another type is dropped.
  template <class... Args>
  Ref call(const char* name, const char* signature, const Args&... args) const {
    return invoke(name, signature, arguments(args...).data()).reference;
  }
  // For methods that return long, int or boolean.
  template <class... Args>
  jlong call_number(const char* name, const char* signature, const Args&... args) const {
    return invoke(name, signature, arguments(args...).data()).number;
  }

  // On a class, which they initialise.
  [[nodiscard]] Ref static_field(const char* name, const char* signature) const;
  void set_static_field(const char* name, const char* signature, Ref value) const;
  template <class... Args>
  Ref call_static(const char* name, const char* signature, const Args&... args) const {
    return invoke_static(name, signature, arguments(args...).data());
  }
  template <class... Args>
  Ref construct(const char* signature, const Args&... args) const {
    return invoke_constructor(signature, arguments(args...).data());
  }

  [[nodiscard]] std::string text() const;           // Of a String; empty for null.
  [[nodiscard]] std::string bytes() const;          // Of a byte[].
  [[nodiscard]] std::vector<Ref> elements() const;  // Of an array of references; empty for null.
  [[nodiscard]] std::vector<Ref> members() const;   // Of a Collection; empty for null.
  [[nodiscard]] std::string class_name() const;     // Of this class, as Class.getName gives it.

 private:
  struct Result {
    jobject reference = nullptr;
    jlong number = 0;
  };

  static jvalue argument(Ref value) { return {.l = value.object_}; }
  static jvalue argument(bool value) { return {.z = static_cast<jboolean>(value)}; }
  static jvalue argument(jint value) { return {.i = value}; }
  static jvalue argument(jlong value) { return {.j = value}; }
  template <class... Args>
  static std::array<jvalue, sizeof...(Args) + 1> arguments(const Args&... args) {
    return {argument(args)...};
  }
  Result invoke(const char* name, const char* signature, const jvalue* args) const;
  Ref invoke_static(const char* name, const char* signature, const jvalue* args) const;
  Ref invoke_constructor(const char* signature, const jvalue* args) const;

  jobject object_ = nullptr;
};

// With the heap full a thread cannot attach; what it fails to delete waits for delete_left_over_references().
void delete_lasting(jobject reference, bool weak) noexcept;
void delete_left_over_references();

// A reference that lasts as long as this does, for any thread. A weak one does not keep its object.
template <bool kWeak>
class Lasting {
 public:
  Lasting() = default;
  explicit Lasting(Ref object) {
    if (object) object_ = kWeak ? jni()->NewWeakGlobalRef(object.get()) : jni()->NewGlobalRef(object.get());
  }
  Lasting(Lasting&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Lasting& operator=(Lasting&& other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Lasting() {
    if (object_ != nullptr) delete_lasting(object_, kWeak);
  }
  [[nodiscard]] Ref ref() const { return object_; }
  [[nodiscard]] jobject get() const { return object_; }

 private:
  jobject object_ = nullptr;
};
using Global = Lasting<false>;
using Weak = Lasting<true>;

// Java's `synchronized`.
class Monitor {
 public:
  explicit Monitor(Ref object) : object_(object) { jni()->MonitorEnter(object_.get()); }
  Monitor(const Monitor&) = delete;
  ~Monitor() { jni()->MonitorExit(object_.get()); }

 private:
  Ref object_;
};

// A Java exception. The message has its type, its message and its causes.
class JavaError : public Error {
 public:
  JavaError(const std::string& message, Ref thrown)
      : Error(ErrorKind::Internal, message), thrown_(std::make_shared<Global>(thrown)) {}
  [[nodiscard]] Ref thrown() const { return thrown_->ref(); }

 private:
  std::shared_ptr<Global> thrown_;
};

[[noreturn]] void throw_pending(JNIEnv* env);
inline void check_pending(JNIEnv* env) {
  if (env->ExceptionCheck() != 0) throw_pending(env);
}
// For JNI functions that return null exactly when they throw.
template <class T>
T checked(T result) {
  if (result == nullptr) throw_pending(jni());
  return result;
}

Ref find_class(const char* name);
Ref new_string(std::string_view text);
Ref new_bytes(std::string_view bytes);
Ref new_strings(std::size_t size);
void set_element(Ref array, std::size_t index, Ref value);

// An array that JVMTI allocated. It stays empty if the call that should fill it fails.
template <class T>
struct JvmtiArray {
  JvmtiArray() = default;
  JvmtiArray(const JvmtiArray&) = delete;
  ~JvmtiArray() { jvmti()->Deallocate(reinterpret_cast<unsigned char*>(data)); }
  [[nodiscard]] T* begin() const { return data; }
  [[nodiscard]] T* end() const { return data + size; }

  jint size = 0;
  T* data = nullptr;
};

std::vector<Ref> loaded_classes();
std::vector<Ref> live_threads();
Ref current_java_thread();
jint identity_hash(Ref object);
Ref loader_of(Ref type);
bool is_initialized(Ref type);

struct StackFrame {
  Ref type;
  jmethodID method;
};
std::vector<StackFrame> stack_of(Ref thread);  // The newest frames first; null means this thread.

// Leaves a Java exception pending, for a native method to return with.
void raise_in_java(const char* type, std::string_view message);

// Makes a static native method of a function that may throw.
template <auto kFunction>
struct Native;
template <class Return, class... Args, Return (*kFunction)(Args...)>
struct Native<kFunction> {
  static Return JNICALL call(JNIEnv* env, jclass /*type*/, Args... args) noexcept {
    try {
      return kFunction(args...);
    } catch (const JavaError& error) {
      env->Throw(static_cast<jthrowable>(error.thrown().get()));
    } catch (const std::exception& error) {
      raise_in_java("java/lang/IllegalStateException", error.what());
    }
    return Return();
  }
};
template <auto kFunction>
JNINativeMethod native(const char* name, const char* signature) {
  return {const_cast<char*>(name), const_cast<char*>(signature), reinterpret_cast<void*>(&Native<kFunction>::call)};
}
void register_natives(Ref type, std::initializer_list<JNINativeMethod> methods);

}  // namespace jarhost::host
