// Java's arithmetic, where it is not C++'s.
#pragma once

#include <limits>

#include "core/vm/base/values.hpp"

namespace jarhost::vm {

// The divisor is not 0.
template <class T>
T java_divide(T dividend, T divisor) {
  return divisor == -1 ? -dividend : dividend / divisor;
}
template <class T>
T java_remainder(T dividend, T divisor) {
  return divisor == -1 ? 0 : dividend % divisor;
}

template <class Integer, class Real>
Integer java_truncate(Real value) {
  constexpr Integer kLeast = std::numeric_limits<Integer>::min();
  if (value > static_cast<Real>(kLeast) && value < -static_cast<Real>(kLeast)) return static_cast<Integer>(value);
  return value > 0 ? std::numeric_limits<Integer>::max() : value < 0 ? kLeast : 0;
}

template <class T>
i32 java_compare(T left, T right, i32 unordered) {
  return left > right ? 1 : left < right ? -1 : left == right ? 0 : unordered;
}

}  // namespace jarhost::vm
