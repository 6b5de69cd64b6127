// One thread's part in a minor collection. It copies depth first, so that an object lands near those it refers to.
#pragma once

#include <vector>

#include "core/vm/heap/scavenger.hpp"
#include "core/vm/heap/spaces.hpp"
#include "core/vm/heap/workers.hpp"

namespace jarhost::vm {

// The references into eden and the occupied survivor.
class MovingRange {
 public:
  MovingRange();
  [[nodiscard]] bool holds(Ref ref) const { return static_cast<u32>(ref) - first_ < count_; }

  // Brings the cell up to date. False if its object has not been reached.
  bool follow(Ref& cell) const;

 private:
  u32 first_;
  u32 count_;
};

class Evacuator {
 public:
  explicit Evacuator(unsigned tenuring_age) : tenuring_age_(tenuring_age) {}

  // From here on, other threads may be copying the same objects.
  void share_with(WorkExchange<Ref*>* exchange) { exchange_ = exchange; }

  // The first moves the object at once; the second leaves a slot in the heap for drain().
  void update_root(Ref& cell) {
    if (moving_.holds(cell)) cell = evacuate_root(cell);
  }
  void update_slot(Ref& slot) {
    if (moving_.holds(slot)) slots_.push(&slot);
  }
  // Cleans the dirty cards of a part of the old generation that starts at a card.
  void scan_cards(std::uintptr_t start, std::uintptr_t end);

  // False if it has stopped early, having copied `limit` bytes in all.
  bool drain(std::size_t limit = ~std::size_t{0});
  bool refill() { return exchange_->refill(slots_); }

  // Gives back its buffers, and adds its part to the totals.
  void finish(AgeTable& ages);
  std::vector<Object*>& discovered() { return discovered_; }

 private:
  // A thread copies into pieces of a space that it has to itself.
  struct Buffer {
    std::uintptr_t top = 0;
    std::uintptr_t end = 0;
  };
  struct SlotRun {
    Ref* first;
    Ref* end;
  };

  std::uintptr_t take_slowly(Space& space, Buffer& buffer, std::size_t size);
  Ref evacuate(Ref ref, bool has_turn = false);
  Ref evacuate_in_turn(Ref ref);
  Ref evacuate_root(Ref ref);
  void push_slots(Ref* first, Ref* end);
  void meet_reference(Object* reference);
  void scan_old_range(std::uintptr_t start, std::uintptr_t end);

  const unsigned tenuring_age_;
  const MovingRange moving_;
  const Ref first_young_ = spaces.first_young;
  Buffer survivor_;
  Buffer old_;
  bool is_survivor_full_ = false;
  std::size_t copied_ = 0;
  WorkStack<Ref*> slots_;
  std::vector<SlotRun> long_runs_;
  WorkExchange<Ref*>* exchange_ = nullptr;
  std::vector<Object*> discovered_;
  AgeTable ages_{};
};

}  // namespace jarhost::vm
