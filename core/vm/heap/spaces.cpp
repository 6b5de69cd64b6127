#include "core/vm/heap/spaces.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "core/vm/base/memory.hpp"
#include "core/vm/base/options.hpp"

namespace jarhost::vm {
namespace {

// As a class id this lies outside all mapped memory, so the use of a stale pointer fails at once.
constexpr int kPoisonByte = 0x0b;
constexpr std::size_t kHugePageSize = 2 * kMiB;

// Huge pages save faults and TLB misses, but round the resident size up, so a small heap does without them.
void prefer_huge_pages(const Space& space, std::size_t beyond) {
  if (space.limit - space.start <= beyond) return;
  madvise(object_at(space.start + beyond), space.limit - space.start - beyond, MADV_HUGEPAGE);
}

}  // namespace

void Space::reserve(std::uintptr_t first, std::size_t size) {
  top = start = end = untouched = first;
  limit = first + size;
}

std::uintptr_t Space::take(std::size_t least, std::size_t& size) {
  const std::size_t wanted = size;
  std::uintptr_t first = top.load(std::memory_order_relaxed);
  do {
    if (first + least > end) return 0;
    size = std::min(wanted, end - first);
  } while (!top.compare_exchange_weak(first, first + size, std::memory_order_relaxed));
  return first;
}

void Space::zero(std::uintptr_t first, std::size_t size) const {
  if (first < untouched) std::memset(reinterpret_cast<void*>(first), 0, std::min(size, untouched - first));
}

void Space::prefault(std::size_t size) {
  const std::uintptr_t first_free = top.load(std::memory_order_relaxed);
  std::uintptr_t done = prefaulted.load(std::memory_order_relaxed);
  const std::uintptr_t first = std::max({done, untouched, first_free}) & ~(kHugePageSize - 1);
  // One page at a time, since the world cannot stop meanwhile.
  const std::uintptr_t next = first + kHugePageSize;
  if (next <= std::min(first_free + size, limit) && prefaulted.compare_exchange_strong(done, next)) {
    madvise(object_at(first), kHugePageSize, MADV_POPULATE_WRITE);
  }
}

void Space::cut_to(std::uintptr_t new_top) {
  const std::uintptr_t old_top = top.exchange(new_top, std::memory_order_relaxed);
  untouched = std::max({untouched, old_top, new_top});
  if (vm_options.gc_stress != 0 && old_top > new_top) {
    std::memset(reinterpret_cast<void*>(new_top), kPoisonByte, old_top - new_top);
  }
}

void Space::release_from(std::uintptr_t first) {
  untouched = std::max(untouched, prefaulted.exchange(0));
  first = align_up(std::max(first, top.load(std::memory_order_relaxed)), kPageSize);
  if (first >= untouched) return;
  discard_pages(object_at(first), align_up(untouched, kPageSize) - first);
  untouched = first;
}

bool reserve_spaces(std::size_t old_size, std::size_t eden_size, std::size_t survivor_size) {
  spaces.old.reserve(kHeapBase, old_size);
  spaces.survivors[0].reserve(spaces.old.limit, survivor_size);
  spaces.eden.reserve(spaces.survivors[0].limit, eden_size);
  spaces.survivors[1].reserve(spaces.eden.limit, survivor_size);
  spaces.first_young = encode(object_at(spaces.old.limit));
  spaces.covering_objects = static_cast<Ref*>(map_pages((old_size >> kCardShift) * sizeof(Ref)));
  if (spaces.covering_objects == nullptr || map_pages(spaces.limit() - kHeapBase, kHeapBase) == nullptr ||
      map_pages(align_up(spaces.limit() >> kCardShift, kPageSize), kCardTableBase) == nullptr) {
    return false;
  }
  prefer_huge_pages(spaces.old, 8 * kMiB);
  prefer_huge_pages(spaces.eden, 4 * kMiB);
  for (const Space& survivor : spaces.survivors) prefer_huge_pages(survivor, 4 * kMiB);
  return true;
}

void clear_table(void* first, std::size_t size) {
  const std::uintptr_t start = address_of(first);
  if (size < 16 * kPageSize) {
    std::memset(first, 0, size);
    return;
  }
  const std::uintptr_t first_page = align_up(start, kPageSize);
  const std::uintptr_t last_page = (start + size) & ~(kPageSize - 1);
  std::memset(first, 0, first_page - start);
  discard_pages(reinterpret_cast<void*>(first_page), last_page - first_page);
  std::memset(reinterpret_cast<void*>(last_page), 0, start + size - last_page);
}

}  // namespace jarhost::vm
