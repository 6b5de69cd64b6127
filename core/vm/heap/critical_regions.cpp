#include "core/vm/heap/critical_regions.hpp"

#include <atomic>
#include <chrono>
#include <thread>

#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm {
namespace {

std::atomic<int> open_critical_regions = 0;
std::atomic<int> critical_region_bars = 0;
// A collection has waited for the present regions in vain, so the next need not.
std::atomic<bool> critical_regions_linger = false;

}  // namespace

void open_critical_region(Thread& thread) {
  while (CriticalRegionBar::is_down()) give_critical_regions_time(thread);
  if (open_critical_regions++ == 0) critical_regions_linger.store(false, std::memory_order_relaxed);
}

void close_critical_region() { --open_critical_regions; }

bool objects_may_move() {
  constexpr int kLooks = 100;
  constexpr std::chrono::microseconds kBetweenLooks{50};
  for (int look = 0; open_critical_regions != 0; ++look) {
    if (look == kLooks) critical_regions_linger = true;
    if (critical_regions_linger) return false;
    std::this_thread::sleep_for(kBetweenLooks);
  }
  return true;
}

CriticalRegionBar::CriticalRegionBar() { ++critical_region_bars; }
CriticalRegionBar::~CriticalRegionBar() { --critical_region_bars; }
bool CriticalRegionBar::is_down() { return critical_region_bars != 0; }

void give_critical_regions_time(Thread& thread) {
  const InNative in_native{thread};
  std::this_thread::sleep_for(std::chrono::milliseconds{1});
}

}  // namespace jarhost::vm
