// A warm method gets quick code, and a hot one full code. Code that deoptimises stays in use, while the interpreter
// learns about the new paths, until that has cost about as much as compiling it again.
#include "core/vm/jit/policy.hpp"

#include <algorithm>
#include <cstdio>

#include "core/vm/base/text.hpp"
#include "core/vm/jit/backend/backend.hpp"
#include "core/vm/jit/compile_queue.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/jit/runtime/compiled_method.hpp"
#include "core/vm/jit/settings.hpp"

namespace jarhost::vm::jit {
namespace {

constexpr i32 kRoundsToWarm = 600;
constexpr i32 kRoundsToReplace = 10'000;
constexpr i32 kRoundsToEnter = 50;
constexpr i32 kCallsToWait = 200;
constexpr i32 kNeverAgain = 1 << 30;
constexpr int kMostRelearnings = 100;
constexpr int kDropsToCaution = 8;
constexpr int kMostFailures = 4;

#define JARHOST_REASON_NAME(name) #name,
constexpr std::string_view kReasonNames[]{JARHOST_DEOPT_REASONS(JARHOST_REASON_NAME)};
#undef JARHOST_REASON_NAME

bool is_hopeless(const History& history) { return history.failures >= kMostFailures; }

Tier tier_to_begin_with(const Code& code, const History& history) {
  if (settings.eager) return (code.bytecode_size + history.compilations) % 4 == 0 ? Tier::Quick : Tier::Full;
  if (history.tier != Tier::None) return history.tier;
  return settings.quick_calls == 0 ? Tier::Full : Tier::Quick;
}

}  // namespace

int exits_to_bear(const History& history) {
  if (settings.eager) return 1 << std::min(history.relearnings / 2, 14);
  return (history.tier == Tier::Quick ? 12 : 30) * (1 + history.relearnings);
}

void note_relearning(History& history) {
  if (history.relearnings < kMostRelearnings) ++history.relearnings;
}

bool must_be_cautious(const History& history) { return history.compilations - history.relearnings > kDropsToCaution; }

void initialize() {
  read_settings();
  if (initialize_backend(settings.perf_map) || !settings.enabled) return;
  settings.enabled = false;
  std::fputs(
      "jarhost: the JIT is off, so Java runs several times slower: it needs a processor with AVX2 and BMI2, and leave "
      "to make memory executable (see MemoryDenyWriteExecute and SELinux); -Xint hides this notice\n",
      stderr);
}

void start(Thread&) {
  if (settings.enabled) open_compile_queue();
}

i32 method_is_warm(Thread& thread, Code& code) {
  if (!settings.enabled) return kNeverAgain;
  if (code.method->compiled != nullptr) return 0;
  // The first time only starts the count, which leaves cold methods without a history.
  const i32 calls = settings.eager ? 1 : settings.quick_calls != 0 ? settings.quick_calls : settings.full_calls;
  if (code.invocations < static_cast<u32>(calls) && (code.jit_state == nullptr || !history_of(code).is_warm))
    return calls;
  History& history = history_of(code);
  if (is_hopeless(history)) return kNeverAgain;
  request_compilation(thread, code, nullptr, tier_to_begin_with(code, history));
  return code.method->compiled != nullptr ? 0 : kCallsToWait;
}

i32 loop_is_warm(Thread& thread, Code& code, LoopInsn& loop) {
  if (!settings.enabled) return kNeverAgain;
  if (has_loop_code(loop)) return kRoundsToEnter;
  const i32 rounds = settings.eager ? 10 : kRoundsToWarm;
  if (loop.iterations < static_cast<u32>(rounds)) return rounds;
  History& history = history_of(code);
  if (is_hopeless(history)) return kNeverAgain;
  history.is_warm = true;
  if (code.method->compiled == nullptr) request_compilation(thread, code, nullptr, tier_to_begin_with(code, history));
  if (settings.eager || loop.iterations >= kRoundsToReplace) request_compilation(thread, code, &loop, Tier::Full);
  return has_loop_code(loop) ? kRoundsToEnter : rounds;
}

i32 quick_code_is_hot(Code* code, LoopInsn* loop) {
  Thread& thread = *current_thread();
  History& history = history_of(*code);
  history.countdown = settings.eager ? 100 : kCallsToWait * kCallWeight * 8;
  if (loop != nullptr && has_loop_code(*loop)) {
    loop->countdown = 0;
    return 1;
  }
  if (is_hopeless(history)) return 0;
  if (history.tier == Tier::Quick) {
    request_compilation(thread, *code, nullptr, Tier::Full);
  } else if (loop != nullptr) {
    request_compilation(thread, *code, loop, Tier::Full);
  }
  return 0;
}

void did_deoptimize(CompiledMethod& compiled, Code& root, const Site& site) {
  if (site.reason == Reason::Invalidated || site.reason == Reason::Leaves) return;
  if (settings.log) {
    log_line("jit", fmt::format("{} in {}: {} at {}", kReasonNames[static_cast<u8>(site.reason)], name_of(root),
                                name_of(*site.code), site.code->bci_of(site.insn)));
  }
  History& history = history_of(root);
  if (site.reason == Reason::Raises) {
    // Compiling again helps only where the method catches it itself, and only once.
    history.has_new_raises |= !site.code->catches.empty() && !has_failed(site);
    if (!history.has_new_raises) return;
  }
  note_failure(site);
  if (compiled.state != CompiledMethod::State::Active || history.relearnings == kMostRelearnings ||
      is_hopeless(history))
    return;
  if (compiled.loop != nullptr) {
    if (++history.loop_exits < exits_to_bear(history) / 8) return;
    note_relearning(history);
    return retire_code(compiled);
  }
  // A check before a loop costs all of the loop.
  history.method_exits += site.reason == Reason::Hoisted || site.reason == Reason::Predicate ? 10 : 1;
  const int bearable = exits_to_bear(history);
  if (history.method_exits < bearable) return;
  if (settings.wait || history.method_exits > 2 * bearable + 100) return retire_code(compiled);
  request_compilation(*current_thread(), root, nullptr, history.tier);
}

void code_was_retired(Code& root, LoopInsn* loop) {
  if (loop == nullptr && root.method->compiled == nullptr) root.method->countdown = settings.eager ? 1 : kRoundsToEnter;
}

}  // namespace jarhost::vm::jit
