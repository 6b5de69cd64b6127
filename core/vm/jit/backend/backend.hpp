// Where the optimiser and its driver meet the backend and the code cache.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "core/vm/jit/ir/graph.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm::jit {

struct CompiledMethod;
struct MachineCode;

struct MachineCodeDeleter {
  void operator()(MachineCode* code) const;
};
using MachineCodePtr = std::unique_ptr<MachineCode, MachineCodeDeleter>;

// Makes the code cache and the stubs. False if this processor cannot run the backend's code.
bool initialize_backend(bool write_perf_map);

// `loop` is where the code replaces an interpreted frame, or null. Runs in Native state, perhaps on several threads:
// it may read classes and methods, but no object and no Node::cell's content. Null if the graph is beyond it.
MachineCodePtr generate_code(Graph& graph, Code& root, LoopInsn* loop);

// In Java state; reaches no safepoint. Makes the code the method's, or the one that try_replace_frame finds for its
// loop, and retires any that was. `classes` are all that it inlined or assumed anything of: it goes when the home of
// one goes, and a frame of it keeps them alive. Null if the cache is full.
CompiledMethod* install_code(MachineCodePtr code, std::span<Class* const> classes);

bool has_loop_code(const LoopInsn& loop);

// In Java state; reaches no safepoint. Nothing enters the code again, but its frames run on. It may be retired already.
void retire_code(CompiledMethod& compiled);
// While the world is stopped. Retires it, and its frames go on in the interpreter when they are returned to.
void invalidate_code(CompiledMethod& compiled);

std::size_t code_cache_bytes();

// The rest is the driver's, for the backend to call.

// In Java state, before the frames are rebuilt; reaches no safepoint. For Exception, the site is the innermost frame's.
void did_deoptimize(CompiledMethod& compiled, Code& root, const Site& site);
// The code is no longer entered, for whatever cause. `root` is still there.
void code_was_retired(Code& root, LoopInsn* loop);
// Just before the record is freed.
void code_will_be_freed(CompiledMethod& compiled);
// First thing in loaders_will_go.
void forget_loaders(std::span<Loader* const> loaders);

}  // namespace jarhost::vm::jit
