// The heap's address ranges:   old generation | survivor 0 | eden | survivor 1
//
// Every young reference is greater than every old one and than null, and eden is next to either survivor, so one
// comparison tells what a minor collection moves. The old generation has addresses for the whole heap and more, so a
// promotion cannot fail.
#pragma once

#include <atomic>

#include "core/vm/heap/object.hpp"

namespace jarhost::vm {

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;
inline constexpr std::size_t kCardSize = std::size_t{1} << kCardShift;

inline std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }
inline Object* object_at(std::uintptr_t address) { return reinterpret_cast<Object*>(address); }

struct Space {
  std::uintptr_t start = 0;
  std::atomic<std::uintptr_t> top = 0;
  std::uintptr_t end = 0;        // Of the part in use for now.
  std::uintptr_t limit = 0;      // Of its addresses.
  std::uintptr_t untouched = 0;  // From here on, or from `top` if that is higher, memory is zero and not resident.
  std::atomic<std::uintptr_t> prefaulted = 0;  // Or resident up to here, since memory was last given back.

  void reserve(std::uintptr_t first, std::size_t size);
  [[nodiscard]] std::size_t used() const { return top.load(std::memory_order_relaxed) - start; }
  [[nodiscard]] std::size_t capacity() const { return end - start; }
  [[nodiscard]] bool holds(std::uintptr_t address) const { return address - start < used(); }

  // Takes between `least` and `size` bytes, and says in `size` how many. 0 if there is no room.
  std::uintptr_t take(std::size_t least, std::size_t& size);
  void zero(std::uintptr_t first, std::size_t size) const;
  // Takes a step towards making the `size` bytes after `top` resident. Any thread may, between collections.
  void prefault(std::size_t size);
  // Forgets the objects from `new_top` on.
  void cut_to(std::uintptr_t new_top);
  // Gives back the memory of the free part, from `first` on.
  void release_from(std::uintptr_t first);
};

struct Spaces {
  Space old;
  Space eden;
  Space survivors[2];
  unsigned occupied = 0;
  Ref first_young = Ref::Null;
  std::size_t old_gaps = 0;  // The bytes that the last compaction left between objects.
  // For each card of the old generation, the object that covers its first byte.
  Ref* covering_objects = nullptr;

  Space& from() { return survivors[occupied]; }
  Space& to() { return survivors[occupied ^ 1]; }
  [[nodiscard]] std::size_t used() const { return old.used() + eden.used() + survivors[occupied].used(); }
  [[nodiscard]] std::uintptr_t limit() const { return survivors[1].limit; }
};

inline Spaces spaces;

bool reserve_spaces(std::size_t old_size, std::size_t eden_size, std::size_t survivor_size);

inline bool is_young(Ref ref) { return ref >= spaces.first_young; }

inline Ref& object_covering(std::uintptr_t card_start) {
  return spaces.covering_objects[(card_start - kHeapBase) >> kCardShift];
}

inline void note_old_object(std::uintptr_t address, std::size_t size) {
  for (std::uintptr_t card = align_up(address, kCardSize); card < address + size; card += kCardSize) {
    object_covering(card) = encode(object_at(address));
  }
}

// Zeroes a side table's bytes, giving back the whole pages among them if they are many.
void clear_table(void* first, std::size_t size);

}  // namespace jarhost::vm
