// What every JNI, JVMTI and JVM_* function shares. A jobject is a Handle's cell, and a JNIEnv* is the Thread*.
#pragma once

#include <jni.h>

#include <type_traits>

#include "core/vm/loading/class.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm {

inline Thread& thread_of(JNIEnv* env) { return *reinterpret_cast<Thread*>(env); }
inline JNIEnv* env_of(Thread& thread) { return reinterpret_cast<JNIEnv*>(&thread); }

inline Handle handle_of(jobject object) { return Handle{reinterpret_cast<Ref*>(object)}; }
inline Object* object_of(jobject object) { return handle_of(object).get(); }
inline Class& class_of(jclass mirror) { return class_of_mirror(object_of(mirror)); }

jobject new_local_ref(Thread& thread, Object* object);

// Like InJava, but does nothing when the thread is in Java state already.
class EnsureInJava {
 public:
  explicit EnsureInJava(Thread& thread)
      : thread_(thread), was_native_(thread.state.load(std::memory_order_relaxed) == ThreadState::Native) {
    if (was_native_) leave_native(thread);
  }
  EnsureInJava(const EnsureInJava&) = delete;
  EnsureInJava& operator=(const EnsureInJava&) = delete;
  ~EnsureInJava() {
    if (was_native_) enter_native(thread_);
  }

 private:
  Thread& thread_;
  bool was_native_;
};

// Native code often calls on with an exception pending. That one is set aside, and is back unless a newer one came.
class ExceptionSetAside {
 public:
  explicit ExceptionSetAside(Thread& thread) : thread_(thread), earlier_(thread.hold(thread.take_exception())) {}
  ExceptionSetAside(const ExceptionSetAside&) = delete;
  ExceptionSetAside& operator=(const ExceptionSetAside&) = delete;
  ~ExceptionSetAside() {
    if (!thread_.has_exception()) thread_.exception = encode(earlier_.get());
  }

 private:
  Thread& thread_;
  Handle earlier_;
};

// Runs `body(thread)` in Java state and in a HandleScope. A raised exception stays pending and gives a zero result. An
// Object* or Array* result becomes a local reference of type Result.
template <class Result = void, class Body>
Result enter_vm(JNIEnv* env, Body body) noexcept {
  Thread& thread = thread_of(env);
  const EnsureInJava in_java{thread};
  const auto scoped = [&] {
    const HandleScope scope{thread};
    const ExceptionSetAside earlier{thread};
    return body(thread);
  };
  try {
    if constexpr (std::is_convertible_v<decltype(scoped()), Object*>) {
      return static_cast<Result>(new_local_ref(thread, scoped()));
    } else {
      return static_cast<Result>(scoped());
    }
  } catch (const JavaThrow&) {
    return Result();
  }
}

}  // namespace jarhost::vm
