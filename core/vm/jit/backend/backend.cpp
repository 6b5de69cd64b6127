#include "core/vm/jit/backend/backend.hpp"

#include "core/vm/base/text.hpp"
#include "core/vm/jit/backend/emitter.hpp"
#include "core/vm/jit/routines/processor.hpp"
#include "core/vm/jit/runtime/compiled_frames.hpp"

namespace jarhost::vm::jit {
namespace {

// The most code for one method. Only the pages that are written cost memory.
constexpr std::size_t kLargestCode = std::size_t{1} << 20;
// The largest frame, which must fit in the room below Thread::native_stack_limit.
constexpr u32 kLargestFrame = 8 << 10;

}  // namespace

bool initialize_backend(bool write_perf_map) {
  if (!can_run_compiled_code() || !map_code_cache()) return false;
  if (write_perf_map) enable_perf_map();
  generate_stubs();
  handle_null_faults();
  return true;
}

MachineCodePtr generate_code(Graph& graph, Code& root, LoopInsn* loop) {
  thread_local const std::unique_ptr<u8[]> buffer = std::make_unique_for_overwrite<u8[]>(kLargestCode);
  MachineCodePtr code{new MachineCode};
  code->compiled->root = &root;
  code->compiled->loop = loop;
  try {
    CodeEmitter{graph, *code, {buffer.get(), kLargestCode}}.run();
  } catch (const Xbyak::Error& error) {
    if (error != Xbyak::ERR_CODE_IS_TOO_BIG)
      fatal(fmt::format("Cannot encode {}: {}", describe(*root.method), error.what()));
    return nullptr;
  }
  return code->compiled->frame_size <= kLargestFrame ? std::move(code) : nullptr;
}

}  // namespace jarhost::vm::jit
