// All installed code: how it comes, is kept in step with the heap, and goes.
#include <algorithm>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "core/vm/jit/backend/backend.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/jit/runtime/compiled_frames.hpp"
#include "core/vm/jit/runtime/stubs.hpp"
#include "core/vm/loading/loader.hpp"

namespace jarhost::vm::jit {
namespace {

using CodeState = CompiledMethod::State;
using CodeOfLoader = std::unordered_set<CompiledMethod*>;

// Retired code is worth a walk of all stacks in a minor collection once there is this much.
constexpr std::size_t kRetiredBytesPerSweep = std::size_t{128} << 10;

// Only threads in Java state take the mutex, so a stopped world needs none.
struct CodeRegistry {
  std::mutex mutex;
  std::vector<std::unique_ptr<CompiledMethod>> all;
  std::vector<CompiledMethod*> young;
  std::vector<CompiledMethod*> retired;
  std::unordered_map<const LoopInsn*, CompiledMethod*> loops;
  std::size_t newly_retired_bytes = 0;
  std::atomic<std::size_t> bytes = 0;
};

CodeRegistry& code_registry() {
  static CodeRegistry& registry = *new CodeRegistry;  // Never freed: threads may still run while the process exits.
  return registry;
}

void add_to_word(std::vector<u8>& bytes, u32 offset, u32 amount) {
  u32 word = 0;
  std::memcpy(&word, &bytes[offset], sizeof word);
  word += amount;
  std::memcpy(&bytes[offset], &word, sizeof word);
}

// False if it was retired already.
bool close_entry(CompiledMethod& code) {
  if (code.state != CodeState::Active) return false;
  CodeRegistry& registry = code_registry();
  code.state = CodeState::Retired;
  if (code.loop != nullptr) {
    registry.loops.erase(code.loop);
  } else {
    code.root->method->entry.store(interpreter_bridge(), std::memory_order_release);
    code.root->method->compiled.store(nullptr, std::memory_order_release);
  }
  registry.retired.push_back(&code);
  registry.newly_retired_bytes += code.size;
  return true;
}

void leave_loaders(CompiledMethod& code) {
  for (Loader* loader : std::exchange(code.loaders, {})) {
    auto* codes = static_cast<CodeOfLoader*>(loader->compiled_code);
    codes->erase(&code);
    if (codes->empty()) delete static_cast<CodeOfLoader*>(std::exchange(loader->compiled_code, nullptr));
  }
}

void make_invalid(CompiledMethod& code) {
  retire_code(code);
  code.state = CodeState::Invalid;
  leave_loaders(code);
}

void free_compiled(CompiledMethod& code) {
  CodeRegistry& registry = code_registry();
  code_will_be_freed(code);
  leave_loaders(code);
  free_code(code.start, code.size);
  registry.bytes -= code.size;
  const u32 place = code.place;
  registry.all.back()->place = place;
  std::swap(registry.all[place], registry.all.back());
  registry.all.pop_back();
}

void mark_invalid_frames() {
  for (Thread* thread : all_threads()) {
    for_each_compiled_frame(*thread, [](const CompiledFrame& frame) {
      frame.code().on_stack = true;
      if (frame.code().state == CodeState::Invalid) frame.mark_for_deoptimization();
    });
  }
}

// Frees the retired code that no frame runs.
void sweep_code() {
  CodeRegistry& registry = code_registry();
  registry.newly_retired_bytes = 0;
  if (registry.retired.empty()) return;
  for (CompiledMethod* code : registry.retired) code->on_stack = false;
  mark_invalid_frames();
  std::erase_if(registry.young,
                [](const CompiledMethod* code) { return code->state != CodeState::Active && !code->on_stack; });
  std::erase_if(registry.retired, [](CompiledMethod* code) {
    if (code->on_stack) return false;
    free_compiled(*code);
    return true;
  });
}

struct ConstantChanges {
  bool moved = false;
  bool died = false;
};

ConstantChanges update_constants(CompiledMethod& code, RootVisitor visit) {
  ConstantChanges changes;
  for (Ref& constant : code.constants) {
    const Ref before = constant;
    if (before == Ref::Null) continue;
    visit(constant);
    changes.moved |= constant != before;
    changes.died |= constant == Ref::Null;
  }
  if (changes.moved) {
    for (const auto [offset, constant] : code.embedded)
      write_code(code.start + offset, &code.constants[constant], sizeof(Ref));
  }
  return changes;
}

}  // namespace

void MachineCodeDeleter::operator()(MachineCode* code) const { delete code; }

CompiledMethod* install_code(MachineCodePtr code, std::span<Class* const> classes) {
  CodeRegistry& registry = code_registry();
  CompiledMethod& compiled = *code->compiled;
  Method& method = *compiled.root->method;
  CompiledMethod* former =
      compiled.loop != nullptr ? find_loop_code(*compiled.loop) : static_cast<CompiledMethod*>(method.compiled.load());
  if (former != nullptr) retire_code(*former);

  const std::lock_guard lock{registry.mutex};
  compiled.size = code->bytes.size();
  compiled.start = allocate_code(compiled.size, compiled);
  if (compiled.start == 0) return nullptr;

  compiled.constants.reserve(code->cells.size());
  for (const Ref* cell : code->cells) compiled.constants.push_back(*cell);
  for (const auto [offset, constant] : compiled.embedded)
    std::memcpy(&code->bytes[offset], &compiled.constants[constant], sizeof(Ref));
  for (const u32 offset : code->own_addresses) add_to_word(code->bytes, offset, compiled.start);
  for (const u32 offset : code->stub_distances) add_to_word(code->bytes, offset, -compiled.start);
  write_code(compiled.start, code->bytes.data(), compiled.size);
  finish_writing_code();
  if (has_perf_map()) {
    name_code(compiled.start, compiled.size,
              fmt::format("{}.{}{}", method.holder->name, method.name, compiled.loop != nullptr ? " (loop)" : ""));
  }

  const auto join = [&](Loader& loader) {
    if (loader.permanent) return;
    if (loader.compiled_code == nullptr) loader.compiled_code = new CodeOfLoader;
    if (static_cast<CodeOfLoader*>(loader.compiled_code)->insert(&compiled).second) compiled.loaders.push_back(&loader);
  };
  join(*method.holder->home);
  for (const Class* type : classes) join(*type->home);

  compiled.place = registry.all.size();
  registry.all.push_back(std::move(code->compiled));
  registry.bytes += compiled.size;
  if (!compiled.constants.empty()) registry.young.push_back(&compiled);

  if (compiled.loop != nullptr) {
    registry.loops[compiled.loop] = &compiled;
  } else {
    method.compiled.store(&compiled, std::memory_order_release);
    method.entry.store(compiled.entry(), std::memory_order_release);
  }
  return &compiled;
}

CompiledMethod* find_loop_code(const LoopInsn& loop) {
  CodeRegistry& registry = code_registry();
  const std::lock_guard lock{registry.mutex};
  const auto found = registry.loops.find(&loop);
  return found == registry.loops.end() ? nullptr : found->second;
}

bool has_loop_code(const LoopInsn& loop) { return find_loop_code(loop) != nullptr; }

void retire_code(CompiledMethod& compiled) {
  std::unique_lock lock{code_registry().mutex};
  if (!close_entry(compiled)) return;
  lock.unlock();
  code_was_retired(*compiled.root, compiled.loop);
}

void invalidate_code(CompiledMethod& compiled) {
  if (compiled.state == CodeState::Invalid) return;
  make_invalid(compiled);
  mark_invalid_frames();
}

std::size_t code_cache_bytes() { return code_registry().bytes; }

void visit_code_roots(RootVisitor visit, bool only_young) {
  CodeRegistry& registry = code_registry();
  bool must_sweep = !only_young || registry.newly_retired_bytes >= kRetiredBytesPerSweep;
  const auto update = [&](CompiledMethod& code) {
    const ConstantChanges changes = update_constants(code, visit);
    if (changes.died) make_invalid(code);
    must_sweep |= changes.died;
    return changes.moved;
  };
  if (only_young) {
    // A minor collection moves every young object.
    std::erase_if(registry.young, [&](CompiledMethod* code) { return !update(*code); });
  } else {
    registry.young.clear();
    for (const auto& code : registry.all) {
      update(*code);
      if (!code->constants.empty()) registry.young.push_back(code.get());
    }
  }
  finish_writing_code();
  if (must_sweep) sweep_code();
}

void loaders_will_go(Thread& /*thread*/, std::span<Loader* const> loaders) {
  forget_loaders(loaders);
  bool dropped = false;
  for (const Loader* loader : loaders) {
    for (; loader->compiled_code != nullptr; dropped = true)
      make_invalid(**static_cast<CodeOfLoader*>(loader->compiled_code)->begin());
  }
  if (dropped) sweep_code();
}

}  // namespace jarhost::vm::jit
