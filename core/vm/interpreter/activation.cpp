// One entry into the interpreter: its frames, and the search for handlers among them.
#include <algorithm>
#include <cstdio>

#include "core/vm/base/options.hpp"
#include "core/vm/control/stopping.hpp"
#include "core/vm/interpreter/slow_paths.hpp"
#include "core/vm/loading/resolution.hpp"
#include "core/vm/runtime/exceptions.hpp"

namespace jarhost::vm {
namespace {

// If the handler's class cannot be resolved, that error takes the exception's place.
bool catches_pending(Thread& thread, Class& from, u16 catch_type) {
  if (catch_type == 0) return true;
  const Class* type = already_resolved<Class>(from, catch_type);
  if (type == nullptr) {
    const HandleScope scope{thread};
    const Handle exception = thread.hold(thread.take_exception());
    try {
      type = &resolve_class(thread, from, catch_type);
    } catch (const JavaThrow&) {
      return false;
    }
    thread.exception = encode(exception.get());
  }
  return decode(thread.exception)->type().is_subtype_of(*type);
}

bool move_to_handler(Thread& thread, Frame& frame) {
  if (frame.pc == nullptr) return false;
  const Code& code = *frame.method->code;
  const u32 offset = code.offset_of(frame.pc);
  for (const CatchEntry& entry : code.catches) {
    if (entry.start <= offset && offset < entry.end &&
        (thread.doom == nullptr || doomed_thread_may_catch(thread, *frame.method, entry)) &&
        catches_pending(thread, *frame.method->holder, entry.catch_type)) {
      frame.pc = code.at(entry.landing);
      return true;
    }
  }
  return false;
}

// Pops frames until one has a handler for the pending exception. False at the entry frame.
bool unwind(Thread& thread) {
  if (vm_options.trace_exceptions) {
    fmt::print(stderr, "thrown: {}\n{}", decode(thread.exception)->type().java_name(), describe_stack(thread));
  }
  for (; thread.top_frame->method != nullptr; thread.top_frame = thread.top_frame->caller) {
    if (move_to_handler(thread, *thread.top_frame)) return true;
  }
  return false;
}

}  // namespace

Frame* push_entry_frame(Thread& thread) {
  auto* entry = new (thread.top_frame->next()) Frame{thread.top_frame, nullptr, {}};
  entry->saved_compiled_exit = std::exchange(thread.compiled_exit, nullptr);
  return thread.top_frame = entry;
}

Frame* push_frame(Thread& thread, Code& code) {
  auto* frame = new (thread.top_frame->next()) Frame{thread.top_frame, code.method, {code.first}};
  std::fill_n(frame->registers(), code.register_count, 0);
  return thread.top_frame = frame;
}

Slot resume_interpreter(Thread& thread) noexcept {
  Slot result = 0;
  while (!thread.has_exception() || unwind(thread)) {
    const HandleScope scope{thread};
    try {
      result = run_frames(thread);
    } catch (const JavaThrow&) {
      continue;
    }
    if (!thread.has_exception()) break;
  }
  thread.compiled_exit = thread.top_frame->saved_compiled_exit;
  thread.top_frame = thread.top_frame->caller;
  return result;
}

}  // namespace jarhost::vm
