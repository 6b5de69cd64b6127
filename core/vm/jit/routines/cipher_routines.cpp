// AES, its counter mode, and GCM's hash, on the JDK's own key schedule and state.
#include <algorithm>

#include "core/vm/jdk/known.hpp"
#include "core/vm/jit/routines/processor.hpp"
#include "core/vm/jit/routines/routine_table.hpp"
#include "core/vm/jit/routines/vectors.hpp"

#define JARHOST_CIPHER_CODE [[gnu::target("aes,pclmul,sse4.2")]]

namespace jarhost::vm::jit {
namespace {

constexpr i32 kCipherBlock = 16;
constexpr const char* kAesClass = "com/sun/crypto/provider/AESCrypt";
constexpr const char* kCounterClass = "com/sun/crypto/provider/CounterMode";

KnownField<Array*> aes_keys{kAesClass, "K"};
KnownField<Object*> mode_cipher{"com/sun/crypto/provider/FeedbackCipher", "embeddedCipher"};
KnownField<Array*> mode_counter{kCounterClass, "counter"};
KnownField<Array*> mode_key_stream{kCounterClass, "encryptedCounter"};
KnownField<i32> mode_used{kCounterClass, "used"};

// The JDK keeps them as big-endian ints. Those for decryption have the last key first.
struct RoundKeys {
  JARHOST_CIPHER_CODE explicit RoundKeys(Array& schedule) : rounds(schedule.length / 4 - 1) {
    for (int i = 0; i <= rounds; ++i) {
      keys[i] = _mm_shuffle_epi8(load_vector(schedule.data<u32>() + 4 * i),
                                 _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203));
    }
  }

  template <int kCount>
  JARHOST_CIPHER_CODE [[gnu::always_inline]] void encrypt(__m128i (&blocks)[kCount]) const {
#pragma GCC unroll 8
    for (int i = 0; i < kCount; ++i) blocks[i] ^= keys[0];
    for (int round = 1; round < rounds; ++round) {
#pragma GCC unroll 8
      for (int i = 0; i < kCount; ++i) blocks[i] = _mm_aesenc_si128(blocks[i], keys[round]);
    }
#pragma GCC unroll 8
    for (int i = 0; i < kCount; ++i) blocks[i] = _mm_aesenclast_si128(blocks[i], keys[rounds]);
  }

  int rounds;
  __m128i keys[15]{};
};

template <bool kEncrypts>
JARHOST_CIPHER_CODE Outcome crypt_aes_block(Instance cipher, Bytes input, i32 from, Bytes output, i32 to) {
  Array* schedule = aes_keys.get(cipher.get());
  if (schedule == nullptr || !input.covers(from, kCipherBlock) || !output.covers(to, kCipherBlock)) return kDecline;
  const RoundKeys aes{*schedule};
  __m128i block[1]{load_vector(input.data() + from)};
  if constexpr (kEncrypts) {
    aes.encrypt(block);
  } else {
    block[0] ^= aes.keys[1];
    for (int round = 2; round <= aes.rounds; ++round) block[0] = _mm_aesdec_si128(block[0], aes.keys[round]);
    block[0] = _mm_aesdeclast_si128(block[0], aes.keys[0]);
  }
  store_vector(output.data() + to, block[0]);
  return kDone;
}

JARHOST_CIPHER_CODE __m128i reverse_bytes(__m128i value) {
  return _mm_shuffle_epi8(value, _mm_set_epi64x(0x0001020304050607, 0x08090a0b0c0d0e0f));
}
__m128i vector_of(u128 value) { return _mm_set_epi64x(static_cast<i64>(value >> 64), static_cast<i64>(value)); }

JARHOST_CIPHER_CODE Outcome crypt_with_counter(Instance mode, Bytes input, i32 from, i32 count, Bytes output, i32 to) {
  Object* cipher = mode_cipher.get(mode.get());
  if (cipher->type().name != kAesClass || aes_keys.get(cipher) == nullptr || !input.covers(from, count) ||
      !output.covers(to, count))
    return kDecline;
  const RoundKeys aes{*aes_keys.get(cipher)};
  u8* counter_bytes = mode_counter.get(mode.get())->data<u8>();
  u8* stream = mode_key_stream.get(mode.get())->data<u8>();
  auto counter = std::bit_cast<u128>(reverse_bytes(load_vector(counter_bytes)));
  i32 used = mode_used.get(mode.get());
  const u8* in = input.data() + from;
  u8* out = output.data() + to;

  constexpr int kAtOnce = 8;
  for (i32 left = count; left > 0;) {
    i32 done = 0;
    if (used < kCipherBlock) {
      for (; used < kCipherBlock && done < left; ++done) out[done] = in[done] ^ stream[used++];
    } else if (left >= kAtOnce * kCipherBlock) {
      __m128i blocks[kAtOnce];
#pragma GCC unroll 8
      for (__m128i& block : blocks) block = reverse_bytes(vector_of(counter++));
      aes.encrypt(blocks);
#pragma GCC unroll 8
      for (const __m128i block : blocks) {
        store_vector(out + done, load_vector(in + done) ^ block);
        done += kCipherBlock;
      }
    } else {
      __m128i block[1]{reverse_bytes(vector_of(counter++))};
      aes.encrypt(block);
      store_vector(stream, block[0]);
      used = 0;
    }
    in += done;
    out += done;
    left -= done;
  }
  store_vector(counter_bytes, reverse_bytes(vector_of(counter)));
  mode_used.set(mode.get(), used);
  return {count};
}

// A sum of products in the field of POLYVAL, which is GHASH with the bytes reversed (RFC 8452, appendix A).
struct FieldSum {
  JARHOST_CIPHER_CODE void add_product(__m128i one, __m128i other) {
    low ^= _mm_clmulepi64_si128(one, other, 0x00);
    middle ^= _mm_clmulepi64_si128(one, other, 0x01) ^ _mm_clmulepi64_si128(one, other, 0x10);
    high ^= _mm_clmulepi64_si128(one, other, 0x11);
  }
  JARHOST_CIPHER_CODE [[nodiscard]] __m128i reduce() const {
    __m128i folded = low ^ _mm_slli_si128(middle, 8);
    for (int half = 0; half < 2; ++half)
      folded = _mm_shuffle_epi32(folded, 0x4e) ^ _mm_clmulepi64_si128(folded, vector_of(kPolynomial), 0x10);
    return folded ^ high ^ _mm_srli_si128(middle, 8);
  }

  static constexpr u128 kPolynomial = u128{0xc2} << 120 | 1;
  __m128i low{};
  __m128i middle{};
  __m128i high{};
};

// The JDK has checked the ranges.
JARHOST_CIPHER_CODE void hash_gcm_blocks(Bytes input, i32 from, i32 blocks, Elements<u64> state, Elements<u64> key) {
  constexpr int kAtOnce = 8;
  const auto number = [](Elements<u64> halves) { return u128{halves.data()[0]} << 64 | halves.data()[1]; };
  __m128i powers[kAtOnce]{vector_of(number(key) << 1 ^ (FieldSum::kPolynomial & -(number(key) >> 127)))};
  const int known = blocks >= 2 * kAtOnce ? kAtOnce : 1;
  for (int i = 1; i < known; ++i) {
    FieldSum power;
    power.add_product(powers[i - 1], powers[0]);
    powers[i] = power.reduce();
  }
  __m128i hash = vector_of(number(state));
  for (const u8* next = input.data() + from; blocks > 0;) {
    const int step = std::min(known, blocks);
    FieldSum sum;
    for (int i = 1; i < step; ++i)
      sum.add_product(reverse_bytes(load_vector(next + i * kCipherBlock)), powers[step - 1 - i]);
    sum.add_product(reverse_bytes(load_vector(next)) ^ hash, powers[step - 1]);
    hash = sum.reduce();
    next += step * kCipherBlock;
    blocks -= step;
  }
  store_vector(state.data(), _mm_shuffle_epi32(hash, 0x4e));
}

}  // namespace

void add_cipher_routines(RoutineTable& table) {
  if (!has_cipher_instructions()) return;
  table.add<crypt_aes_block<true>>(kAesClass, "implEncryptBlock", "([BI[BI)V", Effects::Writes);
  table.add<crypt_aes_block<false>>(kAesClass, "implDecryptBlock", "([BI[BI)V", Effects::Writes);
  table.add<crypt_with_counter>(kCounterClass, "implCrypt", "([BII[BI)I", Effects::Writes);
  table.add<hash_gcm_blocks>("com/sun/crypto/provider/GHASH", "processBlocks", "([BII[J[J)V", Effects::Writes);
}

}  // namespace jarhost::vm::jit
