// The heap in figures, for Runtime and the management beans. Nothing here reaches a safepoint.
#pragma once

#include <cstddef>

#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

struct SpaceUsage {
  std::size_t initial = 0;
  std::size_t used = 0;
  std::size_t committed = 0;
  std::size_t max = 0;
  std::size_t peak_used = 0;
  std::size_t used_after_collection = 0;
};

struct CollectorUsage {
  u64 count = 0;
  u64 nanos = 0;
  u64 longest_nanos = 0;
};

struct HeapUsage {
  SpaceUsage eden;
  SpaceUsage survivor;
  SpaceUsage old;
  SpaceUsage total;  // Runtime's totalMemory is `committed`, and freeMemory is that less `used`.
  CollectorUsage minor;
  CollectorUsage full;
  double last_full_uptime = 0;  // In seconds; for JVM_MaxObjectInspectionAge.
};

HeapUsage heap_usage();

// Approximate for a thread that is running.
u64 bytes_allocated_by(const Thread& thread);

}  // namespace jarhost::vm
