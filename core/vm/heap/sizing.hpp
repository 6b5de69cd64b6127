// How large the spaces are, and when a full collection is due. The heap starts small and pays with memory only where
// collections would otherwise take a noticeable share of the time.
#pragma once

#include <cstddef>

#include "core/vm/heap/scavenger.hpp"

namespace jarhost::vm {

// Changed only while the world is stopped.
class Sizing {
 public:
  // Reads vm_options, and reserves the spaces.
  bool initialize();

  [[nodiscard]] std::size_t max_heap() const { return max_heap_; }
  [[nodiscard]] std::size_t initial_heap() const { return initial_heap_; }
  [[nodiscard]] unsigned tenuring_age() const { return tenuring_age_; }
  [[nodiscard]] std::size_t live_after_last_full() const { return live_; }
  [[nodiscard]] std::size_t free_after_last_full() const;
  [[nodiscard]] std::size_t free_now() const;

  // Too large to be worth copying.
  [[nodiscard]] bool belongs_in_old(std::size_t size) const;
  [[nodiscard]] bool full_collection_is_due() const;
  [[nodiscard]] bool method_area_has_grown(std::size_t bytes) const { return bytes > method_area_threshold_; }

  // For a thread that has taken a piece of eden.
  void prepare_for_survivors() const;

  void before_minor();
  // `seconds` is the collection's processor time.
  void after_minor(const AgeTable& ages, double seconds);
  void after_full(std::size_t method_area_bytes, double seconds, bool was_asked_for);
  // Lets one of the spaces take `size` bytes, if the heap's maximum allows that and leaves room to work in.
  bool make_room(std::size_t size, bool in_old);
  // The same in place of a collection that must be put off.
  bool lend(std::size_t size, bool in_old);

 private:
  // Collections' share of the time, smoothed.
  struct Cost {
    double share = 0;
    double last_end = 0;

    void record(double seconds);
  };

  void apply();
  void fit_old_beside_young() const;

  std::size_t max_heap_ = 0;
  std::size_t initial_heap_ = 0;
  std::size_t least_young_ = 0;
  std::size_t most_young_ = 0;
  std::size_t young_ = 0;
  std::size_t survivor_parts_ = 1;  // A survivor's size, in eighths of eden's.
  // Kept free while large objects keep coming, or their pages would be given back and faulted in again for each.
  std::size_t room_for_large_ = 0;
  std::size_t live_ = 0;
  std::size_t old_threshold_ = 0;
  std::size_t method_area_threshold_ = 0;
  std::size_t young_before_minor_ = 0;
  std::size_t old_before_minor_ = 0;
  double promoted_share_ = 0;  // Of the young generation, by the last minor collection; 0 if that was little.
  unsigned tenuring_age_ = kMaxAge;
  Cost minor_cost_;
  Cost full_cost_;
};

inline Sizing sizing;

}  // namespace jarhost::vm
