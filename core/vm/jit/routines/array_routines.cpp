#include "core/vm/jit/routines/array_routines.hpp"

#include <cstring>

#include "core/vm/heap/object.hpp"
#include "core/vm/jit/backend/backend.hpp"

namespace jarhost::vm::jit {
namespace {

template <class T>
void copy_elements(Ref source, i32 from, Ref target, i32 to, i32 count) {
  T* first = static_cast<Array*>(decode(target))->data<T>() + to;
  if constexpr (std::is_same_v<T, Ref>) write_barrier(first, count);
  std::memmove(first, static_cast<Array*>(decode(source))->data<T>() + from, count * sizeof(T));
}

}  // namespace

const void* element_copier(Kind element) {
  constexpr std::array kByShift{&copy_elements<u8>, &copy_elements<u16>, &copy_elements<u32>, &copy_elements<u64>};
  return reinterpret_cast<const void*>(element == Kind::Reference ? &copy_elements<Ref>
                                                                  : kByShift[size_shift_of(element)]);
}

std::span<const Routine> routines() { return {}; }

}  // namespace jarhost::vm::jit
