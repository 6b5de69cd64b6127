#include "core/vm/jit/backend/backend.hpp"

#include "core/vm/jit/backend/assembler.hpp"
#include "core/vm/jit/runtime/compiled_method.hpp"

namespace jarhost::vm::jit {

bool initialize_backend(bool write_perf_map) {
  const bool is_supported =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  if (!is_supported || !map_code_cache()) return false;
  if (write_perf_map) enable_perf_map();
  generate_stubs();
  return true;
}

MachineCodePtr generate_code(Graph&, Code&, LoopInsn*) { return nullptr; }
std::span<const Routine> routines() { return {}; }

}  // namespace jarhost::vm::jit
