// One bit for each word of the heap, set for every word of a live object. The live words before an object then give
// its address after compaction, so no object needs a forwarding pointer and the heap is passed over only once.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <utility>

#include "core/vm/heap/spaces.hpp"

namespace jarhost::vm {

inline constexpr std::size_t kRegionSize = 256 * kKiB;

class LiveMap {
 public:
  bool reserve();

  [[nodiscard]] bool is_marked(Ref ref) const { return (bits_[block_of(ref)] >> bit_of(ref) & 1) != 0; }

  // The first word is marked when the object is found, and the rest when it is scanned. `is_shared` says whether other
  // threads are marking too.
  [[gnu::always_inline]] bool try_mark(Ref ref, bool is_shared = false) {
    const std::atomic_ref block{bits_[block_of(ref)]};
    const u64 bit = u64{1} << bit_of(ref);
    const u64 before = block.load(std::memory_order_relaxed);
    if ((before & bit) != 0) return false;
    if (is_shared) return (block.fetch_or(bit, std::memory_order_relaxed) & bit) == 0;
    block.store(before | bit, std::memory_order_relaxed);
    return true;
  }
  [[gnu::always_inline]] void mark_extent(Ref ref, std::size_t size, bool is_shared) {
    const auto add = [is_shared](u64& block, u64 bits) {
      if (is_shared) {
        std::atomic_ref{block}.fetch_or(bits, std::memory_order_relaxed);
      } else {
        block |= bits;
      }
    };
    u64* block = &bits_[block_of(ref)];
    u64 mask = ~u64{0} << bit_of(ref);
    std::size_t end = bit_of(ref) + (size >> kRefShift);
    for (; end > 64; end -= 64) add(*block++, std::exchange(mask, ~u64{0}));
    add(*block, mask & ~u64{0} >> (64 - end));
  }

  // For each scanned object, with the highest reference that it holds or may yet be given.
  [[gnu::always_inline]] void note_reach(Ref holder, Ref highest) {
    const u32 reached = region_of(highest);
    if (reached <= region_of(holder)) return;
    const std::atomic_ref reach{reaches_[region_of(holder)]};
    u32 seen = reach.load(std::memory_order_relaxed);
    while (seen < reached && !reach.compare_exchange_weak(seen, reached, std::memory_order_relaxed)) {
    }
  }
  // True only if the objects that start in this range lie below `limit`, and refer to nothing from there on.
  [[nodiscard]] bool stays_below(std::uintptr_t start, std::uintptr_t end, Ref limit) const;

  // The first such word from `address` on, or else `end`.
  [[nodiscard]] std::uintptr_t next_marked(std::uintptr_t address, std::uintptr_t end) const {
    return next(address, end, 0);
  }
  [[nodiscard]] std::uintptr_t next_unmarked(std::uintptr_t address, std::uintptr_t end) const {
    return next(address, end, ~u64{0});
  }
  // The end of the stretch at the space's start that holds no garbage, give or take a block.
  [[nodiscard]] Ref dense_prefix_end(const Space& space) const;
  // The end of the longest stretch at the space's start with at most one part in 32 of garbage, and `most` bytes.
  [[nodiscard]] std::uintptr_t sparse_garbage_end(const Space& space, std::size_t most) const;

  // Plans to move the space's live words to `destination`, and returns where they will end.
  std::uintptr_t plan(const Space& space, std::uintptr_t destination);
  [[nodiscard]] Ref destination_of(Ref ref) const {
    const u64 before = bits_[block_of(ref)] & ((u64{1} << bit_of(ref)) - 1);
    return Ref{destinations_[block_of(ref)] + count_ones(before)};
  }

  void clear(const Space& space);

 private:
  static constexpr std::size_t kBlockSize = 64 << kRefShift;

  static u32 block_of(Ref ref) { return static_cast<u32>(ref) / 64; }
  static u32 region_of(Ref ref) { return static_cast<u32>(ref) / (kRegionSize >> kRefShift); }
  static u32 bit_of(Ref ref) { return static_cast<u32>(ref) % 64; }
  [[nodiscard]] std::uintptr_t next(std::uintptr_t address, std::uintptr_t end, u64 inversion) const {
    for (; address < end; address = (address | (kBlockSize - 1)) + 1) {
      const Ref ref = encode(object_at(address));
      const u64 rest = (bits_[block_of(ref)] ^ inversion) >> bit_of(ref);
      if (rest != 0) return std::min(end, address + (static_cast<std::uintptr_t>(std::countr_zero(rest)) << kRefShift));
    }
    return end;
  }
  // Without -mpopcnt the compiler calls a slow routine; every processor that can run the JIT has the instruction.
  static u32 count_ones(u64 word) {
#ifdef __x86_64__
    asm("popcnt %0, %0" : "+r"(word) : : "cc");
    return static_cast<u32>(word);
#else
    return std::popcount(word);
#endif
  }

  u64* bits_ = nullptr;
  u32* destinations_ = nullptr;  // Of each block's first live word.
  u32* reaches_ = nullptr;       // For each region, the highest later one that its objects refer to.
};

inline LiveMap live_map;

}  // namespace jarhost::vm
