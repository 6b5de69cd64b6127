// How Java values are held in memory, and where the VM's regions lie.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace jarhost::vm {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

struct Object;
struct Class;

// Fixed low addresses let a class pointer be a 32-bit immediate, a reference be an address divided by eight, and a
// card be found without loading a base.
inline constexpr std::uintptr_t kCardTableBase = 0x1000'0000;
inline constexpr std::uintptr_t kClassSpaceBase = 0x2000'0000;
inline constexpr std::uintptr_t kHeapBase = 0x4000'0000;
inline constexpr std::uintptr_t kHeapLimit = 0x8'0000'0000;
inline constexpr unsigned kRefShift = 3;
inline constexpr unsigned kCardShift = 9;

enum class Ref : u32 { Null = 0 };

inline Object* decode(Ref ref) { return reinterpret_cast<Object*>(static_cast<std::uintptr_t>(ref) << kRefShift); }
inline Ref encode(const Object* object) {
  return Ref{static_cast<u32>(reinterpret_cast<std::uintptr_t>(object) >> kRefShift)};
}

enum class ClassId : u32 { None = 0 };

inline Class* class_at(ClassId id) { return reinterpret_cast<Class*>(static_cast<std::uintptr_t>(id)); }
inline ClassId id_of(const Class* type) { return ClassId{static_cast<u32>(reinterpret_cast<std::uintptr_t>(type))}; }

enum class Kind : u8 { Void, Boolean, Byte, Char, Short, Int, Float, Long, Double, Reference };

constexpr Kind kind_of(char descriptor_letter) {
  switch (descriptor_letter) {
    case 'V': return Kind::Void;
    case 'Z': return Kind::Boolean;
    case 'B': return Kind::Byte;
    case 'C': return Kind::Char;
    case 'S': return Kind::Short;
    case 'I': return Kind::Int;
    case 'F': return Kind::Float;
    case 'J': return Kind::Long;
    case 'D': return Kind::Double;
    default: return Kind::Reference;
  }
}
constexpr char letter_of(Kind kind) { return "VZBCSIFJDL"[static_cast<int>(kind)]; }
constexpr unsigned size_shift_of(Kind kind) { return "\0\0\0\1\1\2\2\3\3\2"[static_cast<int>(kind)]; }
constexpr unsigned size_of(Kind kind) { return 1U << size_shift_of(kind); }
// The kind that a value has in a frame, where all small integers are ints.
constexpr Kind widened(Kind kind) { return kind != Kind::Void && kind < Kind::Int ? Kind::Int : kind; }

// One value of any kind, longs and doubles too. A 32-bit value (a reference is one) lies in the low half, and readers
// ignore the high half.
using Slot = u64;

template <class T>
Slot to_slot(T value) {
  if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    return static_cast<u32>(encode(value));
  } else if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<u32>(value);
  } else if constexpr (sizeof(T) == 8) {
    return std::bit_cast<u64>(value);
  } else {
    return static_cast<u32>(value);
  }
}

template <class T>
T from_slot(Slot slot) {
  if constexpr (std::is_pointer_v<T>) {
    return static_cast<T>(decode(Ref{static_cast<u32>(slot)}));
  } else if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<u32>(slot));
  } else if constexpr (sizeof(T) == 8) {
    return std::bit_cast<T>(slot);
  } else {
    return static_cast<T>(static_cast<u32>(slot));
  }
}

constexpr std::size_t align_up(std::size_t size, std::size_t alignment) {
  return (size + alignment - 1) & ~(alignment - 1);
}

}  // namespace jarhost::vm
