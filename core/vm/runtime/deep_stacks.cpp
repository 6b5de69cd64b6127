#include "core/vm/runtime/deep_stacks.hpp"

#include <utility>

#include "core/vm/base/memory.hpp"

namespace jarhost::vm {
namespace {

// Ordinary calls would touch this much again, and it covers the frames of the discarding itself.
constexpr std::size_t kKeptStack = std::size_t{64} << 10;

thread_local bool has_overflowed = false;

void discard_between(std::uintptr_t low, std::uintptr_t high) {
  low = align_up(low, kPageSize);
  if (high > low) discard_pages(reinterpret_cast<void*>(low), (high - low) & ~(kPageSize - 1));
}

}  // namespace

void note_stack_overflow() { has_overflowed = true; }

void give_back_deep_stacks(const Thread& thread) {
  if (!std::exchange(has_overflowed, false)) return;
  const auto address = [](const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
  discard_between(thread.native_stack_limit, address(__builtin_frame_address(0)) - kKeptStack);
  discard_between(address(thread.top_frame) + kKeptStack, address(thread.frame_limit));
}

}  // namespace jarhost::vm
