// Invariant, between collections: an old slot that refers to a young object lies in a dirty card.
#include "core/vm/heap/scavenger.hpp"

#include <algorithm>
#include <mutex>

#include "core/vm/heap/discovered_references.hpp"
#include "core/vm/heap/evacuator.hpp"
#include "core/vm/heap/roots.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/loading/loader.hpp"

namespace jarhost::vm {
namespace {

constexpr std::size_t kBytesCopiedAlone = kMiB;
constexpr std::size_t kCardStripe = 256 * kKiB;

class Scavenge {
 public:
  explicit Scavenge(unsigned tenuring_age) : tenuring_age_(tenuring_age), leader_(tenuring_age) {}

  AgeTable run() {
    // Promoted objects will share the last card, so it must be cleaned before they dirty it.
    leader_.scan_cards(cards_end_, spaces.old.top);
    scan_roots();
    if (!trace(leader_, has_helpers() ? kBytesCopiedAlone : ~std::size_t{0})) trace_in_parallel();
    process_references();
    const auto sweep = [this](Ref& cell) {
      if (!moving_.follow(cell)) cell = Ref::Null;
    };
    visit_weak_roots(sweep);
    visit_interned_strings(sweep, true);

    leader_.finish(ages_);
    spaces.eden.cut_to(spaces.eden.start);
    spaces.from().cut_to(spaces.from().start);
    spaces.occupied ^= 1;
    return ages_;
  }

 private:
  void scan_roots() {
    const auto update = [this](Ref& cell) { leader_.update_root(cell); };
    for (Thread* thread : all_threads()) visit_thread_roots(*thread, update);
    visit_shared_roots(update);
    jit::visit_code_roots(update, true);
    for_each_loader([&](Loader& loader) {
      if (!loader.may_hold_young) return;
      bool holds_young = false;
      loader.visit_roots([&](Ref& cell) {
        update(cell);
        holds_young |= is_young(cell);
      });
      loader.may_hold_young = holds_young;
    });
  }

  // Takes stripes of cards until none is left. False if it has stopped early, having copied `limit` bytes.
  bool trace(Evacuator& evacuator, std::size_t limit) {
    while (evacuator.drain(limit)) {
      const std::uintptr_t start = next_stripe_.fetch_add(kCardStripe, std::memory_order_relaxed);
      if (start >= cards_end_) return true;
      evacuator.scan_cards(start, std::min(start + kCardStripe, cards_end_));
    }
    return false;
  }

  void trace_in_parallel() {
    WorkExchange<Ref*> exchange;
    const auto take_part = [&](Evacuator& evacuator) {
      evacuator.share_with(&exchange);
      trace(evacuator, ~std::size_t{0});
      while (evacuator.refill()) evacuator.drain();
      evacuator.share_with(nullptr);
    };
    std::mutex results_mutex;
    exchange.join();
    run_with_helpers([&] { take_part(leader_); },
                     [&] {
                       Evacuator helper{tenuring_age_};
                       exchange.join();
                       take_part(helper);
                       const std::lock_guard lock{results_mutex};
                       helper.finish(ages_);
                       take_discovered(helper);
                     });
  }

  void take_discovered(Evacuator& evacuator) {
    for (Object* reference : evacuator.discovered()) references_.add(reference, reference->type().layout);
    evacuator.discovered().clear();
  }

  void process_references() {
    const auto survives = [this](Ref& slot) {
      if (!moving_.follow(slot)) return false;
      if (is_young(slot)) write_barrier(&slot);
      return true;
    };
    const auto drain = [this] {
      leader_.drain();
      take_discovered(leader_);
    };
    drain();
    references_.process({survives, [this](Ref& slot) { leader_.update_slot(slot); }, drain});
  }

  const unsigned tenuring_age_;
  const MovingRange moving_;
  const std::uintptr_t cards_end_ = spaces.old.top & ~(kCardSize - 1);
  std::atomic<std::uintptr_t> next_stripe_ = spaces.old.start;
  Evacuator leader_;
  DiscoveredReferences references_;
  AgeTable ages_{};
};

}  // namespace

AgeTable scavenge(unsigned tenuring_age) { return Scavenge{tenuring_age}.run(); }

}  // namespace jarhost::vm
