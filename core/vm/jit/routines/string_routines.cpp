// The loops behind java.lang.String.
#include <algorithm>

#include "core/vm/jit/routines/routine_table.hpp"
#include "core/vm/jit/routines/vectors.hpp"

namespace jarhost::vm::jit {
namespace {

i32 same_bytes(Bytes one, Bytes other) {
  const i32 size = one.size();
  if (size != other.size()) return 0;
  if (size > 64) return std::memcmp(one.data(), other.data(), size) == 0 ? 1 : 0;
  // From the end, where names tend to differ. The first word reaches back into the headers, whose lengths are equal.
  for (i32 end = size; end > 0; end -= 8) {
    const u64 difference = load_unaligned<u64>(one.data() + end - 8) ^ load_unaligned<u64>(other.data() + end - 8);
    if ((end >= 8 ? difference : difference >> (64 - 8 * end)) != 0) return 0;
  }
  return 1;
}

template <class Text>
i32 compare_text(Text one, Text other) {
  constexpr std::size_t kUnit = sizeof(*one.data());
  const std::size_t common = std::min(one.size(), other.size());
  const std::size_t at = first_difference(reinterpret_cast<const u8*>(one.data()),
                                          reinterpret_cast<const u8*>(other.data()), common * kUnit) /
                         kUnit;
  return at == common ? one.size() - other.size() : one.data()[at] - other.data()[at];
}

template <class Text>
i32 hash_text(Text text) {
  constexpr u32 kBase = 31;
  const auto* units = text.data();
  const i32 size = text.size();
  u32 hash = 0;
  i32 at = 0;
  for (; at < size - 3; at += 4) {
    hash =
        hash * (kBase * kBase * kBase * kBase) +
        (units[at] * (kBase * kBase * kBase) + units[at + 1] * (kBase * kBase) + units[at + 2] * kBase + units[at + 3]);
  }
  for (; at < size; ++at) hash = hash * kBase + units[at];
  return static_cast<i32>(hash);
}

Outcome find_byte(Bytes text, i32 wanted, i32 from, i32 end) {
  if (from >= end) return {-1};
  if (!text.covers(from, end - from)) return kDecline;
  const auto* found = static_cast<const u8*>(std::memchr(text.data() + from, wanted, end - from));
  return {found == nullptr ? -1 : found - text.data()};
}

Outcome find_char(CharsInBytes text, i32 wanted, i32 from, i32 end) {
  if (from > end || !text.covers(from, end - from) || wanted != static_cast<u16>(wanted)) return kDecline;
  const u16* units = text.data();
  for (; from <= end - 8; from += 8) {
    const unsigned found =
        _mm_movemask_epi8(_mm_cmpeq_epi16(load_vector(units + from), _mm_set1_epi16(static_cast<i16>(wanted))));
    if (found != 0) return {from + std::countr_zero(found) / 2};
  }
  const u16* found = std::find(units + from, units + end, wanted);
  return {found == units + end ? -1 : found - units};
}

// Looks for places where both the first and the last byte fit.
Outcome find_bytes(Bytes text, i32 size, Bytes wanted, i32 wanted_size, i32 from) {
  if (!text.covers(0, size) || !wanted.covers(0, wanted_size) || wanted_size == 0 || from < 0) return kDecline;
  const u8* units = text.data();
  const u8* pattern = wanted.data();
  // Nothing can stop a routine, so its time must stay linear.
  constexpr i32 kLongPattern = 64;
  if (wanted_size > kLongPattern && from < size) {
    const auto* found = static_cast<const u8*>(memmem(units + from, size - from, pattern, wanted_size));
    return {found == nullptr ? -1 : found - units};
  }
  const i32 last = wanted_size - 1;
  const auto matches = [&](i32 at) {
    return first_difference(units + at, pattern, last) == static_cast<std::size_t>(last);
  };
  const auto equal_lanes = [&](i32 at, u8 byte) {
    return _mm_cmpeq_epi8(load_vector(units + at), _mm_set1_epi8(static_cast<char>(byte)));
  };
  for (; from <= size - last - 16; from += 16) {
    unsigned lanes =
        _mm_movemask_epi8(_mm_and_si128(equal_lanes(from, pattern[0]), equal_lanes(from + last, pattern[last])));
    for (; lanes != 0; lanes &= lanes - 1) {
      if (const i32 at = from + std::countr_zero(lanes); matches(at)) return {at};
    }
  }
  for (; from < size - last; ++from) {
    if (units[from + last] == pattern[last] && matches(from)) return {from};
  }
  return {-1};
}

Outcome has_negatives(Bytes bytes, i32 from, i32 count) {
  if (!bytes.covers(from, count)) return kDecline;
  const u8* next = bytes.data() + from;
  for (; count >= 16; count -= 16, next += 16) {
    if (_mm_movemask_epi8(load_vector(next)) != 0) return {1};
  }
  u8 all = 0;
  for (; count > 0; --count) all |= *next++;
  return {all >> 7};
}

template <class Target>
Outcome inflate_text(Bytes source, i32 from, Target target, i32 to, i32 count) {
  if (!source.covers(from, count) || !target.covers(to, count)) return kDecline;
  const u8* in = source.data() + from;
  u16* out = target.data() + to;
  const auto inflate_eight = [&](i32 at) {
    store_vector(out + at, _mm_unpacklo_epi8(_mm_cvtsi64_si128(load_unaligned<i64>(in + at)), _mm_setzero_si128()));
  };
  if (count < 8) {
    for (i32 at = 0; at < count; ++at) out[at] = in[at];
    return kDone;
  }
  for (i32 at = 0; at < count - 8; at += 8) inflate_eight(at);
  inflate_eight(count - 8);
  return kDone;
}

// Stops at the first character above `kHighest`, and says how many it has copied.
template <class Source, u16 kHighest>
Outcome narrow_text(Source source, i32 from, Bytes target, i32 to, i32 count) {
  if (!source.covers(from, count) || !target.covers(to, count)) return kDecline;
  const u16* in = source.data() + from;
  u8* out = target.data() + to;
  i32 at = 0;
  for (; at <= count - 8; at += 8) {
    const __m128i units = load_vector(in + at);
    const __m128i excess = _mm_subs_epu16(units, _mm_set1_epi16(kHighest));
    if (_mm_movemask_epi8(_mm_cmpeq_epi16(excess, _mm_setzero_si128())) != 0xffff) break;
    _mm_storel_epi64(reinterpret_cast<__m128i*>(out + at), _mm_packus_epi16(units, units));
  }
  for (; at < count && in[at] <= kHighest; ++at) out[at] = static_cast<u8>(in[at]);
  return {at};
}

template <class Source>
Outcome compress_text(Source source, i32 from, Bytes target, i32 to, i32 count) {
  const Outcome copied = narrow_text<Source, 0xff>(source, from, target, to, count);
  return copied.value == count || copied.value == kDeclined ? copied : Outcome{0};
}

Outcome get_chars(CharsInBytes source, i32 from, i32 end, Chars target, i32 to) {
  if (from > end || !source.covers(from, end - from) || !target.covers(to, end - from)) return kDecline;
  std::copy(source.data() + from, source.data() + end, target.data() + to);
  return kDone;
}

}  // namespace

void add_string_routines(RoutineTable& table) {
  using enum Effects;
  constexpr std::string_view kLatin1 = "java/lang/StringLatin1";
  constexpr std::string_view kUtf16 = "java/lang/StringUTF16";
  constexpr std::string_view kCoding = "java/lang/StringCoding";
  table.add<same_bytes>(kLatin1, "equals", "([B[B)Z", Reads);
  table.add<compare_text<Bytes>>(kLatin1, "compareTo", "([B[B)I", Reads);
  table.add<hash_text<Bytes>>(kLatin1, "hashCode", "([B)I", Reads);
  table.add<find_byte>(kLatin1, "indexOfChar", "([BIII)I", Reads);
  table.add<find_bytes>(kLatin1, "indexOf", "([BI[BII)I", Reads);
  table.add<inflate_text<Chars>>(kLatin1, "inflate", "([BI[CII)V", Writes);
  table.add<inflate_text<CharsInBytes>>(kLatin1, "inflate", "([BI[BII)V", Writes);
  table.add<compare_text<CharsInBytes>>(kUtf16, "compareTo", "([B[B)I", Reads);
  table.add<hash_text<CharsInBytes>>(kUtf16, "hashCode", "([B)I", Reads);
  table.add<find_char>(kUtf16, "indexOfChar", "([BIII)I", Reads);
  table.add<compress_text<Chars>>(kUtf16, "compress", "([CI[BII)I", Writes);
  table.add<compress_text<CharsInBytes>>(kUtf16, "compress", "([BI[BII)I", Writes);
  table.add<get_chars>(kUtf16, "getChars", "([BII[CI)V", Writes);
  table.add<has_negatives>(kCoding, "hasNegatives", "([BII)Z", Reads);
  table.add<narrow_text<CharsInBytes, 0xff>>(kCoding, "implEncodeISOArray", "([BI[BII)I", Writes);
  table.add<narrow_text<Chars, 0x7f>>(kCoding, "implEncodeAsciiArray", "([CI[BII)I", Writes);
  table.add<narrow_text<Chars, 0xff>>("sun/nio/cs/ISO_8859_1$Encoder", "implEncodeISOArray", "([CI[BII)I", Writes);
}

}  // namespace jarhost::vm::jit
