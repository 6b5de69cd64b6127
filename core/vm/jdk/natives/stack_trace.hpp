// A frame as stack traces remember it.
#pragma once

#include "core/vm/loading/class.hpp"
#include "core/vm/runtime/handles.hpp"

namespace jarhost::vm::natives {

// Whoever holds one must keep the class alive.
struct TraceEntry {
  ClassId holder;
  u16 method_index;
  u16 bci;  // Meaningless for a native method.

  TraceEntry(MethodId method, i32 at)
      : holder(id_of(&holder_of(method))), method_index(static_cast<u64>(method) >> 32), bci(std::max(at, 0)) {}

  [[nodiscard]] Class& type() const { return *class_at(holder); }
  // Null once the class is revoked.
  [[nodiscard]] Method* method() const {
    return method_at(MethodId{u64{method_index} << 32 | static_cast<u32>(holder)});
  }
};

void fill_stack_trace_element(Thread& thread, Handle element, TraceEntry entry);

}  // namespace jarhost::vm::natives
