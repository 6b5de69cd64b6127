// Hand-written stand-ins for the JDK's hottest loops. The compiler finds them through routines().
#pragma once

#include <span>
#include <string_view>

#include "core/vm/base/values.hpp"

namespace jarhost::vm::jit {

enum class Effects : u8 {
  None,   // Its result depends on its arguments' values alone, so a call may be moved or shared.
  Reads,  // Memory, in the heap or outside it.
  Writes,
};

// A C function that stands in for a method of the JDK, as a CallLeaf with the same arguments.
struct Routine {
  std::string_view holder;
  std::string_view name;
  std::string_view descriptor;
  const void* function;
  Effects effects;
  // Bit n: argument n (the receiver is 0) is checked for null first.
  u8 non_null_arguments;
  // It returns a Long, which is kDeclined if it has done nothing and the method itself must run; else the result.
  bool may_decline;
};
inline constexpr i64 kDeclined = INT64_MIN;
// Those that this processor can run.
std::span<const Routine> routines();

// For a boot class that is being linked: lets the interpreter use them too. Other builtins are bound later, and win.
void bind_routines(Class& type);

// What an ArrayCopy node calls: a C function of source, from, target, to and count.
const void* element_copier(Kind element);

}  // namespace jarhost::vm::jit
