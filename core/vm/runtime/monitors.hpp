// Object monitors and identity hashes, which share the mark word. A lock is thin until it is contended, waited on, or
// meets a hash; then the mark names a Monitor, until a collection finds that idle.
#pragma once

#include "core/vm/heap/object.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// The uncontended cases, which compiled code repeats inline.
inline bool try_enter_thin(Thread& thread, Object* object) {
  u32 unlocked = object->mark.load(std::memory_order_relaxed) & mark::kAgeMask;
  return object->mark.compare_exchange_strong(unlocked, unlocked | thread.lock_word);
}
inline bool try_exit_thin(Thread& thread, Object* object) {
  const u32 age = object->mark.load(std::memory_order_relaxed) & mark::kAgeMask;
  u32 locked_once = age | thread.lock_word;
  return object->mark.compare_exchange_strong(locked_once, age);
}

// Every case that needs no waiting. Neither reaches a safepoint.
bool try_enter_monitor(Thread& thread, Object* object);
bool try_exit_monitor(Thread& thread, Object* object);  // False only if the thread does not hold it.

void enter_monitor(Thread& thread, Object* object);
// These raise IllegalMonitorStateException.
void exit_monitor(Thread& thread, Object* object);
void wait_on_monitor(Thread& thread, Object* object, i64 millis);
void notify_monitor(Thread& thread, Object* object, bool all);

class MonitorHold {
 public:
  MonitorHold(Thread& thread, Handle object) : thread_(thread), object_(object) { enter_monitor(thread, object.get()); }
  MonitorHold(const MonitorHold&) = delete;
  MonitorHold& operator=(const MonitorHold&) = delete;
  ~MonitorHold() { try_exit_monitor(thread_, object_.get()); }

 private:
  Thread& thread_;
  Handle object_;
};

bool holds_monitor(const Thread& thread, Object* object);
// While the world is stopped. Null if it is free.
Thread* monitor_owner(Object* object);

// Reaches no safepoint.
i32 identity_hash(Thread& thread, Object* object);

// For the collector. Deflate first, before any object moves; the monitors that remain are in use, and so are roots.
void deflate_idle_monitors();
void visit_monitor_roots(RootVisitor visit);

}  // namespace jarhost::vm
