#include "core/vm/jdk/java_threads.hpp"

#include <algorithm>
#include <cstdio>

#include "core/vm/base/memory.hpp"
#include "core/vm/base/options.hpp"
#include "core/vm/control/owner.hpp"
#include "core/vm/control/ownership.hpp"
#include "core/vm/control/stopping.hpp"
#include "core/vm/jdk/strings.hpp"
#include "core/vm/loading/loader.hpp"
#include "core/vm/management/vm_events.hpp"
#include "core/vm/runtime/async_exceptions.hpp"
#include "core/vm/runtime/calls.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/futex.hpp"
#include "core/vm/runtime/monitors.hpp"
#include "core/vm/runtime/safepoint.hpp"
#include "core/vm/runtime/stack_limits.hpp"

namespace jarhost::vm {
namespace {

constexpr const char* kThreadClass = "java/lang/Thread";
KnownField<std::uintptr_t> java_thread_record{kThreadClass, "eetop"};
KnownField<ThreadStatus> java_thread_status{kThreadClass, "threadStatus"};
KnownField<bool> java_thread_daemon{kThreadClass, "daemon"};
KnownField<bool> java_thread_interrupted{kThreadClass, "interrupted"};
KnownField<Object*> java_thread_name{kThreadClass, "name"};

std::atomic<int> non_daemon_count = 0;

void tie_thread(Thread& thread, Object* java_thread, bool daemon) {
  thread.object_ref = encode(java_thread);
  thread.daemon = daemon;
  if (!daemon) ++non_daemon_count;
  count_thread_start(thread);
  set_thread_status(thread, ThreadStatus::Runnable);
  const std::lock_guard lock{thread_list_mutex()};
  java_thread_record.set(java_thread, reinterpret_cast<std::uintptr_t>(&thread));
}

void untie_thread(Thread& thread, ThreadStatus status) {
  set_thread_status(thread, status);
  count_thread_end(thread);
  const std::lock_guard lock{thread_list_mutex()};
  java_thread_record.set(thread.object(), 0);
}

void release_thread(Thread& caller, Thread& thread) {
  const bool daemon = thread.daemon;
  lift_doom(thread);
  settle_thread_account(thread);
  detach_thread(caller, thread);
  if (daemon) return;
  --non_daemon_count;
  futex_wake_all(non_daemon_count);
}

// Nothing may be left to raise when a thread ends.
template <class Step>
void ignoring_exceptions(Thread& thread, Step step) {
  try {
    const HandleScope scope{thread};
    step();
  } catch (const JavaThrow&) {
    thread.take_exception();
  }
}

void* run_java_thread(void* record) {
  static KnownMethod run{kThreadClass, "run", "()V"};
  constexpr std::size_t kLongestOsName = 15;
  Thread& thread = *static_cast<Thread*>(record);
  adopt_thread(thread);
  leave_native(thread);
  pthread_setname_np(pthread_self(), to_utf8(java_thread_name.get(thread.object())).substr(0, kLongestOsName).c_str());
  try {
    if (!java_thread_stillborn.get(thread.object())) call(thread, run, Handle{&thread.object_ref});
  } catch (const JavaThrow&) {  // It stays pending, for the thread's handler.
  }
  end_java_thread(thread);
  return nullptr;
}

bool start_os_thread(Thread& thread, std::size_t stack_size) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, align_up(stack_size + kNativeStackReserve, kPageSize));
  pthread_t id{};
  const bool started = pthread_create(&id, &attributes, run_java_thread, &thread) == 0;
  pthread_attr_destroy(&attributes);
  return started;
}

class StatusScope {
 public:
  StatusScope(Thread& thread, ThreadStatus status) : thread_(thread) {
    ++thread.waited_count;
    set_thread_status(thread, status);
  }
  StatusScope(const StatusScope&) = delete;
  StatusScope& operator=(const StatusScope&) = delete;
  ~StatusScope() { set_thread_status(thread_, ThreadStatus::Runnable); }

 private:
  Thread& thread_;
};

}  // namespace

Thread* thread_of(Object* java_thread) { return reinterpret_cast<Thread*>(java_thread_record.get(java_thread)); }

std::vector<Thread*> live_java_threads() {
  std::vector<Thread*> threads = all_threads();
  std::erase_if(threads,
                [](Thread* thread) { return thread->object() == nullptr || thread_of(thread->object()) != thread; });
  return threads;
}

void start_java_thread(Thread& thread, Handle java_thread) {
  static KnownField<i64> requested_stack{kThreadClass, "stackSize"};
  constexpr i64 kSmallestStack = 128 << 10;
  constexpr i64 kLargestStack = i64{1} << 40;
  if (thread_of(java_thread.get()) != nullptr) raise(thread, JavaError::IllegalThreadState);
  const i64 requested = requested_stack.get(java_thread.get());
  const std::size_t stack_size =
      requested > 0 ? std::clamp(requested, kSmallestStack, kLargestStack) : vm_options.stack_size;
  Owner* owner = admit_thread(thread, java_thread);
  if (Thread* started = new_thread(stack_size)) {
    started->owner = owner;
    tie_thread(*started, java_thread.get(), java_thread_daemon.get(java_thread.get()));
    register_thread(*started);
    if (start_os_thread(*started, stack_size)) return;
    untie_thread(*started, ThreadStatus{});
    release_thread(thread, *started);
  } else if (owner != nullptr) {
    --owner->threads;
  }
  raise(thread, JavaError::OutOfMemory,
        "unable to create native thread: possibly out of memory or process/resource limits reached");
}

void create_java_thread(Thread& thread, std::string_view name, Handle group, bool daemon) {
  static KnownMethod named{kThreadClass, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"};
  static KnownMethod unnamed{kThreadClass, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V"};
  static KnownMethod add_to_group{"java/lang/ThreadGroup", "add", "(Ljava/lang/Thread;)V"};
  static KnownField<i32> priority{kThreadClass, "priority"};
  static Ref* main_group = nullptr;
  constexpr i32 kNormalPriority = 5;

  const HandleScope scope{thread};
  const bool is_main = main_group == nullptr;
  if (is_main) main_group = boot_loader().keep(group.get());
  if (!group) group = Handle{main_group};
  // The constructor asks the current thread, which is this very object, for its priority and whether it is a daemon.
  const Handle self = thread.hold(new_object(thread, *named(thread).holder));
  priority.set(self.get(), kNormalPriority);
  java_thread_daemon.set(self.get(), daemon);
  tie_thread(thread, self.get(), daemon);
  const Handle text = thread.hold(name.empty() ? nullptr : new_string(thread, name));
  call(thread, name.empty() ? unnamed : named, self, group, text);
  if (!is_main) call(thread, add_to_group, group, self);  // System.initPhase1 adds the main thread.
}

void abandon_java_thread(Thread& thread) {
  if (thread.object() != nullptr) untie_thread(thread, ThreadStatus::Terminated);
  release_thread(thread, thread);
}

void end_java_thread(Thread& thread) {
  static KnownMethod dispatch{kThreadClass, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V"};
  static KnownMethod leave{kThreadClass, "exit", "()V"};
  const Handle self{&thread.object_ref};
  if (lift_doom(thread)) thread.take_exception();
  if (const Handle uncaught = thread.hold(thread.take_exception()); uncaught && self) {
    try {
      call(thread, dispatch, self, uncaught);
    } catch (const JavaThrow&) {
      fmt::print(stderr, "\nException: {} thrown from the UncaughtExceptionHandler in thread \"{}\"\n",
                 thread.take_exception()->type().java_name(), to_utf8(java_thread_name.get(self.get())));
    }
  }
  if (self) {
    ignoring_exceptions(thread, [&] { call(thread, leave, self); });
    while (thread_of(self.get()) != nullptr) {
      ignoring_exceptions(thread, [&] {
        const MonitorHold hold{thread, self};
        untie_thread(thread, ThreadStatus::Terminated);
        notify_monitor(thread, self.get(), true);
      });
    }
  }
  release_thread(thread, thread);
}

void wait_for_other_non_daemons(Thread& thread) {
  const InNative in_native{thread};
  for (int count = non_daemon_count; count > (thread.daemon ? 0 : 1); count = non_daemon_count)
    futex_wait(non_daemon_count, count);
}

void set_interrupted(Object* java_thread) {
  java_thread->at<std::atomic<bool>>(java_thread_interrupted.offset()) = true;
  const std::lock_guard lock{thread_list_mutex()};
  if (Thread* thread = thread_of(java_thread)) {
    thread->monitor_parker.unpark();
    thread->permit.unpark();
  }
}

bool is_interrupted(Thread& thread, bool clear) {
  if (thread.object() == nullptr) return false;
  auto& flag = thread.object()->at<std::atomic<bool>>(java_thread_interrupted.offset());
  return flag.load() && (!clear || flag.exchange(false));
}

void set_thread_status(Thread& thread, ThreadStatus status) {
  if (thread.object() != nullptr) java_thread_status.set(thread.object(), status);
}

void sleep_thread(Thread& thread, i64 millis) {
  if (millis < 0) raise(thread, JavaError::IllegalArgument, "timeout value is negative");
  const Deadline deadline = deadline_after(millis, 1'000'000);
  {
    const StatusScope status{thread, ThreadStatus::Sleeping};
    while (!is_interrupted(thread, false) && !has_async_request(thread)) {
      const InNative in_native{thread};
      if (millis == 0) sched_yield();
      if (std::chrono::steady_clock::now() >= deadline) break;
      thread.monitor_parker.park(deadline);
    }
  }
  if (thread.async_exception != Ref::Null) is_interrupted(thread, true);  // Sleeping uses up Thread.stop's interrupt.
  serve_requests(thread, Poll::Blocked);
  if (is_interrupted(thread, true)) raise(thread, JavaError::Interrupted, "sleep interrupted");
}

void park_thread(Thread& thread, bool absolute, i64 time) {
  if (thread.permit.try_take() || is_interrupted(thread, false) || time < 0 || (absolute && time == 0)) return;
  const auto wall_millis = [] {
    return std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch())
        .count();
  };
  const Deadline deadline = absolute    ? deadline_after(time - wall_millis(), 1'000'000)
                            : time == 0 ? kNever
                                        : deadline_after(time, 1);
  if (!has_async_request(thread)) {
    const StatusScope status{thread, time == 0 ? ThreadStatus::Parked : ThreadStatus::TimedParked};
    const InNative in_native{thread};
    thread.permit.park(deadline);
  }
  serve_requests(thread, Poll::Blocked);
}

void unpark_thread(Object* java_thread) {
  if (java_thread == nullptr) return;
  const std::lock_guard lock{thread_list_mutex()};
  if (Thread* thread = thread_of(java_thread)) thread->permit.unpark();
}

}  // namespace jarhost::vm
