// Float, Double, StrictMath and the incubating Vector API.

#include <array>
#include <cmath>

#include "core/vm/jdk/jdk_libraries.hpp"
#include "core/vm/jdk/natives/support.hpp"

namespace jarhost::vm::natives {
namespace {

// A slot holds a float and its bits alike.
Slot same_bits(Thread& /*thread*/, Slot* arguments) { return arguments[0]; }

double square_root(Thread& /*thread*/, double value) { return std::sqrt(value); }

// This tells the Vector API that the compiler has no instructions for it, so it runs as plain Java.
i32 no_vector_lanes(Thread& /*thread*/) { return -1; }

constexpr std::array kStrictFunctions{"sin",   "cos",  "tan",  "asin", "acos",  "atan", "log",
                                      "log10", "sinh", "cosh", "tanh", "expm1", "log1p"};

// The JDK's fdlibm gives the exact bits that StrictMath promises. It uses nothing of JNI, so it is called directly.
template <std::size_t Index>
double strict_function(Thread& /*thread*/, double value) {
  static const auto function = jdk_function<double(JNIEnv*, jclass, double)>(
      "java", fmt::format("Java_java_lang_StrictMath_{}", kStrictFunctions[Index]).c_str());
  return function(nullptr, nullptr, value);
}

template <std::size_t... Index>
constexpr auto strict_math_table(std::index_sequence<Index...> /*indices*/) {
  return std::array{bind<square_root>("sqrt", "(D)D"),
                    bind<strict_function<Index>>(kStrictFunctions[Index], "(D)D")...};
}

}  // namespace

Builtins float_builtins() {
  static constexpr std::array kTable{BuiltinBinding{"floatToRawIntBits", "(F)I", same_bits},
                                     BuiltinBinding{"intBitsToFloat", "(I)F", same_bits}};
  return kTable;
}

Builtins double_builtins() {
  static constexpr std::array kTable{BuiltinBinding{"doubleToRawLongBits", "(D)J", same_bits},
                                     BuiltinBinding{"longBitsToDouble", "(J)D", same_bits}};
  return kTable;
}

Builtins vector_builtins() {
  static constexpr std::array kTable{bind<no_vector_lanes>("registerNatives", "()I"),
                                     bind<no_vector_lanes>("getMaxLaneCount", "(Ljava/lang/Class;)I")};
  return kTable;
}

Builtins strict_math_builtins() {
  static constexpr auto kTable = strict_math_table(std::make_index_sequence<kStrictFunctions.size()>{});
  return kTable;
}

}  // namespace jarhost::vm::natives
