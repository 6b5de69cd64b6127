// System.arraycopy.
#pragma once

#include <algorithm>
#include <cstring>

#include "core/vm/heap/object.hpp"

namespace jarhost::vm {

struct Thread;

// A racing reader must never see half an element. memmove keeps elements whole only while it moves vectors, which
// it does for small pieces; for larger ones it may move bytes.
inline void move_elements(void* first, const void* source_first, std::size_t count, unsigned element_shift) {
  constexpr std::size_t kCopyPiece = 2048;
  auto* target = static_cast<u8*>(first);
  const auto* source = static_cast<const u8*>(source_first);
  const std::size_t size = count << element_shift;
  if (size <= kCopyPiece || element_shift == 0) [[likely]] {
    std::memmove(target, source, size);
    return;
  }
  for (std::size_t done = 0; done < size; done += kCopyPiece) {
    const std::size_t piece = std::min(kCopyPiece, size - done);
    const std::size_t at = target < source ? done : size - done - piece;
    std::memmove(target + at, source + at, piece);
  }
}

// False wherever copy_array would raise, having copied no more than that would. Reaches no safepoint.
bool try_copy_array(Object* source, i32 source_start, Object* target, i32 target_start, i32 count) noexcept;
// Reaches a safepoint only to raise.
void copy_array(Thread& thread, Object* source, i32 source_start, Object* target, i32 target_start, i32 count);

}  // namespace jarhost::vm
