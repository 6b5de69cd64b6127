// JNI critical regions, in which native code has an array's address. The thread stays in Native state, so the world
// can stop; only collections are put off, and the heap lends free memory meanwhile.
#pragma once

#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// In Java state, where it is a safepoint. From its end no object moves.
void open_critical_region(Thread& thread);
// In either state.
void close_critical_region();

// While the world is stopped. Gives the open regions a moment to close, and says whether none is left.
bool objects_may_move();

// For a thread that can get no memory without a collection. While one lives no region opens, or they might overlap
// for ever.
class CriticalRegionBar {
 public:
  CriticalRegionBar();
  CriticalRegionBar(const CriticalRegionBar&) = delete;
  CriticalRegionBar& operator=(const CriticalRegionBar&) = delete;
  ~CriticalRegionBar();

  static bool is_down();
};

// Sleeps a little, in Native state.
void give_critical_regions_time(Thread& thread);

}  // namespace jarhost::vm
