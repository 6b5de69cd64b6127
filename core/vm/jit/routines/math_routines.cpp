// java.lang.Math allows an error of one ulp, and the C library's functions keep within that.
#include <cmath>
#include <limits>

#include "core/vm/jit/routines/routine_table.hpp"

namespace jarhost::vm::jit {
namespace {

// The C library's NaN may have the sign bit, and Java's has not.
template <double (*Function)(double)>
double c_function(double value) {
  const double result = Function(value);
  return std::isnan(result) ? std::numeric_limits<double>::quiet_NaN() : result;
}

// The C library reduces a large argument less exactly than Java demands, unless it is a long double.
template <double (*Function)(double), long double (*Exact)(long double)>
double periodic_function(double value) {
  constexpr double kLarge = 1e7;
  return std::abs(value) > kLarge && std::isfinite(value) ? static_cast<double>(Exact(value))
                                                          : c_function<Function>(value);
}

// C has 1 for these, and Java NaN.
double java_power(double base, double exponent) {
  if (std::abs(base) == 1 && !std::isfinite(exponent)) return std::numeric_limits<double>::quiet_NaN();
  if (exponent == 0.5 && base > 0) return std::sqrt(base);  // Exactly that, as StrictMath has it.
  return exponent == 2 ? base * base : std::pow(base, exponent);
}

template <class T>
T fused_multiply_add(T a, T b, T c) {
  return std::fma(a, b, c);
}

}  // namespace

void add_math_routines(RoutineTable& table) {
  constexpr std::string_view kMath = "java/lang/Math";
  table.add<periodic_function<::sin, ::sinl>>(kMath, "sin", "(D)D", Effects::None);
  table.add<periodic_function<::cos, ::cosl>>(kMath, "cos", "(D)D", Effects::None);
  table.add<periodic_function<::tan, ::tanl>>(kMath, "tan", "(D)D", Effects::None);
  table.add<c_function<::exp>>(kMath, "exp", "(D)D", Effects::None);
  table.add<c_function<::log>>(kMath, "log", "(D)D", Effects::None);
  table.add<fused_multiply_add<double>>(kMath, "fma", "(DDD)D", Effects::None);
  table.add<fused_multiply_add<float>>(kMath, "fma", "(FFF)F", Effects::None);
  table.add<java_power>(kMath, "pow", "(DD)D", Effects::None);
}

}  // namespace jarhost::vm::jit
