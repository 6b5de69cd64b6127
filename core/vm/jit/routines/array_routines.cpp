// Copying, filling and comparing arrays.
#include <algorithm>
#include <array>
#include <bit>

#include "core/vm/jdk/array_copy.hpp"
#include "core/vm/jit/routines/routine_table.hpp"
#include "core/vm/jit/routines/routines.hpp"
#include "core/vm/jit/routines/vectors.hpp"

namespace jarhost::vm::jit {
namespace {

template <class T>
void copy_elements(Elements<T> source, i32 from, Elements<T> target, i32 to, i32 count) {
  if constexpr (std::is_same_v<T, Ref>) write_barrier(target.data() + to, count);
  move_elements(target.data() + to, source.data() + from, count, std::countr_zero(sizeof(T)));
}

Outcome copy_any_elements(Ref source, i32 from, Ref target, i32 to, i32 count) {
  return try_copy_array(decode(source), from, decode(target), to, count) ? kDone : kDecline;
}

// `Value` is how Java passes an element.
template <class T, class Value>
Outcome fill_range(Elements<T> array, i32 from, i32 to, Value value) {
  if (from > to || !array.covers(from, to - from)) return kDecline;
  if constexpr (std::is_same_v<T, Ref>) {
    if (value != Ref::Null && !decode(value)->type().is_subtype_of(*array.get()->type().component)) return kDecline;
    if (value != Ref::Null) write_barrier(array.data() + from, to - from);
  }
  constexpr i32 kLanes = 16 / sizeof(T);
  std::array<T, kLanes> lanes;
  lanes.fill(static_cast<T>(value));
  T* data = array.data();
  if (to - from < kLanes) {
    for (; from < to; ++from) data[from] = lanes[0];
  } else if (sizeof(T) == 1 || to_slot(value) == 0) {
    std::memset(data + from, static_cast<u8>(to_slot(value)), (to - from) * sizeof(T));
  } else {
    const __m128i pattern = load_vector(lanes.data());
    for (; from < to - kLanes; from += kLanes) store_vector(data + from, pattern);
    store_vector(data + to - kLanes, pattern);
  }
  return kDone;
}

template <class T, class Value>
Outcome fill_whole(Elements<T> array, Value value) {
  return fill_range(array, 0, array.size(), value);
}

template <class T, class Value>
void add_fills(RoutineTable& table, std::string_view whole, std::string_view range) {
  table.add<fill_whole<T, Value>>("java/util/Arrays", "fill", whole, Effects::Writes);
  table.add<fill_range<T, Value>>("java/util/Arrays", "fill", range, Effects::Writes);
}

// As Unsafe names memory: the base may be null.
u8* raw_address(Ref base, i64 offset) {
  return reinterpret_cast<u8*>(reinterpret_cast<std::uintptr_t>(decode(base)) + offset);
}

// Answers ~0 for "no element is left to compare".
i32 find_mismatch(Ref one, i64 one_offset, Ref other, i64 other_offset, i32 length, i32 shift) {
  const std::size_t size = static_cast<std::size_t>(std::max(length, 0)) << shift;
  const std::size_t at = first_difference(raw_address(one, one_offset), raw_address(other, other_offset), size);
  return at == size ? ~0 : static_cast<i32>(at >> shift);
}

}  // namespace

const void* element_copier(Kind element) {
  const auto erased = [](auto* function) { return reinterpret_cast<const void*>(function); };
  if (element == Kind::Reference) return erased(&copy_elements<Ref>);
  return std::array{erased(&copy_elements<u8>), erased(&copy_elements<u16>), erased(&copy_elements<u32>),
                    erased(&copy_elements<u64>)}[size_shift_of(element)];
}

void add_array_routines(RoutineTable& table) {
  table.add<copy_any_elements>("java/lang/System", "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V",
                               Effects::Writes);
  table.add<find_mismatch>("jdk/internal/util/ArraysSupport", "vectorizedMismatch",
                           "(Ljava/lang/Object;JLjava/lang/Object;JII)I", Effects::Reads);
  add_fills<u8, i32>(table, "([ZZ)V", "([ZIIZ)V");
  add_fills<u8, i32>(table, "([BB)V", "([BIIB)V");
  add_fills<u16, i32>(table, "([CC)V", "([CIIC)V");
  add_fills<u16, i32>(table, "([SS)V", "([SIIS)V");
  add_fills<i32, i32>(table, "([II)V", "([IIII)V");
  add_fills<i64, i64>(table, "([JJ)V", "([JIIJ)V");
  add_fills<float, float>(table, "([FF)V", "([FIIF)V");
  add_fills<double, double>(table, "([DD)V", "([DIID)V");
  add_fills<Ref, Ref>(table, "([Ljava/lang/Object;Ljava/lang/Object;)V", "([Ljava/lang/Object;IILjava/lang/Object;)V");
}

}  // namespace jarhost::vm::jit
