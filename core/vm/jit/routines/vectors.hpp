// What the routines share. Sixteen-byte vectors need no check of the processor.
#pragma once

#include <immintrin.h>

#include <bit>
#include <cstring>

#include "core/vm/base/values.hpp"

namespace jarhost::vm::jit {

__extension__ using u128 = unsigned __int128;

template <class T>
T load_unaligned(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}
inline __m128i load_vector(const void* address) { return _mm_loadu_si128(static_cast<const __m128i*>(address)); }
inline void store_vector(void* address, __m128i value) { _mm_storeu_si128(static_cast<__m128i*>(address), value); }

// The offset of the first byte that differs, or `size`.
inline std::size_t first_difference(const u8* one, const u8* other, std::size_t size) {
  std::size_t at = 0;
  for (; at + 16 <= size; at += 16) {
    const unsigned equal = _mm_movemask_epi8(_mm_cmpeq_epi8(load_vector(one + at), load_vector(other + at)));
    if (equal != 0xffff) return at + std::countr_one(equal);
  }
  if (at + 8 <= size) {
    const u64 difference = load_unaligned<u64>(one + at) ^ load_unaligned<u64>(other + at);
    if (difference != 0) return at + std::countr_zero(difference) / 8;
    at += 8;
  }
  while (at < size && one[at] == other[at]) ++at;
  return at;
}

}  // namespace jarhost::vm::jit
