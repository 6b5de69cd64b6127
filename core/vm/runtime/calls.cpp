#include "core/vm/runtime/calls.hpp"

#include <algorithm>

#include "core/vm/interpreter/interpreter.hpp"
#include "core/vm/loading/lookup.hpp"
#include "core/vm/runtime/deep_stacks.hpp"
#include "core/vm/runtime/exceptions.hpp"

namespace jarhost::vm {

Slot invoke_leaving_exception(Thread& thread, Method& method, const Slot* arguments) noexcept {
  if (thread.has_exception()) [[unlikely]] {  // Native code may call with one pending, and expects to find it again.
    const HandleScope scope{thread};
    const Handle earlier = thread.hold(thread.take_exception());
    const Slot result = invoke_leaving_exception(thread, method, arguments);
    if (!thread.has_exception()) thread.exception = encode(earlier.get());
    return result;
  }
  Frame* entry = push_entry_frame(thread);
  auto* frame = new (entry->next()) Frame{entry, &method, {nullptr}};
  std::copy_n(arguments, method.argument_count, frame->registers());
  thread.top_frame = frame;
  const Slot result = resume_interpreter(thread);
  if (thread.top_frame->caller == nullptr) give_back_deep_stacks(thread);
  return result;
}

Slot invoke(Thread& thread, Method& method, const Slot* arguments) {
  const Slot result = invoke_leaving_exception(thread, method, arguments);
  raise_if_pending(thread);
  return result;
}

Slot invoke_virtual(Thread& thread, Method& resolved, const Slot* arguments) {
  Class& receiver = non_null(thread, from_slot<Object*>(arguments[0]))->type();
  return invoke(thread, select_method(thread, receiver, resolved), arguments);
}

}  // namespace jarhost::vm
