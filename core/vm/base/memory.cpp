#include "core/vm/base/memory.hpp"

#include <sys/mman.h>

namespace jarhost::vm {

void* map_pages(std::size_t size, std::uintptr_t at) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at != 0 ? MAP_FIXED_NOREPLACE : 0);
  void* start = mmap(reinterpret_cast<void*>(at), size, PROT_READ | PROT_WRITE, flags, -1, 0);
  return start == MAP_FAILED ? nullptr : start;
}

void unmap_pages(void* start, std::size_t size) { munmap(start, size); }

void discard_pages(void* start, std::size_t size) { madvise(start, size, MADV_DONTNEED); }

}  // namespace jarhost::vm
