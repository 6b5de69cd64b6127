// The layout of objects and arrays, and the one write barrier.
// A raw Object* is good only until the next call that takes a Thread&; hold a Handle across those.
#pragma once

#include <atomic>
#include <span>

#include "core/vm/base/values.hpp"

namespace jarhost::vm {

// The first half of a header: bits 0-1 say what bits 6-31 hold, and bits 2-5 are the age.
namespace mark {
inline constexpr u32 kTagMask = 3;
inline constexpr u32 kUnlocked = 0;   // The identity hash, or 0 before one is asked for.
inline constexpr u32 kThin = 1;       // The owner's Thread::lock_word, plus kRecursion for each further entry.
inline constexpr u32 kInflated = 2;   // The number of a Monitor, which holds the hash too.
inline constexpr u32 kForwarded = 3;  // Only during a collection.
inline constexpr unsigned kAgeShift = 2;
inline constexpr u32 kAgeMask = 15U << kAgeShift;
inline constexpr unsigned kPayloadShift = 6;
inline constexpr u32 kRecursion = 1U << kPayloadShift;
inline constexpr u32 kRecursionMask = 255U << kPayloadShift;
inline constexpr unsigned kOwnerShift = 14;
}  // namespace mark

inline constexpr u8 kCleanCard = 0;
inline constexpr u8 kDirtyCard = 1;

inline u8* card_of(const void* address) {
  return reinterpret_cast<u8*>(kCardTableBase + (reinterpret_cast<std::uintptr_t>(address) >> kCardShift));
}

// Follows every store of a reference into the heap, with no safepoint between. The card is the slot's, not the
// header's.
inline void write_barrier(const Ref* slot) { *card_of(slot) = kDirtyCard; }
inline void write_barrier(const Ref* first, std::size_t count) {
  if (count != 0) __builtin_memset(card_of(first), kDirtyCard, card_of(first + count - 1) - card_of(first) + 1);
}
inline void store_ref(Ref& slot, Ref value) {
  slot = value;
  write_barrier(&slot);
}

struct Object {
  std::atomic<u32> mark;
  ClassId class_id;

  [[nodiscard]] Class& type() const { return *class_at(class_id); }

  template <class T>
  T& at(std::size_t offset) {
    return *reinterpret_cast<T*>(reinterpret_cast<char*>(this) + offset);
  }
  Object* ref_at(std::size_t offset) { return decode(at<Ref>(offset)); }
  void set_ref_at(std::size_t offset, const Object* value) { store_ref(at<Ref>(offset), encode(value)); }

  // Plain accesses to a field or element whose kind is known only at run time.
  Slot load(std::size_t offset, Kind kind) {
    switch (kind) {
      case Kind::Boolean:
      case Kind::Byte: return to_slot(at<i8>(offset));
      case Kind::Char: return at<u16>(offset);
      case Kind::Short: return to_slot(at<i16>(offset));
      case Kind::Long:
      case Kind::Double: return at<u64>(offset);
      default: return at<u32>(offset);
    }
  }
  void store(std::size_t offset, Kind kind, Slot value) {
    switch (kind) {
      case Kind::Boolean: at<u8>(offset) = value & 1; break;
      case Kind::Byte: at<u8>(offset) = static_cast<u8>(value); break;
      case Kind::Char:
      case Kind::Short: at<u16>(offset) = static_cast<u16>(value); break;
      case Kind::Long:
      case Kind::Double: at<u64>(offset) = value; break;
      case Kind::Reference: store_ref(at<Ref>(offset), from_slot<Ref>(value)); break;
      default: at<u32>(offset) = static_cast<u32>(value); break;
    }
  }
};

inline constexpr u32 kObjectHeaderSize = 8;
inline constexpr u32 kArrayLengthOffset = 8;
inline constexpr u32 kArrayDataOffset = 16;

struct Array : Object {
  i32 length;

  template <class T>
  T* data() {
    return &at<T>(kArrayDataOffset);
  }
  template <class T>
  std::span<T> elements() {
    return {data<T>(), static_cast<std::size_t>(length)};
  }
  Object* get(i32 index) { return decode(data<Ref>()[index]); }
  void set(i32 index, const Object* value) { store_ref(data<Ref>()[index], encode(value)); }
};

// Fields that the VM adds come first in their class, so these two have fixed offsets.
inline constexpr u32 kMirrorClassOffset = 8;   // java.lang.Class: the ClassId that it stands for.
inline constexpr u32 kLoaderRecordOffset = 8;  // java.lang.ClassLoader: its Loader*, or null until it is first used.

inline Class& class_of_mirror(Object* mirror) { return *class_at(mirror->at<ClassId>(kMirrorClassOffset)); }

}  // namespace jarhost::vm
