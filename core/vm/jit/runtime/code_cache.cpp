#include "core/vm/jit/runtime/code_cache.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "core/vm/base/memory.hpp"
#include "core/vm/base/text.hpp"

namespace jarhost::vm::jit {
namespace {

// Best fit, with neighbours joined.
class FreeRanges {
 public:
  u32 take(u32 size) {
    const auto best = by_size_.lower_bound({size, 0});
    if (best == by_size_.end()) return 0;
    const auto [found, start] = *best;
    erase(start, found);
    if (found > size) insert(start + size, found - size);
    return start;
  }

  // Returns the whole free range that this one is now part of.
  std::pair<u32, u32> give(u32 start, u32 size) {
    if (const auto next = by_start_.find(start + size); next != by_start_.end()) {
      size += next->second;
      erase(next->first, next->second);
    }
    if (auto previous = by_start_.lower_bound(start); previous != by_start_.begin()) {
      const auto [before, length] = *--previous;
      if (before + length == start) {
        erase(before, length);
        start = before;
        size += length;
      }
    }
    insert(start, size);
    return {start, size};
  }

 private:
  void insert(u32 start, u32 size) {
    by_start_.emplace(start, size);
    by_size_.emplace(size, start);
  }
  void erase(u32 start, u32 size) {
    by_start_.erase(start);
    by_size_.erase({size, start});
  }

  std::map<u32, u32> by_start_;
  std::set<std::pair<u32, u32>> by_size_;
};

struct CodeCache {
  char* writable = nullptr;
  // For each granule, which is no larger than any piece of code, that piece's owner.
  CompiledMethod** owners = nullptr;
  FreeRanges* free = nullptr;
  u32 written_from = kCodeCapacity;
  u32 written_to = 0;
  int perf_map = -1;
} code_cache;

constexpr u32 kCodeGranule = 128;

}  // namespace

bool map_code_cache() {
  void* base = const_cast<void*>(code_pointer(kCodeBase));
  constexpr int kFlags = MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  if (mmap(base, kCodeCapacity, PROT_NONE, kFlags, -1, 0) != base) return false;
  // Growing a shared mapping from nothing gives a second view of it, and needs no descriptor that a child could
  // inherit.
  void* alias = mremap(base, 0, kCodeCapacity, MREMAP_MAYMOVE);
  if (alias == MAP_FAILED || mprotect(alias, kCodeCapacity, PROT_READ | PROT_WRITE) != 0 ||
      mprotect(base, kCodeCapacity, PROT_READ | PROT_EXEC) != 0) {
    return false;
  }
  code_cache.writable = static_cast<char*>(alias);
  code_cache.owners = static_cast<CompiledMethod**>(map_pages(kCodeCapacity / kCodeGranule * sizeof(void*)));
  code_cache.free = new FreeRanges;  // Never freed: threads may still run while the process exits.
  code_cache.free->give(kStubSpace, kCodeCapacity - kStubSpace);
  return code_cache.owners != nullptr;
}

CodeAddress allocate_code(u32 size, CompiledMethod& owner) {
  size = align_up(size, kCodeGranule);
  const u32 offset = code_cache.free->take(size);
  if (offset == 0) return 0;
  std::fill_n(code_cache.owners + offset / kCodeGranule, size / kCodeGranule, &owner);
  return kCodeBase + offset;
}

void free_code(CodeAddress start, u32 size) {
  const u32 offset = start - kCodeBase;
  size = align_up(size, kCodeGranule);
  const auto [gap, gap_size] = code_cache.free->give(offset, size);
  const std::size_t from = std::max(align_up(gap, kPageSize), offset & ~(kPageSize - 1));
  const std::size_t to = std::min((gap + gap_size) & ~(kPageSize - 1), align_up(offset + size, kPageSize));
  if (from < to) madvise(code_cache.writable + from, to - from, MADV_REMOVE);
}

void write_code(CodeAddress at, const void* bytes, std::size_t size) {
  const u32 offset = at - kCodeBase;
  std::memcpy(code_cache.writable + offset, bytes, size);
  code_cache.written_from = std::min(code_cache.written_from, offset);
  code_cache.written_to = std::max<u32>(code_cache.written_to, offset + size);
}

void finish_writing_code() {
  // Dropping pages interrupts the other processors, so a few may stay.
  constexpr u32 kTolerated = 64 << 10;
  if (code_cache.written_to < code_cache.written_from + kTolerated) return;
  madvise(code_cache.writable, align_up(code_cache.written_to, kTolerated), MADV_DONTNEED);
  code_cache.written_from = kCodeCapacity;
  code_cache.written_to = 0;
}

CompiledMethod& owner_of_code(CodeAddress address) { return *code_cache.owners[(address - kCodeBase) / kCodeGranule]; }

void enable_perf_map() {
  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  code_cache.perf_map = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0600);
}

bool has_perf_map() { return code_cache.perf_map >= 0; }

void name_code(CodeAddress start, u32 size, std::string_view name) {
  if (has_perf_map())
    dprintf(code_cache.perf_map, "%x %x %.*s\n", start, size, static_cast<int>(name.size()), name.data());
}

}  // namespace jarhost::vm::jit
