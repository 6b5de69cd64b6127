// java.lang.Thread.
#include <sched.h>
#include <array>
#include <mutex>
#include <optional>
#include <vector>

#include "core/vm/control/interrupts.hpp"
#include "core/vm/jdk/backtrace.hpp"
#include "core/vm/jdk/java_threads.hpp"
#include "core/vm/jdk/natives/support.hpp"
#include "core/vm/runtime/async_exceptions.hpp"
#include "core/vm/runtime/monitors.hpp"

namespace jarhost::vm::natives {
namespace {

Object* current_java_thread(Thread& thread) { return thread.object(); }

bool holds_lock(Thread& thread, Object* object) { return holds_monitor(thread, non_null(thread, object)); }

}  // namespace

Builtins thread_builtins() {
  static constexpr std::array kTable{
      bind<current_java_thread>("currentThread", "()Ljava/lang/Thread;"),
      bind<interrupt_thread>("interrupt", "()V"),
      bind<holds_lock>("holdsLock", "(Ljava/lang/Object;)Z"),
  };
  return kTable;
}

JARHOST_EXPORT jobject JVM_CurrentThread(JNIEnv* env, jclass) { return enter_vm<jobject>(env, current_java_thread); }

JARHOST_EXPORT jboolean JVM_HoldsLock(JNIEnv* env, jclass, jobject object) {
  return enter_vm<jboolean>(env, [&](Thread& thread) { return holds_lock(thread, object_of(object)); });
}

JARHOST_EXPORT void JVM_StartThread(JNIEnv* env, jobject java_thread) {
  enter_vm(env, [&](Thread& thread) { start_java_thread(thread, handle_of(java_thread)); });
}

JARHOST_EXPORT void JVM_StopThread(JNIEnv* env, jobject java_thread, jobject exception) {
  enter_vm(env, [&](Thread& thread) {
    non_null(thread, object_of(exception));
    if (object_of(java_thread) == thread.object()) raise(thread, object_of(exception));
    const StoppedWorld stopped{thread};
    if (Thread* target = thread_of(object_of(java_thread))) {
      post_async_exception(*target, object_of(exception));
      set_interrupted(object_of(java_thread));  // As on HotSpot: code that swallows the exception must not block anew.
    } else {
      java_thread_stillborn.set(object_of(java_thread), true);
    }
  });
}

JARHOST_EXPORT void JVM_SuspendThread(JNIEnv* env, jobject java_thread) {
  enter_vm(env, [&](Thread& thread) {
    if (const StoppedWorld stopped{thread}; Thread* target = thread_of(object_of(java_thread)))
      target->requests |= kSuspendRequest;
    serve_requests(thread);
  });
}

JARHOST_EXPORT void JVM_ResumeThread(JNIEnv* env, jobject java_thread) {
  enter_vm(env, [&](Thread&) {
    const std::lock_guard lock{thread_list_mutex()};
    if (Thread* target = thread_of(object_of(java_thread))) {
      target->requests &= ~kSuspendRequest;
      target->monitor_parker.unpark();
    }
  });
}

// A priority is only a hint, which Linux lets no ordinary process act on. Java keeps the value.
JARHOST_EXPORT void JVM_SetThreadPriority(JNIEnv*, jobject, jint) {}

JARHOST_EXPORT void JVM_Yield(JNIEnv*, jclass) { sched_yield(); }

JARHOST_EXPORT void JVM_Sleep(JNIEnv* env, jclass, jlong millis) {
  enter_vm(env, [&](Thread& thread) { sleep_thread(thread, millis); });
}

JARHOST_EXPORT void JVM_Interrupt(JNIEnv* env, jobject java_thread) {
  enter_vm(env, [&](Thread&) { set_interrupted(object_of(java_thread)); });
}

JARHOST_EXPORT void JVM_SetNativeThreadName(JNIEnv* env, jobject java_thread, jstring name) {
  enter_vm(env, [&](Thread& thread) {
    constexpr std::size_t kKernelNameLimit = 15;
    if (object_of(java_thread) != thread.object()) return;
    pthread_setname_np(pthread_self(), to_utf8(object_of(name)).substr(0, kKernelNameLimit).c_str());
  });
}

JARHOST_EXPORT jobjectArray JVM_GetAllThreads(JNIEnv* env, jclass) {
  return enter_vm<jobjectArray>(env, [](Thread& thread) {
    static KnownClass thread_class{"java/lang/Thread"};
    std::vector<Handle> alive;
    {
      const std::lock_guard lock{thread_list_mutex()};
      for (const Thread* other : live_java_threads()) alive.push_back(thread.hold(other->object()));
    }
    return map_to_array(thread, thread_class(thread), alive, [](Handle one) { return one.get(); });
  });
}

JARHOST_EXPORT jobjectArray JVM_DumpThreads(JNIEnv* env, jclass, jobjectArray java_threads) {
  return enter_vm<jobjectArray>(env, [&](Thread& thread) {
    std::vector<std::optional<StackSnapshot>> stacks;
    {
      const StoppedWorld stopped{thread};
      for (const Ref one : non_null(thread, handle_of(java_threads).array())->elements<Ref>()) {
        Thread* target = one == Ref::Null ? nullptr : thread_of(decode(one));
        stacks.push_back(target == nullptr ? std::nullopt : std::optional{snapshot_stack(thread, *target, INT32_MAX)});
      }
    }
    return map_to_array(thread, load_class(thread, boot_loader(), "[Ljava/lang/StackTraceElement;"), stacks,
                        [&](const auto& stack) { return stack ? stack_trace_elements(thread, *stack) : nullptr; });
  });
}

}  // namespace jarhost::vm::natives
