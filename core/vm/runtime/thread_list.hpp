// The list of threads, as thread.cpp and safepoint.cpp share it.
#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

struct ThreadList {
  enum class World : u8 { Running, Stopping, Stopped };

  std::mutex mutex;
  World world = World::Running;
  std::vector<Thread*> threads;
  std::vector<Thread*> arrivals;  // Attached while the world was stopped; they have no roots yet.
  std::deque<u32> free_lock_ids;
  u32 lock_ids_used = 0;
};

ThreadList& thread_list();

}  // namespace jarhost::vm
