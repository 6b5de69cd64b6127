// A thread that runs Java code or touches the heap.
#pragma once

#include <pthread.h>

#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

#include "core/vm/base/function_ref.hpp"
#include "core/vm/base/values.hpp"
#include "core/vm/runtime/handles.hpp"
#include "core/vm/runtime/parker.hpp"

namespace jarhost::vm {

struct Doom;
struct Frame;
struct Owner;

enum class ThreadState : u32 {
  Java,    // May touch the heap, and polls. The VM's own C++ runs in this state too.
  Native,  // In JNI code or blocked: it counts as stopped, and must not touch the heap or its own frames and handles.
};

// Bits of Thread::requests.
inline constexpr u32 kSafepointRequest = 1;
inline constexpr u32 kAsyncRequest = 2;        // An exception is to be raised in Java code: see async_exceptions.hpp.
inline constexpr u32 kSuspendRequest = 4;      // Thread.suspend.
inline constexpr u32 kMappedFaultRequest = 8;  // See mapped_faults.hpp.

struct Thread {
  const void* jni_functions = nullptr;  // First, so that a Thread* is its JNIEnv*.
  std::atomic<u32> requests = 0;
  std::atomic<ThreadState> state = ThreadState::Native;

  std::uintptr_t tlab_top = 0;
  std::uintptr_t tlab_end = 0;
  std::uintptr_t tlab_limit = 0;  // The buffer goes on to here, but is not zero yet.

  Ref exception = Ref::Null;  // Pending.
  u32 lock_word = 0;          // The mark of an object that it has locked once, less the age.

  // Interpreted frames have a stack of their own, which grows upwards.
  Frame* top_frame = nullptr;
  char* frame_limit = nullptr;
  // Set while compiled code is calling out, and null while it runs: where the JIT starts to walk its frames.
  void* compiled_exit = nullptr;
  std::uintptr_t native_stack_limit = 0;  // Below this, StackOverflowError; there is room left to raise it.

  Ref* handle_top = nullptr;
  Ref* handle_limit = nullptr;
  Ref* handle_base = nullptr;

  Ref object_ref = Ref::Null;  // The java.lang.Thread; null for the VM's own threads.
  Ref blocked_on = Ref::Null;  // The object whose monitor it is entering or waiting on.
  Ref async_exception = Ref::Null;
  bool daemon = true;
  bool interpret_only = false;  // It may not enter compiled code.
  bool raising_overflow = false;
  u32 hash_seed = 0;
  pthread_t os_thread = {};
  int os_id = 0;
  Owner* owner = nullptr;
  u64 allocated_bytes = 0;  // With all that is zeroed of its present buffer.
  u64 blocked_count = 0;
  u64 waited_count = 0;

  Parker monitor_parker;  // For monitors and sleep.
  Parker permit;          // For LockSupport.

  void* jni_state = nullptr;  // core/vm/jni's.
  Doom* doom = nullptr;       // Set while it must leave a stopped owner's code; see control/stopping.hpp.

  // Takes the next slot of the innermost HandleScope, or JNI local frame. Null takes none.
  Handle hold(const Object* object) {
    if (object == nullptr) return {};
    if (handle_top == handle_limit) [[unlikely]]
      handles_exhausted();
    *handle_top = encode(object);
    return Handle{handle_top++};
  }
  [[nodiscard]] Object* object() const { return decode(object_ref); }
  [[nodiscard]] bool has_exception() const { return exception != Ref::Null; }
  Object* take_exception() { return decode(std::exchange(exception, Ref::Null)); }

  [[noreturn]] static void handles_exhausted();
};

class HandleScope {
 public:
  explicit HandleScope(Thread& thread) : thread_(thread), top_(thread.handle_top) {}
  HandleScope(const HandleScope&) = delete;
  HandleScope& operator=(const HandleScope&) = delete;
  ~HandleScope() { thread_.handle_top = top_; }

 private:
  Thread& thread_;
  Ref* top_;
};

// Null on a thread that is not attached.
Thread* current_thread();

// A record with its stacks, in no list yet. Null when there is no memory for it.
Thread* new_thread(std::size_t stack_size);
// Enters it in the list, in Native state. Reaches no safepoint, and does not wait for one to end.
void register_thread(Thread& thread);
// Makes a registered record the calling thread's.
void adopt_thread(Thread& thread);
// All three, for the calling thread, which is left in Native state.
Thread* attach_thread();
// Call it in Java state, on the thread itself or on one that was never adopted. The record is freed.
void detach_thread(Thread& caller, Thread& thread);

// Never held across a safepoint.
std::mutex& thread_list_mutex();
// Hold that mutex, or stop the world.
const std::vector<Thread*>& all_threads();
// Who holds a thin lock; with the same care.
Thread* thread_with_lock_word(u32 mark_word);

// Handles, frames and the rest, of a stopped thread or the calling one.
using RootVisitor = FunctionRef<void(Ref&)>;
void visit_thread_roots(Thread& thread, RootVisitor visit);

}  // namespace jarhost::vm
