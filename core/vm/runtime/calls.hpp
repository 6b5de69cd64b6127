// Calling Java from C++. Arguments are taken before any safepoint, so raw pointers may be passed; but evaluate none
// that allocates in the same expression.
#pragma once

#include <array>
#include <span>

#include "core/vm/jdk/known.hpp"
#include "core/vm/runtime/handles.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// Runs that very method, with the receiver first, and leaves any exception pending.
Slot invoke_leaving_exception(Thread& thread, Method& method, const Slot* arguments) noexcept;
// The same, but raises the exception.
Slot invoke(Thread& thread, Method& method, const Slot* arguments);
// Selects the method by the receiver, which may be null.
Slot invoke_virtual(Thread& thread, Method& resolved, const Slot* arguments);

template <class Result = void, class... Args>
Result call(Thread& thread, Method& method, Args... arguments) {
  const std::array<Slot, sizeof...(Args) + 1> slots{to_slot(arguments)...};
  [[maybe_unused]] const Slot result = method.is_static() || method.is_constructor()
                                           ? invoke(thread, method, slots.data())
                                           : invoke_virtual(thread, method, slots.data());
  if constexpr (!std::is_void_v<Result>) return from_slot<Result>(result);
}

// Finding the method may collect, so references must be handles here.
template <class Result = void, class... Args>
Result call(Thread& thread, KnownMethod& known, Args... arguments) {
  static_assert((!std::is_pointer_v<Args> && ...));
  Method& method = known(thread);
  return call<Result>(thread, method, arguments...);
}

Object* new_object(Thread& thread, Class& type);

template <class... Args>
Object* construct(Thread& thread, KnownMethod& constructor, Args... arguments) {
  const HandleScope scope{thread};
  const Handle object = thread.hold(new_object(thread, *constructor(thread).holder));
  call(thread, constructor, object, arguments...);
  return object.get();
}

}  // namespace jarhost::vm
