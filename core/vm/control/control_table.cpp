// The table of include/vm_control.hpp.
#include "core/vm/base/options.hpp"
#include "core/vm/control/memory_limits.hpp"
#include "core/vm/control/owner.hpp"
#include "core/vm/control/revocation.hpp"
#include "core/vm/control/stopping.hpp"
#include "core/vm/heap/heap_usage.hpp"
#include "core/vm/jdk/java_threads.hpp"
#include "core/vm/jni/jni_entry.hpp"

namespace jarhost::vm {
namespace {

// Runs `body` in Java state. An exception that was pending before is pending afterwards, and no other.
template <class Body>
auto enter_control(JNIEnv* env, Body body) {
  Thread& thread = thread_of(env);
  const InJava in_java{thread};
  const HandleScope scope{thread};
  const Handle pending = thread.hold(thread.take_exception());
  decltype(body(thread)) result{};
  try {
    result = body(thread);
  } catch (const JavaThrow&) {
    result = {};
  }
  thread.exception = encode(pending.get());
  return result;
}

Owner* own(JNIEnv* env, jobject class_loader, const char* name, OwnerLimits limits) {
  return enter_control(env, [&](Thread& thread) {
    prepare_for_stops(thread);
    Owner* owner = &new_owner(name, limits);
    give_loader_to(owner, loader_of(object_of(class_loader)));
    return owner;
  });
}

Owner* owner_of_thread(JNIEnv* env, jobject java_thread) {
  return enter_control(env, [&](Thread& /*thread*/) {
    const std::lock_guard lock{thread_list_mutex()};
    const Thread* thread = thread_of(object_of(java_thread));
    return thread == nullptr ? nullptr : thread->owner;
  });
}

}  // namespace

const VmControl& vm_control() {
  static const VmControl table{
      .revokes = vm_options.revocation,
      .own = own,
      .release = [](Owner* owner) { --owner->holds; },
      .account =
          [](JNIEnv* env, Owner* owner) {
            return enter_control(env, [&](Thread& /*thread*/) { return account_of(*owner); });
          },
      .stop_reason = [](const Owner* owner) { return owner->stop_reason.load(); },
      .allocated_by_this_thread = [](JNIEnv* env) { return bytes_allocated_by(thread_of(env)); },
      .owner_of_thread = owner_of_thread,
      .stop =
          [](JNIEnv* env, Owner* owner) {
            enter_control(env, [&](Thread& thread) {
              stop_and_close(thread, *owner);
              return true;
            });
          },
      .revoke =
          [](JNIEnv* env, Owner* owner, u32 patience_millis) {
            return enter_control(env, [&](Thread& thread) {
              return revoke(thread, *owner, std::chrono::milliseconds{patience_millis});
            });
          },
      .is_collection_worthwhile =
          [](JNIEnv* env, u64 most_garbage) {
            return enter_control(env, [&](Thread& /*thread*/) { return is_collection_worthwhile(most_garbage); });
          },
  };
  return table;
}

}  // namespace jarhost::vm
