// Copies the live young objects, depth first, so that an object lands near those it refers to.
// Invariant, between collections: an old slot that refers to a young object lies in a dirty card.
#include "core/vm/heap/scavenger.hpp"

#include <algorithm>
#include <cstring>

#include "core/vm/heap/discovered_references.hpp"
#include "core/vm/heap/object_slots.hpp"
#include "core/vm/heap/roots.hpp"
#include "core/vm/heap/spaces.hpp"
#include "core/vm/heap/work_stack.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/loading/loader.hpp"

namespace jarhost::vm {
namespace {

class Scavenger {
 public:
  explicit Scavenger(unsigned tenuring_age) : tenuring_age_(tenuring_age) {
    const Space& lower = spaces.occupied == 0 ? spaces.from() : spaces.eden;
    const Space& upper = spaces.occupied == 0 ? spaces.eden : spaces.from();
    first_moving_ = static_cast<u32>(lower.start >> kRefShift);
    moving_count_ = static_cast<u32>((upper.limit - lower.start) >> kRefShift);
  }

  AgeTable run() {
    scan_dirty_cards();
    scan_roots();
    const auto survives = [this](Ref& slot) {
      if (!follow_if_moved(slot)) return false;
      remember(slot);
      return true;
    };
    references_.process({survives, [this](Ref& slot) { update_slot(slot); }, [this] { drain(); }});
    const auto sweep = [this](Ref& cell) {
      if (!follow_if_moved(cell)) cell = Ref::Null;
    };
    visit_weak_roots(sweep);
    visit_interned_strings(sweep, true);

    spaces.old.top = old_top_;
    spaces.to().top = survivor_top_;
    spaces.eden.cut_to(spaces.eden.start);
    spaces.from().cut_to(spaces.from().start);
    spaces.occupied ^= 1;
    return ages_;
  }

 private:
  // A longer run of slots waits as a whole, which bounds the stack.
  static constexpr std::ptrdiff_t kSlotsAtOnce = 256;
  struct SlotRun {
    Ref* first;
    Ref* end;
  };

  [[nodiscard]] bool moves(Ref ref) const { return static_cast<u32>(ref) - first_moving_ < moving_count_; }

  // A moved object's header holds kForwarded and, in place of its class, the new reference.
  static bool is_forwarded(const Object* object) {
    return (object->mark.load(std::memory_order_relaxed) & mark::kTagMask) == mark::kForwarded;
  }
  static Ref forwardee(const Object* object) { return Ref{static_cast<u32>(object->class_id)}; }

  bool follow_if_moved(Ref& cell) const {
    if (!moves(cell)) return true;
    if (!is_forwarded(decode(cell))) return false;
    cell = forwardee(decode(cell));
    return true;
  }

  // A young slot's card is never read, so it may as well be written.
  void remember(Ref& slot) const {
    if (slot >= first_young_) write_barrier(&slot);
  }

  static void copy_words(std::uintptr_t to, const Object* from, std::size_t size) {
    auto* target = reinterpret_cast<char*>(to);
    const auto* source = reinterpret_cast<const char*>(from);
    if (size > 64) {
      std::memcpy(target, source, size);
    } else if (size > 32) {
      std::memcpy(target, source, 32);
      std::memcpy(target + size - 32, source + size - 32, 32);
    } else if (size >= 16) {
      std::memcpy(target, source, 16);
      std::memcpy(target + size - 16, source + size - 16, 16);
    } else {
      std::memcpy(target, source, 8);
    }
  }

  [[gnu::always_inline]] Ref evacuate(Ref ref) {
    Object* object = decode(ref);
    if (is_forwarded(object)) return forwardee(object);
    const Class& type = object->type();
    const std::size_t size = size_in_heap(object, type);
    u32 mark_word = object->mark.load(std::memory_order_relaxed);
    const unsigned age = (mark_word & mark::kAgeMask) >> mark::kAgeShift;
    std::uintptr_t address = survivor_top_;
    if (age < tenuring_age_ && address + size <= survivor_end_) {
      survivor_top_ += size;
      ages_[age + 1] += size;
      mark_word += 1U << mark::kAgeShift;
    } else {
      address = old_top_;
      old_top_ += size;
      note_old_object(address, size);
    }
    copy_words(address, object, size);
    Object* copy = object_at(address);
    copy->mark.store(mark_word, std::memory_order_relaxed);
    object->mark.store(mark::kForwarded, std::memory_order_relaxed);
    object->class_id = ClassId{static_cast<u32>(encode(copy))};

    for_each_slot_run(
        copy, type, [this](Ref * first, Ref * end) __attribute__((always_inline)) {
          if (end - first > kSlotsAtOnce) [[unlikely]] {
            long_runs_.push_back({first, end});
          } else {
            push_slots(first, end);
          }
        });
    if (is_reference_layout(type.layout)) [[unlikely]]
      meet_reference(copy);
    return encode(copy);
  }

  // From the last, so that the first is copied first.
  [[gnu::always_inline]] void push_slots(Ref* first, Ref* end) {
    while (end != first) {
      --end;
      if (!moves(*end)) continue;
      __builtin_prefetch(decode(*end), 1);
      slots_.push(end);
    }
  }

  // Only a full collection clears soft references.
  [[gnu::noinline]] void meet_reference(Object* reference) {
    Ref& referent = referent_slot(reference);
    if (!moves(referent)) return;
    const Layout layout = reference->type().layout;
    if (layout == Layout::SoftReference || awaits_finalization(reference)) {
      slots_.push(&referent);
    } else {
      references_.add(reference, layout);
    }
  }

  void update_slot(Ref& slot) {
    if (moves(slot)) slots_.push(&slot);
  }

  [[gnu::noinline]] void update_root(Ref& cell) {
    if (moves(cell)) cell = evacuate(cell);
  }

  void drain() {
    for (;;) {
      while (!slots_.empty()) {
        Ref& slot = *slots_.pop();
        slot = evacuate(slot);
        remember(slot);
      }
      if (long_runs_.empty()) return;
      SlotRun& run = long_runs_.back();
      Ref* const first = run.first;
      Ref* const end = run.first = std::min(first + kSlotsAtOnce, run.end);
      if (end == run.end) long_runs_.pop_back();
      push_slots(first, end);
    }
  }

  void scan_old_range(std::uintptr_t start, std::uintptr_t end) {
    Ref* const low = reinterpret_cast<Ref*>(start);
    Ref* const high = reinterpret_cast<Ref*>(end);
    for (std::uintptr_t address = address_of(decode(object_covering(start))); address < end;) {
      Object* object = object_at(address);
      const Class& type = object->type();
      for_each_slot_run(object, type, [&](Ref* first, Ref* last) {
        if (first < high && last > low) push_slots(std::max(first, low), std::min(last, high));
      });
      if (is_reference_layout(type.layout)) [[unlikely]] {
        if (&referent_slot(object) >= low && &referent_slot(object) < high) meet_reference(object);
      }
      address += size_in_heap(object, type);
    }
  }

  // From the top down: promoted objects share the last card, and it must not be cleaned after they have dirtied it.
  void scan_dirty_cards() {
    const std::uintptr_t old_end = old_top_;
    const u8* const first = card_of(object_at(spaces.old.start));
    for (u8* card = card_of(object_at(align_up(old_end, kCardSize))); card != first;) {
      if (address_of(card) % 32 == 0) {
        const auto* words = reinterpret_cast<const u64*>(card);
        if ((words[-1] | words[-2] | words[-3] | words[-4]) == 0) {
          card -= 32;
          continue;
        }
      }
      if (*--card == kCleanCard) continue;
      *card = kCleanCard;
      const std::uintptr_t start = (address_of(card) - kCardTableBase) << kCardShift;
      scan_old_range(start, std::min(start + kCardSize, old_end));
      if (slots_.size() >= 64) drain();
    }
  }

  void scan_roots() {
    const auto update = [this](Ref& cell) { update_root(cell); };
    for (Thread* thread : all_threads()) visit_thread_roots(*thread, update);
    visit_shared_roots(update);
    jit::visit_code_roots(update, true);
    for_each_loader([this](Loader& loader) {
      if (!loader.may_hold_young) return;
      bool holds_young = false;
      loader.visit_roots([&](Ref& cell) {
        if (moves(cell)) update_root(cell);
        holds_young |= is_young(cell);
      });
      loader.may_hold_young = holds_young;
    });
    drain();
  }

  const unsigned tenuring_age_;
  const Ref first_young_ = spaces.first_young;
  u32 first_moving_;
  u32 moving_count_;
  std::uintptr_t old_top_ = spaces.old.top;
  std::uintptr_t survivor_top_ = spaces.to().start;
  const std::uintptr_t survivor_end_ = spaces.to().end;
  WorkStack<Ref*> slots_;
  std::vector<SlotRun> long_runs_;
  DiscoveredReferences references_;
  AgeTable ages_{};
};

}  // namespace

AgeTable scavenge(unsigned tenuring_age) { return Scavenger{tenuring_age}.run(); }

}  // namespace jarhost::vm
