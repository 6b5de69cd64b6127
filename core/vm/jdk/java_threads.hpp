// Ties a VM Thread to its java.lang.Thread.
#pragma once

#include <string_view>

#include "core/vm/jdk/known.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// Null before it starts and after it ends. Use the result only while holding thread_list_mutex() or stopping the world.
Thread* thread_of(Object* java_thread);

// Those whose java.lang.Thread is alive; with the same care.
std::vector<Thread*> live_java_threads();

// Thread.start0.
void start_java_thread(Thread& thread, Handle java_thread);
// For JNI: gives the calling thread, already attached, a java.lang.Thread. `group` may be null, and `name` empty.
void create_java_thread(Thread& thread, std::string_view name, Handle group, bool daemon);
// Detaches the calling thread, for which that has failed.
void abandon_java_thread(Thread& thread);
// Runs Thread.exit, wakes joiners, and detaches the calling thread. A pending exception goes to its handler first.
void end_java_thread(Thread& thread);
void wait_for_other_non_daemons(Thread& thread);

// Sets the thread's `interrupted` field, and wakes it if it sleeps, waits or is parked.
void set_interrupted(Object* java_thread);
bool is_interrupted(Thread& thread, bool clear);

// Set by a Thread.stop that comes before the start: the thread then ends at once.
inline KnownField<bool> java_thread_stillborn{"java/lang/Thread", "stillborn"};

// The values of Thread.threadStatus.
enum class ThreadStatus : i32 {
  Terminated = 0x2,
  Runnable = 0x5,
  Sleeping = 0xe1,
  Waiting = 0x191,
  TimedWaiting = 0x1a1,
  Parked = 0x291,
  TimedParked = 0x2a1,
  Blocked = 0x401,
};
void set_thread_status(Thread& thread, ThreadStatus status);

// Thread.sleep, Unsafe.park and Unsafe.unpark.
void sleep_thread(Thread& thread, i64 millis);
void park_thread(Thread& thread, bool absolute, i64 time);
void unpark_thread(Object* java_thread);

}  // namespace jarhost::vm
