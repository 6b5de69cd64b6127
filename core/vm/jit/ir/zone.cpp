#include "core/vm/jit/ir/zone.hpp"

#include <algorithm>

namespace jarhost::vm::jit {

struct Zone::Chunk {
  Chunk* previous;
};

Zone::~Zone() {
  while (chunks_ != nullptr) ::operator delete(std::exchange(chunks_, chunks_->previous));
}

void Zone::grow(std::size_t size) {
  constexpr std::size_t kChunkSize = std::size_t{60} << 10;
  const std::size_t capacity = std::max(size, kChunkSize);
  chunks_ = new (::operator new(sizeof(Chunk) + capacity)) Chunk{chunks_};
  next_ = reinterpret_cast<char*>(chunks_ + 1);
  end_ = next_ + capacity;
}

}  // namespace jarhost::vm::jit
