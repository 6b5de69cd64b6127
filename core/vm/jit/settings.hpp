// The JIT's options: -Xjarhost:jit-NAME[=VALUE], or the same names in JARHOST_VM.
#pragma once

#include <string>

#include "core/vm/base/values.hpp"

namespace jarhost::vm::jit {

struct Settings {
  bool enabled = true;
  bool eager = false;       // Compile whatever has run once, and wait for it.
  bool wait = false;        // Compile on the thread that asks, which makes a run repeatable.
  bool log = false;         // A line for each compilation and deoptimisation.
  bool perf_map = false;    // Write /tmp/perf-PID.map.
  i32 stress = 0;           // Deoptimise at random, once in about this many checks.
  i32 quick_calls = 120;    // Calls before a method gets quick code, or 0 for none.
  i32 full_calls = 2500;    // Calls of that, and rounds of its loops, before it gets full code.
  i32 limit = INT32_MAX;    // Compile no more than this many methods, to find a bad one by bisection.
  std::string dump;         // Print the IR after each pass for methods whose "class.name" contains this.
  std::string skip_passes;  // Leave out the passes that this names.
};

inline Settings settings;

void read_settings();

}  // namespace jarhost::vm::jit
