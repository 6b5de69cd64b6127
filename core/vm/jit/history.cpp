#include "core/vm/jit/history.hpp"

#include "core/vm/loading/loader.hpp"

namespace jarhost::vm::jit {
namespace {

static_assert(static_cast<int>(Reason::Exception) < 8);

u8 bit_of(Reason reason) { return static_cast<u8>(1U << static_cast<u8>(reason)); }
u32 place_of(const Site& site) { return site.code->offset_of(site.insn) / sizeof(Insn); }
Arena& arena_of(const Code& code) { return code.method->holder->home->arena; }

}  // namespace

History& history_of(Code& code) {
  const std::atomic_ref<void*> state{code.jit_state};
  void* history = state.load(std::memory_order_acquire);
  if (history == nullptr) {
    void* fresh = &arena_of(code).make<History>();
    if (state.compare_exchange_strong(history, fresh)) history = fresh;
  }
  return *static_cast<History*>(history);
}

bool has_failed(const Site& site) {
  const auto* history = static_cast<History*>(std::atomic_ref<void*>{site.code->jit_state}.load());
  const u8* failed = history == nullptr ? nullptr : history->failed.load();
  return failed != nullptr && (failed[place_of(site)] & bit_of(site.reason)) != 0;
}

void note_failure(const Site& site) {
  std::atomic<u8*>& failed = history_of(*site.code).failed;
  if (u8* none = nullptr; failed == nullptr) {
    failed.compare_exchange_strong(none, arena_of(*site.code).make_array<u8>(site.code->size / sizeof(Insn)).data());
  }
  failed.load()[place_of(site)] |= bit_of(site.reason);
}

}  // namespace jarhost::vm::jit
