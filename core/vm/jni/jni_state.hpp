// What JNI keeps for each thread. Local references are the thread's handles; a frame is a stretch of them.
#pragma once

#include <vector>

#include "core/vm/heap/critical_regions.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

struct LocalFrame {
  Ref* base = nullptr;
  std::size_t first_free_cell = 0;  // In JniState::free_cells.
  std::size_t first_pushed = 0;     // In JniState::pushed_frames: PopLocalFrame cannot go below this.
};

struct JniState {
  LocalFrame frame;
  std::vector<LocalFrame> pushed_frames;  // Those that PushLocalFrame has covered.
  std::vector<Ref*> free_cells;           // Deleted from the middle of their frame.
  std::vector<Ref*> entered_monitors;     // Global roots.
  int critical_depth = 0;                 // Arrays whose address it holds.

  void release_critical_down_to(int depth) {
    if (critical_depth <= depth) return;
    critical_depth = depth;
    if (depth == 0) close_critical_region();
  }
};

inline JniState& jni_state_of(Thread& thread) { return *static_cast<JniState*>(thread.jni_state); }

// Around a call into native code: frees the local references and critical arrays that it leaves behind.
class NativeCallFrame {
 public:
  explicit NativeCallFrame(Thread& thread) : thread_(thread), state_(jni_state_of(thread)), outer_(state_.frame) {
    // Field by field: a copy of the whole would stall on the narrower stores just before it.
    state_.frame.base = own_.base = thread.handle_top;
    state_.frame.first_free_cell = own_.first_free_cell = state_.free_cells.size();
    state_.frame.first_pushed = own_.first_pushed = state_.pushed_frames.size();
  }
  NativeCallFrame(const NativeCallFrame&) = delete;
  NativeCallFrame& operator=(const NativeCallFrame&) = delete;
  ~NativeCallFrame() {
    thread_.handle_top = own_.base;
    state_.free_cells.resize(own_.first_free_cell);
    state_.pushed_frames.resize(own_.first_pushed);
    state_.release_critical_down_to(outer_critical_depth_);
    state_.frame = outer_;
  }

 private:
  Thread& thread_;
  JniState& state_;
  LocalFrame outer_;
  LocalFrame own_;
  int outer_critical_depth_ = state_.critical_depth;
};

}  // namespace jarhost::vm
