#include "core/vm/interpreter/reserved_stack.hpp"

#include "core/vm/loading/class.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/stack_limits.hpp"

namespace jarhost::vm {
namespace {

constexpr std::size_t kReservedStack = kOverflowAllowance / 3;
constexpr int kMostFramesInReserve = 64;

// The JDK annotates only a lock's inner methods, which would leave unlock() free to fail before it gets to them.
bool has_reserved_access(const Method& method) {
  return method.has(kReservedStackAccess) ||
         (method.holder->has(kTrustedClass) && method.holder->name.starts_with("java/util/concurrent/locks/"));
}

bool is_reserve_used_up(const Thread& thread) {
  return thread.raising_overflow || reinterpret_cast<char*>(thread.top_frame) > thread.frame_limit + kReservedStack ||
         reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) < thread.native_stack_limit - kReservedStack;
}

}  // namespace

void require_reserved_stack(Thread& thread) {
  bool has_access = has_reserved_access(*thread.top_frame->method);
  int frames = 0;
  for_each_activation(thread, [&](const Activation& activation) {
    has_access |= has_reserved_access(*activation.method);
    return !has_access && ++frames < kMostFramesInReserve;
  });
  if (!has_access || is_reserve_used_up(thread)) raise_stack_overflow(thread);
}

}  // namespace jarhost::vm
