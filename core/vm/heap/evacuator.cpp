#include "core/vm/heap/evacuator.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>

#include "core/vm/heap/discovered_references.hpp"
#include "core/vm/heap/filler.hpp"
#include "core/vm/heap/object_slots.hpp"

namespace jarhost::vm {
namespace {

constexpr std::size_t kCopyBufferSize = 32 * kKiB;
constexpr std::size_t kLargestRacedFor = kCopyBufferSize / 32;
// A longer run of slots waits as a whole, which bounds the stack.
constexpr std::ptrdiff_t kSlotsAtOnce = 256;

// A moved object's header holds kForwarded and, in place of its class, the new reference.
std::atomic_ref<u64> header_of(Object* object) { return std::atomic_ref{object->at<u64>(0)}; }
bool is_forwarded(u64 header) { return (header & mark::kTagMask) == mark::kForwarded; }
Ref forwardee(u64 header) { return Ref{static_cast<u32>(header >> 32)}; }

[[gnu::always_inline]] inline void copy_object(Object* to, const Object* from, std::size_t size) {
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
  }
}

void give_back(Space& space, std::uintptr_t start, std::uintptr_t end) {
  const std::size_t size = end - start;
  if (size != 0 && !space.top.compare_exchange_strong(end, start) && &space == &spaces.old) fill_old_gap(start, size);
}

}  // namespace

MovingRange::MovingRange() {
  const Space& lower = spaces.occupied == 0 ? spaces.from() : spaces.eden;
  const Space& upper = spaces.occupied == 0 ? spaces.eden : spaces.from();
  first_ = static_cast<u32>(lower.start >> kRefShift);
  count_ = static_cast<u32>((upper.limit - lower.start) >> kRefShift);
}

bool MovingRange::follow(Ref& cell) const {
  if (!holds(cell)) return true;
  const u64 header = header_of(decode(cell)).load(std::memory_order_relaxed);
  if (is_forwarded(header)) cell = forwardee(header);
  return is_forwarded(header);
}

// 0 if the survivor space is full.
[[gnu::noinline]] std::uintptr_t Evacuator::take_slowly(Space& space, Buffer& buffer, std::size_t size) {
  const bool is_alone = size > kCopyBufferSize / 32;
  if (!is_alone) give_back(space, std::exchange(buffer.top, 0), std::exchange(buffer.end, 0));
  std::size_t taken = is_alone ? size : kCopyBufferSize;
  const std::uintptr_t address = &space == &spaces.old ? space.top.fetch_add(taken) : space.take(size, taken);
  if (is_alone) return address;
  if (address == 0) {
    is_survivor_full_ = true;
  } else {
    buffer = {address + size, address + taken};
  }
  return address;
}

// From the last, so that the first is copied first.
[[gnu::always_inline]] inline void Evacuator::push_slots(Ref* first, Ref* end) {
  while (end != first) {
    --end;
    if (!moving_.holds(*end)) continue;
    __builtin_prefetch(decode(*end), 1);
    slots_.push(end);
  }
}

// An object is copied before it is claimed. The loser of a race leaves its copy behind as garbage, which is whole.
[[gnu::always_inline]] inline Ref Evacuator::evacuate(Ref ref, bool has_turn) {
  Object* object = decode(ref);
  u64 header = header_of(object).load(std::memory_order_acquire);
  if (is_forwarded(header)) return forwardee(header);
  const Class& type = *class_at(ClassId{static_cast<u32>(header >> 32)});
  const std::size_t size = size_in_heap(object, type);
  if (size > kLargestRacedFor && exchange_ != nullptr && !has_turn) [[unlikely]]
    return evacuate_in_turn(ref);
  const auto take = [&](Space & space, Buffer & buffer) __attribute__((always_inline)) {
    return buffer.end - buffer.top >= size ? std::exchange(buffer.top, buffer.top + size)
                                           : take_slowly(space, buffer, size);
  };
  const unsigned age = (header & mark::kAgeMask) >> mark::kAgeShift;
  u64 new_header = header;
  std::uintptr_t address = age < tenuring_age_ && !is_survivor_full_ ? take(spaces.to(), survivor_) : 0;
  if (address != 0) {
    ages_[age + 1] += size;
    new_header += 1U << mark::kAgeShift;
  } else {
    address = take(spaces.old, old_);
    note_old_object(address, size);
  }
  Object* copy = object_at(address);
  copy_object(copy, object, size);
  copy->at<u64>(0) = new_header;
  copied_ += size;

  const u64 forwarding = static_cast<u64>(encode(copy)) << 32 | mark::kForwarded;
  if (exchange_ == nullptr) {
    header_of(object).store(forwarding, std::memory_order_relaxed);
  } else if (!header_of(object).compare_exchange_strong(header, forwarding)) {
    for_each_slot(copy, type, [](Ref& slot) { slot = Ref::Null; });
    if (is_reference_layout(type.layout)) referent_slot(copy) = Ref::Null;
    return forwardee(header);
  }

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

// Every thread might else lose a race for each large array, and the old generation has no room for so many copies.
[[gnu::noinline]] Ref Evacuator::evacuate_in_turn(Ref ref) {
  static std::array<std::mutex, 61> turns;
  const std::lock_guard lock{turns[static_cast<u32>(ref) % turns.size()]};
  return evacuate(ref, true);
}

Ref Evacuator::evacuate_root(Ref ref) { return evacuate(ref); }

// Only a full collection clears soft references.
[[gnu::noinline]] void Evacuator::meet_reference(Object* reference) {
  Ref& referent = referent_slot(reference);
  if (!moving_.holds(referent)) return;
  if (reference->type().layout == Layout::SoftReference || awaits_finalization(reference)) {
    slots_.push(&referent);
  } else {
    discovered_.push_back(reference);
  }
}

bool Evacuator::drain(std::size_t limit) {
  constexpr int kSlotsPerRound = 128;
  while (!slots_.empty() || !long_runs_.empty()) {
    if (copied_ >= limit) return false;
    if (slots_.empty()) {
      SlotRun& run = long_runs_.back();
      Ref* const first = run.first;
      Ref* const end = run.first = std::min(first + kSlotsAtOnce, run.end);
      if (end == run.end) long_runs_.pop_back();
      push_slots(first, end);
    }
    if (exchange_ != nullptr) exchange_->offer(slots_);
    for (int i = 0; i < kSlotsPerRound && !slots_.empty(); ++i) {
      Ref& slot = *slots_.pop();
      slot = evacuate(slot);
      if (slot >= first_young_ && encode(reinterpret_cast<Object*>(&slot)) < first_young_) write_barrier(&slot);
    }
  }
  return true;
}

void Evacuator::scan_old_range(std::uintptr_t start, std::uintptr_t end) {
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

void Evacuator::scan_cards(std::uintptr_t start, std::uintptr_t end) {
  u8* const last = card_of(object_at(align_up(end, kCardSize)));
  for (u8* card = card_of(object_at(start)); card != last; ++card) {
    card = static_cast<u8*>(std::memchr(card, kDirtyCard, last - card));
    if (card == nullptr) return;
    *card = kCleanCard;
    const std::uintptr_t first = (address_of(card) - kCardTableBase) << kCardShift;
    scan_old_range(first, std::min(first + kCardSize, end));
  }
}

void Evacuator::finish(AgeTable& ages) {
  give_back(spaces.to(), survivor_.top, survivor_.end);
  give_back(spaces.old, old_.top, old_.end);
  std::ranges::transform(ages, ages_, ages.begin(), std::plus{});
}

}  // namespace jarhost::vm
