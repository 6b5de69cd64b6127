#include "core/vm/heap/live_map.hpp"

#include <sys/mman.h>

#include "core/vm/base/memory.hpp"

namespace jarhost::vm {

bool LiveMap::reserve() {
  const std::size_t blocks = align_up(spaces.limit() / kBlockSize, kPageSize);
  bits_ = static_cast<u64*>(map_pages(blocks * sizeof(u64)));
  destinations_ = static_cast<u32*>(map_pages(blocks * sizeof(u32)));
  reaches_ = static_cast<u32*>(map_pages(align_up((spaces.limit() / kRegionSize + 1) * sizeof(u32), kPageSize)));
  if (bits_ == nullptr || destinations_ == nullptr || reaches_ == nullptr) return false;
  // Each collection of a large heap faults these tables in again.
  const std::size_t first = (spaces.old.start + 256 * kMiB) / kBlockSize;
  if (const std::size_t end = spaces.old.limit / kBlockSize; end > first) {
    madvise(bits_ + first, (end - first) * sizeof(u64), MADV_HUGEPAGE);
    madvise(destinations_ + first, (end - first) * sizeof(u32), MADV_HUGEPAGE);
  }
  return true;
}

bool LiveMap::stays_below(std::uintptr_t start, std::uintptr_t end, Ref limit) const {
  const std::size_t last = end / kRegionSize;
  return last < region_of(limit) && std::all_of(reaches_ + start / kRegionSize, reaches_ + last + 1,
                                                [&](u32 reached) { return reached < region_of(limit); });
}

std::uintptr_t LiveMap::sparse_garbage_end(const Space& space, std::size_t most) const {
  constexpr std::size_t kPartsPerGarbage = 32;
  most = std::min(most, space.used() / kPartsPerGarbage);
  std::uintptr_t end = space.start;
  std::size_t garbage = 0;
  for (std::uintptr_t next = space.start + kBlockSize; next <= space.top && garbage <= most; next += kBlockSize) {
    const u64 block = bits_[next / kBlockSize - 1];
    garbage += std::size_t{count_ones(~block)} << kRefShift;
    // A stretch ends with a live word: a gap at its end would spare nothing.
    if (block >> 63 != 0 && garbage <= std::min(most, (next - space.start) / kPartsPerGarbage)) end = next;
  }
  return end;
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
  clear_table(reaches_ + space.start / kRegionSize, align_up(space.used(), kRegionSize) / kRegionSize * sizeof(u32));
}

}  // namespace jarhost::vm
