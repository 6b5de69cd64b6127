#include "core/vm/runtime/thread.hpp"

#include <unistd.h>

#include <algorithm>

#include "core/vm/base/memory.hpp"
#include "core/vm/base/options.hpp"
#include "core/vm/base/text.hpp"
#include "core/vm/heap/heap.hpp"
#include "core/vm/jni/native_calls.hpp"
#include "core/vm/runtime/frames.hpp"
#include "core/vm/runtime/stack_limits.hpp"
#include "core/vm/runtime/thread_list.hpp"

namespace jarhost::vm {
namespace {

constexpr std::size_t kHandleBytes = std::size_t{64} << 20;
constexpr u32 kMostLockIds = (1U << (32 - mark::kOwnerShift)) - 1;

// Handles, then interpreted frames, in one mapping.
struct ThreadRecord : Thread {
  std::size_t mapped_size = 0;
};

// Without the attribute, each read in a shared library is a call.
[[gnu::tls_model("initial-exec")]] thread_local Thread* this_thread = nullptr;

// The id that was freed longest ago.
u32 take_lock_id() {
  ThreadList& list = thread_list();
  const std::lock_guard lock{list.mutex};
  if (list.lock_ids_used < kMostLockIds) return ++list.lock_ids_used;
  if (list.free_lock_ids.empty()) return 0;
  const u32 id = list.free_lock_ids.front();
  list.free_lock_ids.pop_front();
  return id;
}

std::uintptr_t native_stack_end() {
  pthread_attr_t attributes;
  void* lowest = nullptr;
  std::size_t size = 0;
  JARHOST_CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return reinterpret_cast<std::uintptr_t>(lowest);
}

}  // namespace

ThreadList& thread_list() {
  static auto* list = new ThreadList;
  return *list;
}

void Thread::handles_exhausted() { fatal("one thread holds too many JNI local references"); }

Thread* current_thread() { return this_thread; }

Thread* new_thread(std::size_t stack_size) {
  const std::size_t frame_bytes = align_up(stack_size * kFrameStackFactor, kPageSize);
  const std::size_t size = kHandleBytes + frame_bytes + kFrameStackReserve;
  auto* memory = static_cast<char*>(map_pages(size));
  if (memory == nullptr) return nullptr;
  const u32 id = take_lock_id();
  if (id == 0) {
    unmap_pages(memory, size);
    return nullptr;
  }
  auto* thread = new ThreadRecord;
  thread->mapped_size = size;
  thread->handle_base = thread->handle_top = reinterpret_cast<Ref*>(memory);
  thread->handle_limit = reinterpret_cast<Ref*>(memory + kHandleBytes);
  thread->top_frame = new (memory + kHandleBytes) Frame{};
  thread->frame_limit = memory + kHandleBytes + frame_bytes;
  thread->lock_word = id << mark::kOwnerShift | mark::kThin;
  thread->hash_seed = id * 0x9e37'79b9U | 1U;
  attach_jni(*thread);
  return thread;
}

void register_thread(Thread& thread) {
  ThreadList& list = thread_list();
  const std::lock_guard lock{list.mutex};
  if (list.world != ThreadList::World::Running) thread.requests |= kSafepointRequest;
  (list.world == ThreadList::World::Stopped ? list.arrivals : list.threads).push_back(&thread);
}

void adopt_thread(Thread& thread) {
  this_thread = &thread;
  thread.os_thread = pthread_self();
  thread.os_id = gettid();
  thread.native_stack_limit = native_stack_end() + kNativeStackReserve;
}

Thread* attach_thread() {
  Thread* thread = new_thread(vm_options.stack_size);
  if (thread == nullptr) return nullptr;
  adopt_thread(*thread);
  register_thread(*thread);
  return thread;
}

void detach_thread(Thread& caller, Thread& thread) {
  detach_jni(thread);
  retire_allocation_buffer(thread);
  {
    ThreadList& list = thread_list();
    const std::lock_guard lock{list.mutex};
    std::erase(list.threads, &thread);
    list.free_lock_ids.push_back(thread.lock_word >> mark::kOwnerShift);
  }
  if (&caller == &thread) this_thread = nullptr;
  auto* record = static_cast<ThreadRecord*>(&thread);
  unmap_pages(record->handle_base, record->mapped_size);
  delete record;
}

std::mutex& thread_list_mutex() { return thread_list().mutex; }

const std::vector<Thread*>& all_threads() { return thread_list().threads; }

Thread* thread_with_lock_word(u32 mark_word) {
  const auto found = std::ranges::find_if(all_threads(), [&](const Thread* thread) {
    return thread->lock_word >> mark::kOwnerShift == mark_word >> mark::kOwnerShift;
  });
  return found == all_threads().end() ? nullptr : *found;
}

void visit_thread_roots(Thread& thread, RootVisitor visit) {
  for (Ref* root : {&thread.exception, &thread.object_ref, &thread.blocked_on, &thread.async_exception}) visit(*root);
  for (Ref* cell = thread.handle_base; cell != thread.handle_top; ++cell) visit(*cell);
  visit_frame_roots(thread, visit);
}

}  // namespace jarhost::vm
