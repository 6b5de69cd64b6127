#include "core/vm/heap/live_map.hpp"

#include "core/vm/base/memory.hpp"

namespace jarhost::vm {

bool LiveMap::reserve() {
  const std::size_t blocks = align_up(spaces.limit() / kBlockSize, kPageSize);
  bits_ = static_cast<u64*>(map_pages(blocks * sizeof(u64)));
  destinations_ = static_cast<u32*>(map_pages(blocks * sizeof(u32)));
  return bits_ != nullptr && destinations_ != nullptr;
}

Ref LiveMap::dense_prefix_end(const Space& space) const {
  std::size_t block = space.start / kBlockSize;
  while (bits_[block] == ~u64{0}) ++block;
  return encode(object_at(block * kBlockSize));
}

std::uintptr_t LiveMap::plan(const Space& space, std::uintptr_t destination) {
  auto word = static_cast<u32>(destination >> kRefShift);
  const std::uintptr_t top = space.top;
  for (std::size_t block = space.start / kBlockSize; block * kBlockSize < top; ++block) {
    if (bits_[block] == 0) continue;
    destinations_[block] = word;
    word += count_ones(bits_[block]);
  }
  return std::uintptr_t{word} << kRefShift;
}

void LiveMap::clear(const Space& space) {
  const std::size_t first = space.start / kBlockSize;
  const std::size_t count = align_up(space.used(), kBlockSize) / kBlockSize;
  clear_table(bits_ + first, count * sizeof(u64));
  clear_table(destinations_ + first, count * sizeof(u32));
}

}  // namespace jarhost::vm
