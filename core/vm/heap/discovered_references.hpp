// The java.lang.ref.Reference objects that a trace has met without following their referents.
#pragma once

#include <array>
#include <vector>

#include "core/vm/base/function_ref.hpp"
#include "core/vm/heap/references.hpp"

namespace jarhost::vm {

inline Ref& referent_slot(Object* reference) { return reference->at<Ref>(reference_referent.offset()); }

// A final reference whose object has been handed to the finalizer holds it strongly.
bool awaits_finalization(Object* reference);

// Says which soft references have gone unused for too long: a second for each free megabyte, as on HotSpot.
class SoftReferencePolicy {
 public:
  explicit SoftReferencePolicy(std::size_t free_bytes);
  [[nodiscard]] bool keeps(Object* reference) const;

  // After each collection.
  static void advance_clock();

 private:
  i64 used_after_;
};

class DiscoveredReferences {
 public:
  struct Trace {
    // Whether the slot's object has been reached; if so, brings the slot up to date.
    FunctionRef<bool(Ref&)> survives;
    // Reaches the slot's object; and everything that follows from those.
    FunctionRef<void(Ref&)> revive;
    FunctionRef<void()> drain;
  };

  void add(Object* reference, Layout layout) { list_of(layout).push_back(reference); }
  // Whether its referent is reached or not.
  void add_to_clear(Object* reference) { to_clear_.push_back(reference); }

  // Once all that is strongly reachable has been reached. Clears references from the strongest kind to the weakest,
  // revives finalizable objects, and makes the references pending.
  void process(const Trace& trace);

 private:
  std::vector<Object*>& list_of(Layout layout) {
    return lists_[static_cast<int>(layout) - static_cast<int>(Layout::SoftReference)];
  }
  void clear_unreached(Layout layout, const Trace& trace);
  void revive_finalizable(const Trace& trace);

  std::array<std::vector<Object*>, 4> lists_;
  std::vector<Object*> to_clear_;
};

}  // namespace jarhost::vm
