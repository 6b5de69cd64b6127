#include "core/vm/heap/sizing.hpp"

#include <algorithm>
#include <numeric>

#include "core/vm/base/machine.hpp"
#include "core/vm/base/memory.hpp"
#include "core/vm/base/options.hpp"
#include "core/vm/base/text.hpp"
#include "core/vm/heap/spaces.hpp"

namespace jarhost::vm {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr std::uintptr_t kAddressLimit = 0x7fe0'0000;  // ASan's shadow memory begins just above.
#else
constexpr std::uintptr_t kAddressLimit = kHeapLimit;
#endif

constexpr std::size_t kSmallestHeap = 4 * kMiB;
constexpr std::size_t kFirstYoungSize = 5 * kMiB;
constexpr std::size_t kLargestYoungSize = 640 * kMiB;
// The young generation outgrows this only in step with the live set.
constexpr std::size_t kModestYoungSize = 60 * kMiB;
constexpr std::size_t kLeastHeadroom = 10 * kMiB;
constexpr std::size_t kLeastMethodAreaHeadroom = 8 * kMiB;
constexpr std::size_t kMostSurvivorParts = 3;
constexpr std::size_t kMuchPromoted = 16 * kMiB;
constexpr std::size_t kSpaceAlignment = 2 * kMiB;

constexpr double kLongMinorSeconds = 0.1;
constexpr double kDearShare = 0.04;
// Allocation is much quicker in an eden that fits the processor's cache, so a large one must earn its keep.
constexpr double kCheapShare = 0.01;

std::size_t default_max_heap() {
  return static_cast<std::size_t>(static_cast<double>(usable_memory()) * vm_options.heap_percentage / 100);
}

std::size_t less_or_zero(std::size_t amount, std::size_t taken) { return amount - std::min(amount, taken); }

std::size_t young_used() { return spaces.eden.used() + spaces.from().used(); }

}  // namespace

bool Sizing::initialize() {
  const std::size_t wanted =
      vm_options.max_heap != 0 ? vm_options.max_heap : std::max(default_max_heap(), vm_options.initial_heap);
  most_young_ = vm_options.young_size != 0 ? std::max(vm_options.young_size, kMiB / 4) : kLargestYoungSize;
  most_young_ = std::min({most_young_, std::max(wanted, kSmallestHeap) / 2, (kAddressLimit - kHeapBase) / 4});
  const std::size_t eden_size = align_up(most_young_, kSpaceAlignment);
  const std::size_t survivor_size = align_up(most_young_ * kMostSurvivorParts / 10, kSpaceAlignment);
  // Addresses beyond the maximum: for the gaps that promotion leaves, and for reporting that the heap is full.
  const std::size_t slack = align_up(16 * kMiB + most_young_ / 8, kSpaceAlignment);
  const std::size_t addressable = kAddressLimit - kHeapBase - eden_size - 2 * survivor_size - slack - kSpaceAlignment;
  max_heap_ = align_up(std::clamp(wanted, kSmallestHeap, addressable), kSpaceAlignment);

  least_young_ = std::min(most_young_, std::max(kFirstYoungSize, vm_options.initial_heap / 3));
  young_ = least_young_ = vm_options.young_size != 0 ? most_young_ : least_young_;
  initial_heap_ = std::min(max_heap_, std::max(vm_options.initial_heap, young_ + kLeastHeadroom));
  old_threshold_ = initial_heap_ - young_;
  method_area_threshold_ = kLeastMethodAreaHeadroom;
  if (!reserve_spaces(max_heap_ + slack, eden_size, survivor_size)) return false;
  apply();
  return true;
}

std::size_t Sizing::free_after_last_full() const { return std::max<std::size_t>(less_or_zero(max_heap_, live_), 1); }

std::size_t Sizing::free_now() const { return less_or_zero(max_heap_, spaces.used()); }

bool Sizing::belongs_in_old(std::size_t size) const {
  return size > std::min(most_young_, std::max(young_, kModestYoungSize)) / 4;
}

bool Sizing::full_collection_is_due() const { return spaces.old.used() > old_threshold_; }

void Sizing::Cost::record(double seconds) {
  const double now = uptime_seconds();
  share = (share + std::min(1.0, seconds / std::max(now - last_end, 1e-6))) / 2;
  last_end = now;
}

// Page faults would be most of a pause in a growing heap. This way the threads that make it grow take them.
void Sizing::prepare_for_survivors() const {
  if (promoted_share_ == 0) return;
  spaces.old.prefault(static_cast<std::size_t>(promoted_share_ * static_cast<double>(young_used())));
  spaces.to().prefault(std::min(spaces.eden.used(), spaces.to().capacity()));
}

void Sizing::before_minor() {
  young_before_minor_ = young_used();
  old_before_minor_ = spaces.old.used();
}

void Sizing::after_minor(const AgeTable& ages, double seconds) {
  const std::size_t promoted = spaces.old.used() - old_before_minor_;
  promoted_share_ =
      promoted < kMuchPromoted ? 0 : static_cast<double>(promoted) / static_cast<double>(young_before_minor_);
  minor_cost_.record(seconds);
  if (seconds > kLongMinorSeconds) {
    // Much survives, so a larger eden would only make the pauses longer.
    young_ = std::max({young_ / 2, std::min(young_, kModestYoungSize), least_young_});
  } else if (minor_cost_.share > kDearShare) {
    const std::size_t in_step = seconds < kLongMinorSeconds / 2 ? spaces.old.used() / 2 : 0;
    const std::size_t ceiling = std::max({kModestYoungSize, in_step, least_young_});
    young_ = std::max(young_, std::min({young_ * 2, ceiling, most_young_}));
    minor_cost_.share /= 2;
  } else if (minor_cost_.share < kCheapShare) {
    young_ = std::max({young_ * 3 / 4, std::min(young_, room_for_large_), least_young_});
  }

  const std::size_t capacity = spaces.from().capacity();
  const std::size_t survived = std::accumulate(ages.begin(), ages.end(), std::size_t{0});
  if (survived > capacity * 7 / 8) survivor_parts_ = std::min(survivor_parts_ + 1, kMostSurvivorParts);
  if (survived < capacity / 4) survivor_parts_ = std::max<std::size_t>(survivor_parts_ - 1, 1);
  apply();

  // Survivors are copied again and again, so those that stay young are kept to a small part of eden.
  const std::size_t target = spaces.eden.capacity() / 32;
  std::size_t total = 0;
  for (tenuring_age_ = 1; tenuring_age_ < kMaxAge; ++tenuring_age_) {
    total += ages[tenuring_age_];
    if (total > target) break;
  }
}

void Sizing::after_full(std::size_t method_area_bytes, double seconds, bool was_asked_for) {
  live_ = spaces.old.used();
  if (was_asked_for) {
    young_ = std::max(young_ / 2, least_young_);
    room_for_large_ = 0;
    promoted_share_ = 0;
  } else {
    full_cost_.record(seconds);
  }
  const std::size_t headroom =
      std::max({live_ / 2, kLeastHeadroom, room_for_large_}) * (full_cost_.share > kDearShare ? 2 : 1);
  const std::size_t free = less_or_zero(max_heap_, live_);
  old_threshold_ = std::max(live_ + headroom, less_or_zero(initial_heap_, young_));
  old_threshold_ = std::min(old_threshold_, live_ + free - std::min(young_, free / 3));
  method_area_threshold_ = method_area_bytes + std::max({kLeastMethodAreaHeadroom, method_area_bytes / 2, live_ / 8});
  apply();
  spaces.old.release_from(was_asked_for ? 0 : spaces.old.end);
  if (was_asked_for) {
    for (Space* space : {&spaces.eden, &spaces.from(), &spaces.to()}) space->release_from(space->start + kMiB / 4);
  }
}

// Eden ends where its promotion would take the heap past its maximum.
void Sizing::apply() {
  const std::size_t eden = std::min(young_ * 8 / 10, free_now());
  spaces.eden.end = spaces.eden.top + (eden & ~(kPageSize - 1));
  spaces.eden.release_from(spaces.eden.end);
  for (Space& survivor : spaces.survivors) {
    survivor.end = std::max(survivor.top.load(), survivor.start + (eden * survivor_parts_ / 8 & ~(kPageSize - 1)));
    survivor.release_from(survivor.start + eden * kMostSurvivorParts / 8);
  }
  fit_old_beside_young();
}

// Else a promotion could run past the old generation's addresses.
void Sizing::fit_old_beside_young() const {
  const std::size_t beside_young = less_or_zero(max_heap_, spaces.eden.capacity() + spaces.from().used());
  spaces.old.end = std::max(spaces.old.top.load(), spaces.old.start + std::min(old_threshold_, beside_young));
}

bool Sizing::lend(std::size_t size, bool in_old) {
  constexpr std::size_t kLoan = 4 * kMiB;
  if (in_old) return make_room(size, true);
  const std::size_t room = std::min(free_now(), spaces.eden.limit - spaces.eden.top);
  spaces.eden.end = std::max(spaces.eden.end, spaces.eden.top + (std::min(room, size + kLoan) & ~(kPageSize - 1)));
  fit_old_beside_young();
  return spaces.eden.end - spaces.eden.top >= size;
}

bool Sizing::make_room(std::size_t size, bool in_old) {
  // With less than this free, the program would do little but collect.
  const std::size_t working_room = max_heap_ / 64;
  if (spaces.used() + size + working_room > max_heap_) return false;
  room_for_large_ = std::max(room_for_large_ * 3 / 4, std::min(size * 4, kModestYoungSize));
  if (in_old) {
    const std::size_t others = spaces.old.used() + size + spaces.from().used();
    spaces.eden.end = std::min(spaces.eden.end, spaces.eden.start + ((max_heap_ - others) & ~(kPageSize - 1)));
    spaces.eden.end = std::max(spaces.eden.end, spaces.eden.top.load());
    spaces.old.end = std::max(spaces.old.end, spaces.old.top + size);
    old_threshold_ = std::min(old_threshold_ + size, max_heap_ - working_room);
  } else if (size > spaces.eden.capacity() / 2) {
    young_ = std::max(young_, std::min(most_young_, size * 5 / 2));
    apply();
  }
  return true;
}

}  // namespace jarhost::vm
