// What inline code falls back on. An exception here sends the frame to the interpreter.
#include "core/vm/heap/heap.hpp"
#include "core/vm/jit/runtime/compiled_frames.hpp"
#include "core/vm/jit/runtime/stubs.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/monitors.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm::jit {
namespace {

template <class Body>
auto or_deoptimize(Thread& thread, Body body) {
  const HandleScope scope{thread};
  try {
    return body();
  } catch (const JavaThrow&) {
    CompiledFrame{thread.compiled_exit}.mark_for_deoptimization();
    return decltype(body())();
  }
}

}  // namespace

void poll_slowly(Thread& thread) noexcept {
  poll_safepoint(thread);
  if ((thread.requests.load(std::memory_order_acquire) & ~kSafepointRequest) != 0) {
    CompiledFrame{thread.compiled_exit}.mark_for_deoptimization();
  }
}

Ref new_object_slowly(Thread& thread, ClassId type) noexcept {
  return or_deoptimize(thread,
                       [&] { return encode(allocate(thread, *class_at(type), class_at(type)->instance_size)); });
}

Ref new_array_slowly(Thread& thread, ClassId type, i32 length) noexcept {
  return or_deoptimize(thread, [&] { return encode(new_array(thread, *class_at(type), length)); });
}

void enter_monitor_slowly(Thread& thread, Ref object) noexcept {
  if (try_enter_monitor(thread, decode(object))) return;
  or_deoptimize(thread, [&] { enter_monitor(thread, decode(object)); });
}

void exit_monitor_slowly(Thread& thread, Ref object) noexcept {
  if (try_exit_monitor(thread, decode(object))) return;
  or_deoptimize(thread, [&] { exit_monitor(thread, decode(object)); });
}

}  // namespace jarhost::vm::jit
