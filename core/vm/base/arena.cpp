#include "core/vm/base/arena.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "core/vm/base/text.hpp"
#include "core/vm/base/values.hpp"

namespace jarhost::vm {

struct Arena::Chunk {
  Chunk* next;
};

void* Arena::allocate(std::size_t size) {
  constexpr std::size_t kSmallestChunk = 2048;
  constexpr std::size_t kLargestChunk = 256 << 10;
  size = align_up(size, 8);
  const std::lock_guard lock{mutex_};
  if (size <= static_cast<std::size_t>(end_ - next_)) return std::exchange(next_, next_ + size);

  // Chunks grow with the arena, so that a one-class loader stays small. A large request gets a chunk to itself.
  const std::size_t usual = std::clamp(this->size() / 4, kSmallestChunk, kLargestChunk);
  const bool alone = size > usual / 4;
  const std::size_t room = alone ? size : usual;
  auto* chunk = static_cast<Chunk*>(std::calloc(1, sizeof(Chunk) + room));
  if (chunk == nullptr) fatal("out of native memory for class metadata");
  chunk->next = std::exchange(chunks_, chunk);
  size_.fetch_add(room, std::memory_order_relaxed);
  char* start = reinterpret_cast<char*>(chunk + 1);
  if (!alone) {
    next_ = start + size;
    end_ = start + room;
  }
  return start;
}

void Arena::release() {
  const std::lock_guard lock{mutex_};
  while (chunks_ != nullptr) std::free(std::exchange(chunks_, chunks_->next));
  next_ = end_ = nullptr;
  size_.store(0, std::memory_order_relaxed);
}

}  // namespace jarhost::vm
