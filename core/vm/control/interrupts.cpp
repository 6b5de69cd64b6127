#include "core/vm/control/interrupts.hpp"

#include "core/vm/control/owner.hpp"
#include "core/vm/control/stopping.hpp"
#include "core/vm/jdk/java_threads.hpp"
#include "core/vm/runtime/calls.hpp"
#include "core/vm/runtime/frames.hpp"
#include "core/vm/runtime/monitors.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm {
namespace {

constexpr const char* kJavaThreadClass = "java/lang/Thread";

const Owner* interrupter(Thread& thread) {
  const Owner* owner = nullptr;
  if (!any_owner_exists()) return nullptr;
  for_each_activation(thread, [&](const Activation& activation) {
    const Class& holder = *activation.method->holder;
    owner = holder.home->owner;
    return holder.name == kJavaThreadClass || holder.name == "java/lang/ThreadGroup";
  });
  return owner;
}

bool is_foreign_to(const Owner& owner, Object* java_thread) {
  const std::lock_guard lock{thread_list_mutex()};
  const Thread* target = thread_of(java_thread);
  return target != nullptr && target->owner != &owner;
}

bool try_interrupt(Thread& thread, Handle java_thread) {
  const Owner* owner = interrupter(thread);
  if (owner == nullptr || !is_foreign_to(*owner, java_thread.get())) {
    set_interrupted(java_thread.get());
    return true;
  }
  // The thread must not move on to a neighbour's call between the look and the interrupt.
  const StoppedWorld stopped{thread};
  Thread* target = thread_of(java_thread.get());
  if (target != nullptr && !is_bound_to(*target, *owner)) return false;
  set_interrupted(java_thread.get());
  return true;
}

}  // namespace

void interrupt_thread(Thread& thread, Handle java_thread) {
  static KnownMethod check_access{kJavaThreadClass, "checkAccess", "()V"};
  static KnownField<Object*> blocker_lock{kJavaThreadClass, "blockerLock"};
  static KnownField<Object*> blocker{kJavaThreadClass, "blocker"};
  static KnownMethod break_off{"sun/nio/ch/Interruptible", "interrupt", "(Ljava/lang/Thread;)V"};
  if (java_thread.get() == thread.object()) {
    set_interrupted(java_thread.get());
    return;
  }
  const HandleScope scope{thread};
  call(thread, check_access, java_thread);
  const MonitorHold hold{thread, thread.hold(blocker_lock.get(java_thread.get()))};
  if (!try_interrupt(thread, java_thread)) return;
  // A channel or selector that the thread is blocked in.
  if (Object* channel = blocker.get(java_thread.get())) call(thread, break_off, thread.hold(channel), java_thread);
}

}  // namespace jarhost::vm
