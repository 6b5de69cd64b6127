// MD5, SHA-1, SHA-2 and the two CRCs. The JDK has checked the ranges.
#include <array>
#include <cmath>

#include "core/vm/jdk/known.hpp"
#include "core/vm/jit/routines/processor.hpp"
#include "core/vm/jit/routines/routine_table.hpp"
#include "core/vm/jit/routines/vectors.hpp"

namespace jarhost::vm::jit {
namespace {

KnownField<Array*> sha1_state{"sun/security/provider/SHA", "state"};
KnownField<Array*> sha256_state{"sun/security/provider/SHA2", "state"};

// FIPS 180-4 §4.2.2: the fractions of the cube roots of the first primes.
constexpr std::array<u32, 64> kSha256Constants = [] {
  std::array<u32, 64> constants{};
  u32 prime = 1;
  for (u32& constant : constants) {
    for (u32 divisor = 0; divisor != prime;) {
      for (++prime, divisor = 2; prime % divisor != 0;) ++divisor;
    }
    u128 root = 0;
    for (u128 bit = u128{1} << 35; bit != 0; bit >>= 1) {
      if (const u128 next = root | bit; next * next * next <= u128{prime} << 96) root = next;
    }
    constant = static_cast<u32>(root);
  }
  return constants;
}();

[[gnu::target("sha,sse4.2")]] void compress_sha256(Instance digest, Bytes input, i32 offset) {
  u32* state = sha256_state.get(digest.get())->data<u32>();
  const __m128i cdab = _mm_shuffle_epi32(load_vector(state), 0xb1);
  const __m128i efgh = _mm_shuffle_epi32(load_vector(state + 4), 0x1b);
  const __m128i first_abef = _mm_alignr_epi8(cdab, efgh, 8);
  const __m128i first_cdgh = _mm_blend_epi16(efgh, cdab, 0xf0);
  __m128i abef = first_abef;
  __m128i cdgh = first_cdgh;
  __m128i words[4];
#pragma GCC unroll 16
  for (int i = 0; i < 16; ++i) {
    __m128i& next = words[i % 4];
    if (i < 4) {
      next = _mm_shuffle_epi8(load_vector(input.data() + offset + 16 * i),
                              _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203));
    } else {
      const __m128i seventh = _mm_alignr_epi8(words[(i + 3) % 4], words[(i + 2) % 4], 4);
      next = _mm_sha256msg2_epu32(_mm_add_epi32(_mm_sha256msg1_epu32(next, words[(i + 1) % 4]), seventh),
                                  words[(i + 3) % 4]);
    }
    const __m128i sum = _mm_add_epi32(next, load_vector(&kSha256Constants[4 * i]));
    cdgh = _mm_sha256rnds2_epu32(cdgh, abef, sum);
    abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_shuffle_epi32(sum, 0x0e));
  }
  const __m128i feba = _mm_shuffle_epi32(_mm_add_epi32(abef, first_abef), 0x1b);
  const __m128i dchg = _mm_shuffle_epi32(_mm_add_epi32(cdgh, first_cdgh), 0xb1);
  store_vector(state, _mm_blend_epi16(feba, dchg, 0xf0));
  store_vector(state + 4, _mm_alignr_epi8(dchg, feba, 8));
}

[[gnu::target("sha,sse4.2")]] void compress_sha1(Instance digest, Bytes input, i32 offset) {
  u32* state = sha1_state.get(digest.get())->data<u32>();
  const __m128i first_abcd = _mm_shuffle_epi32(load_vector(state), 0x1b);
  const __m128i first_e = _mm_set_epi32(static_cast<int>(state[4]), 0, 0, 0);
  __m128i abcd = first_abcd;
  __m128i earlier = abcd;
  __m128i words[4];
#pragma GCC unroll 20
  for (int i = 0; i < 20; ++i) {
    __m128i& next = words[i % 4];
    if (i < 4) {
      next = _mm_shuffle_epi8(load_vector(input.data() + offset + 16 * i),
                              _mm_set_epi64x(0x0001020304050607, 0x08090a0b0c0d0e0f));
    } else {
      next = _mm_sha1msg2_epu32(_mm_xor_si128(_mm_sha1msg1_epu32(next, words[(i + 1) % 4]), words[(i + 2) % 4]),
                                words[(i + 3) % 4]);
    }
    const __m128i sum = i == 0 ? _mm_add_epi32(first_e, next) : _mm_sha1nexte_epu32(earlier, next);
    earlier = abcd;
    switch (i / 5) {
      case 0: abcd = _mm_sha1rnds4_epu32(abcd, sum, 0); break;
      case 1: abcd = _mm_sha1rnds4_epu32(abcd, sum, 1); break;
      case 2: abcd = _mm_sha1rnds4_epu32(abcd, sum, 2); break;
      default: abcd = _mm_sha1rnds4_epu32(abcd, sum, 3); break;
    }
  }
  store_vector(state, _mm_shuffle_epi32(_mm_add_epi32(abcd, first_abcd), 0x1b));
  state[4] = _mm_extract_epi32(_mm_sha1nexte_epu32(earlier, first_e), 3);
}

KnownField<Array*> sha512_state{"sun/security/provider/SHA5", "state"};
KnownField<Array*> sha512_constants{"sun/security/provider/SHA5", "ROUND_CONSTS"};

[[gnu::target("bmi,bmi2")]] void compress_sha512(Instance digest, Bytes input, i32 offset) {
  // The digest is of one of that class's final subclasses.
  const u64* constants = sha512_constants.get(digest.get()->type().super->mirror())->data<u64>();
  u64* state = sha512_state.get(digest.get())->data<u64>();
  u64 words[16];
  u64 v[8];
  std::memcpy(v, state, sizeof v);
  for (int i = 0; i < 16; ++i) words[i] = __builtin_bswap64(load_unaligned<u64>(input.data() + offset + 8 * i));
  for (int round = 0; round < 80; round += 16) {
#pragma GCC unroll 16
    for (int i = 0; i < 16; ++i) {
      // The eight variables take turns instead of moving.
      const auto at = [&](int place) -> u64& { return v[(place - i) & 7]; };
      const u64 a = at(0);
      const u64 e = at(4);
      const u64 sum = at(7) + constants[round + i] + words[i] + ((e & at(5)) ^ (~e & at(6))) +
                      (std::rotr(e, 14) ^ std::rotr(e, 18) ^ std::rotr(e, 41));
      at(3) += sum;
      at(7) =
          sum + (at(1) ^ ((a ^ at(1)) & (at(1) ^ at(2)))) + (std::rotr(a, 28) ^ std::rotr(a, 34) ^ std::rotr(a, 39));
      if (round == 64) continue;
      const u64 old = words[(i + 1) & 15];
      const u64 recent = words[(i + 14) & 15];
      words[i] += words[(i + 9) & 15] + (std::rotr(old, 1) ^ std::rotr(old, 8) ^ old >> 7) +
                  (std::rotr(recent, 19) ^ std::rotr(recent, 61) ^ recent >> 6);
    }
  }
  for (int i = 0; i < 8; ++i) state[i] += v[i];
}

KnownField<Array*> md5_state{"sun/security/provider/MD5", "state"};

// RFC 1321 §3.4.
void compress_md5(Instance digest, Bytes input, i32 offset) {
  constexpr int kRotations[4][4]{{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
  u32* state = md5_state.get(digest.get())->data<u32>();
  u32 v[4]{state[0], state[1], state[2], state[3]};
#pragma GCC unroll 64
  for (int i = 0; i < 64; ++i) {
    const u32 b = v[(1 - i) & 3];
    const u32 c = v[(2 - i) & 3];
    const u32 d = v[(3 - i) & 3];
    const u32 mixed = i < 16 ? d ^ (b & (c ^ d)) : i < 32 ? (c & ~d) + (b & d) : i < 48 ? b ^ (c ^ d) : c ^ (b | ~d);
    const int word = (i < 16 ? i : i < 32 ? 5 * i + 1 : i < 48 ? 3 * i + 5 : 7 * i) & 15;
    const auto constant = static_cast<u32>(std::abs(std::sin(i + 1.0)) * 0x1p32);
    u32 early = v[-i & 3] + constant + load_unaligned<u32>(input.data() + offset + 4 * word);
    asm("" : "+r"(early));  // Or the compiler adds these last, where every step waits for them.
    v[-i & 3] = b + std::rotl(early + mixed, kRotations[i / 16][i % 4]);
  }
  for (int i = 0; i < 4; ++i) state[i] += v[i];
}

[[gnu::target("sse4.2")]] i32 update_crc32c(i32 crc, Bytes input, i32 from, i32 end) {
  u64 sum = static_cast<u32>(crc);
  for (; from <= end - 8; from += 8) sum = _mm_crc32_u64(sum, load_unaligned<u64>(input.data() + from));
  for (; from < end; ++from) sum = _mm_crc32_u8(sum, input.data()[from]);
  return static_cast<i32>(sum);
}

// Polynomials have their highest power in the lowest bit.
constexpr u32 crc32_times_x(u32 value, int times) {
  for (; times > 0; --times) value = value >> 1 ^ ((value & 1) != 0 ? 0xedb88320 : 0);
  return value;
}

constexpr std::array<u32, 256> kCrc32OfByte = [] {
  std::array<u32, 256> table{};
  for (u32 byte = 0; byte < table.size(); ++byte) table[byte] = crc32_times_x(byte, 8);
  return table;
}();

u32 crc32_by_bytes(u32 crc, const u8* bytes, std::size_t count) {
  for (; count != 0; --count) crc = crc >> 8 ^ kCrc32OfByte[static_cast<u8>(crc ^ *bytes++)];
  return crc;
}

// What has the same remainder as `earlier`, `kBits` further on, is added to `later`.
template <int kBits>
[[gnu::target("pclmul")]] __m128i fold_crc32(__m128i earlier, __m128i later) {
  constexpr i64 kLow = i64{crc32_times_x(1U << 31, kBits + 32)} << 1;
  constexpr i64 kHigh = i64{crc32_times_x(1U << 31, kBits - 32)} << 1;
  const __m128i factors = _mm_set_epi64x(kHigh, kLow);
  return _mm_clmulepi64_si128(earlier, factors, 0x00) ^ _mm_clmulepi64_si128(earlier, factors, 0x11) ^ later;
}

[[gnu::target("pclmul")]] i32 update_crc32_at(i32 before, i64 address, i32 offset, i32 count) {
  const u8* next = reinterpret_cast<const u8*>(address) + offset;
  u32 crc = ~before;
  if (count >= 64) {
    __m128i lanes[4]{load_vector(next) ^ _mm_cvtsi32_si128(static_cast<int>(crc)), load_vector(next + 16),
                     load_vector(next + 32), load_vector(next + 48)};
    for (next += 64, count -= 64; count >= 64; next += 64, count -= 64) {
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) lanes[i] = fold_crc32<512>(lanes[i], load_vector(next + 16 * i));
    }
    __m128i rest = fold_crc32<128>(fold_crc32<128>(fold_crc32<128>(lanes[0], lanes[1]), lanes[2]), lanes[3]);
    for (; count >= 16; next += 16, count -= 16) rest = fold_crc32<128>(rest, load_vector(next));
    crc = crc32_by_bytes(0, reinterpret_cast<const u8*>(&rest), sizeof rest);
  }
  return static_cast<i32>(~crc32_by_bytes(crc, next, count));
}

i32 update_crc32(i32 crc, Bytes input, i32 offset, i32 count) {
  return update_crc32_at(crc, reinterpret_cast<i64>(input.data()), offset, count);
}

i32 update_crc32_by(i32 crc, i32 byte) {
  return static_cast<i32>(~crc32_by_bytes(~crc, reinterpret_cast<const u8*>(&byte), 1));
}

}  // namespace

void add_digest_routines(RoutineTable& table) {
  using enum Effects;
  table.add<compress_md5>("sun/security/provider/MD5", "implCompress0", "([BI)V", Writes);
  if (can_run_compiled_code())
    table.add<compress_sha512>("sun/security/provider/SHA5", "implCompress0", "([BI)V", Writes);
  if (has_sha_instructions()) {
    table.add<compress_sha1>("sun/security/provider/SHA", "implCompress0", "([BI)V", Writes);
    table.add<compress_sha256>("sun/security/provider/SHA2", "implCompress0", "([BI)V", Writes);
  }
  if (has_cipher_instructions()) {
    table.add<update_crc32c>("java/util/zip/CRC32C", "updateBytes", "(I[BII)I", Reads);
    table.add<update_crc32>("java/util/zip/CRC32", "updateBytes0", "(I[BII)I", Reads);
    table.add<update_crc32_at>("java/util/zip/CRC32", "updateByteBuffer0", "(IJII)I", Reads);
    table.add<update_crc32_by>("java/util/zip/CRC32", "update", "(II)I", None);
  }
}

}  // namespace jarhost::vm::jit
