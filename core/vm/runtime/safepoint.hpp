// Stopping threads. A thread stops at a poll, or counts as stopped while it is in Native state.
// No lock may be held across a safepoint unless it is taken, and waited for, in Native state.
#pragma once

#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// Blocks while another thread has the world stopped.
void wait_at_safepoint(Thread& thread);
// Wakes the thread that is stopping the world.
void report_stopped();

// For long loops in C++. Raises nothing.
inline void poll_safepoint(Thread& thread) {
  if ((thread.requests.load(std::memory_order_acquire) & kSafepointRequest) != 0) [[unlikely]]
    wait_at_safepoint(thread);
}

// The stopping thread looks again by itself shortly, so leaving needs no fence.
inline void enter_native(Thread& thread) {
  thread.state.store(ThreadState::Native, std::memory_order_release);
  if ((thread.requests.load(std::memory_order_relaxed) & kSafepointRequest) != 0) [[unlikely]]
    report_stopped();
}
inline void leave_native(Thread& thread) {
  thread.state.exchange(ThreadState::Java);
  poll_safepoint(thread);
}

// Around anything that may block. Objects may have moved by its end.
class InNative {
 public:
  explicit InNative(Thread& thread) : thread_(thread) { enter_native(thread); }
  InNative(const InNative&) = delete;
  InNative& operator=(const InNative&) = delete;
  ~InNative() { leave_native(thread_); }

 private:
  Thread& thread_;
};

// Around native code's way back into the VM.
class InJava {
 public:
  explicit InJava(Thread& thread) : thread_(thread) { leave_native(thread); }
  InJava(const InJava&) = delete;
  InJava& operator=(const InJava&) = delete;
  ~InJava() { enter_native(thread_); }

 private:
  Thread& thread_;
};

// While it lives, no other thread is in Java state, and all_threads() does not change. Making one is a safepoint, since
// another thread may stop the world first. It nests. Java code must not run inside it.
class StoppedWorld {
 public:
  explicit StoppedWorld(Thread& thread);
  StoppedWorld(const StoppedWorld&) = delete;
  StoppedWorld& operator=(const StoppedWorld&) = delete;
  ~StoppedWorld();

 private:
  bool outermost_;
};

// Whether another thread is waiting to make a StoppedWorld.
bool world_is_wanted();

}  // namespace jarhost::vm
