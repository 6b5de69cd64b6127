// BigInteger keeps 32-bit digits with the highest first. These work on 64-bit limbs with the lowest first.
#include <algorithm>
#include <array>

#include "core/vm/jit/routines/routine_table.hpp"
#include "core/vm/jit/routines/vectors.hpp"

namespace jarhost::vm::jit {
namespace {

using Digits = Elements<u32>;

// The JDK itself goes another way above 512 digits.
constexpr i32 kMostLimbs = 256;
using Limbs = std::array<u64, 2 * kMostLimbs + 1>;

// Returns how many limbs there are.
i32 read_limbs(Limbs& limbs, Digits digits, i32 count) {
  for (i32 i = 0; i < count / 2; ++i) limbs[i] = std::rotl(load_unaligned<u64>(digits.data() + count - 2 - 2 * i), 32);
  if (count % 2 != 0) limbs[count / 2] = digits.data()[0];
  return (count + 1) / 2;
}

void write_digits(Digits digits, i32 count, const u64* limbs) {
  for (i32 i = 0; i < count; ++i) digits.data()[count - 1 - i] = static_cast<u32>(limbs[i / 2] >> (i % 2 * 32));
}

// Returns the carry.
u64 add_multiple(u64* sum, const u64* limbs, i32 count, u64 factor) {
  u64 carry = 0;
#pragma GCC unroll 4
  for (i32 i = 0; i < count; ++i) {
    const u128 product = u128{limbs[i]} * factor + sum[i] + carry;
    sum[i] = static_cast<u64>(product);
    carry = static_cast<u64>(product >> 64);
  }
  return carry;
}

void multiply_digits(Limbs& product, Digits one, i32 one_digits, Digits other, i32 other_digits) {
  Limbs left;
  Limbs right;
  const i32 count = read_limbs(left, one, one_digits);
  const i32 rows = read_limbs(right, other, other_digits);
  std::fill_n(product.begin(), count, 0);
  for (i32 i = 0; i < rows; ++i) product[i + count] = add_multiple(&product[i], left.data(), count, right[i]);
}

// The method would make `result` where it is null or too short.
Outcome multiply_into(Digits one, i32 one_digits, Digits other, i32 other_digits, Ref result_or_null) {
  const Digits result{{result_or_null}};
  if (!one.covers(0, one_digits) || !other.covers(0, other_digits) || one_digits > 4 * kMostLimbs - other_digits - 1 ||
      result_or_null == Ref::Null || !result.covers(0, one_digits + other_digits)) {
    return kDecline;
  }
  Limbs product;
  multiply_digits(product, one, one_digits, other, other_digits);
  write_digits(result, one_digits + other_digits, product.data());
  return {static_cast<u32>(result.ref)};
}

Outcome square_into(Digits number, i32 digits, Ref result, i32 result_digits) {
  return result_digits == 2 * digits ? multiply_into(number, digits, number, digits, result) : kDecline;
}

// The JDK has checked that `digits` is even, at most 512, and within all four arrays.
Ref montgomery_multiply(Digits one, Digits other, Digits modulus_digits, i32 digits, i64 inverse, Digits result) {
  Limbs product;
  Limbs modulus;
  multiply_digits(product, one, digits, other, digits);
  const i32 count = read_limbs(modulus, modulus_digits, digits);
  u64 overflow = 0;
  for (i32 i = 0; i < count; ++i) {
    const u128 top =
        u128{add_multiple(&product[i], modulus.data(), count, product[i] * inverse)} + product[i + count] + overflow;
    product[i + count] = static_cast<u64>(top);
    overflow = static_cast<u64>(top >> 64);
  }
  // The JDK reduces fully at the end, so it is enough that the result fits.
  u64* reduced = &product[count];
  while (overflow != 0) {
    u64 borrow = 0;
    for (i32 i = 0; i < count; ++i) {
      const u128 difference = u128{reduced[i]} - modulus[i] - borrow;
      reduced[i] = static_cast<u64>(difference);
      borrow = static_cast<u64>(difference >> 127);
    }
    overflow -= borrow;
  }
  write_digits(result, digits, reduced);
  return result.ref;
}

Ref montgomery_square(Digits number, Digits modulus, i32 digits, i64 inverse, Digits result) {
  return montgomery_multiply(number, number, modulus, digits, inverse, result);
}

}  // namespace

void add_big_integer_routines(RoutineTable& table) {
  constexpr std::string_view kHolder = "java/math/BigInteger";
  table.add<multiply_into>(kHolder, "implMultiplyToLen", "([II[II[I)[I", Effects::Writes);
  table.add<square_into>(kHolder, "implSquareToLen", "([II[II)[I", Effects::Writes);
  table.add<montgomery_multiply>(kHolder, "implMontgomeryMultiply", "([I[I[IIJ[I)[I", Effects::Writes);
  table.add<montgomery_square>(kHolder, "implMontgomerySquare", "([I[IIJ[I)[I", Effects::Writes);
}

}  // namespace jarhost::vm::jit
