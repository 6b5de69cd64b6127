// Address space from the kernel.
#pragma once

#include <cstddef>
#include <cstdint>

namespace jarhost::vm {

inline constexpr std::size_t kPageSize = 4096;

// Zeroed, writable pages that cost nothing until touched. Null when the kernel refuses, or `at` is given and taken.
void* map_pages(std::size_t size, std::uintptr_t at = 0);
void unmap_pages(void* start, std::size_t size);
// Gives the memory back but keeps the addresses, which read as zero again.
void discard_pages(void* start, std::size_t size);

}  // namespace jarhost::vm
