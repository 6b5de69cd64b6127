#include "core/vm/interpreter/liveness.hpp"

#include <algorithm>
#include <vector>

#include "core/vm/loading/loader.hpp"

namespace jarhost::vm {
namespace {

// One row for each instruction: the live registers, then those of them that are references.
struct LivenessTable {
  std::span<const u32> offsets;
  const u64* rows;
};

std::size_t words_per_set(const Code& code) { return code.register_count / 64 + 1; }

std::size_t row_number(std::span<const u32> offsets, u32 offset) {
  return std::ranges::lower_bound(offsets, offset) - offsets.begin();
}

class LivenessAnalysis {
 public:
  explicit LivenessAnalysis(const Code& code) : code_(code), words_(words_per_set(code)), live_(2 * words_) {
    for (const Insn* insn = code.first; insn != code.end(); insn = insn->next())
      offsets_.push_back(code.offset_of(insn));
    rows_.resize(offsets_.size() * live_.size());
  }

  const LivenessTable& run(Arena& arena) {
    for (bool changed = true; changed;) {
      changed = looks_back_ = false;
      for (std::size_t i = offsets_.size(); i-- > 0;) changed |= update(i);
      changed &= looks_back_;
    }
    return arena.make<LivenessTable>() = {arena.copy<u32>(offsets_), arena.copy<u64>(rows_).data()};
  }

 private:
  void merge(std::size_t from, std::size_t row) {
    looks_back_ |= row <= from;
    for (std::size_t word = 0; word < live_.size(); ++word) live_[word] |= rows_[row * live_.size() + word];
  }

  bool update(std::size_t row) {
    const u32 offset = offsets_[row];
    const Insn& insn = *code_.at(offset);
    std::ranges::fill(live_, 0);
    if (falls_through(insn.op)) merge(row, row + 1);
    for_each_target(insn, [&](const Insn* target) { merge(row, row_number(offsets_, code_.offset_of(target))); });
    if (defined_kind(insn) != Kind::Void) {
      live_[insn.a / 64] &= ~(u64{1} << insn.a % 64);
      live_[words_ + insn.a / 64] &= ~(u64{1} << insn.a % 64);
    }
    if (op_info(insn.op).may_throw && insn.op != Op::Catch) {
      for (const CatchEntry& entry : code_.catches) {
        if (entry.start <= offset && offset < entry.end) merge(row, row_number(offsets_, entry.landing));
      }
    }
    for_each_use(code_, insn, [&](u16 reg, Kind kind) {
      live_[reg / 64] |= u64{1} << reg % 64;
      if (kind == Kind::Reference) live_[words_ + reg / 64] |= u64{1} << reg % 64;
    });
    u64* stored = &rows_[row * live_.size()];
    if (std::equal(live_.begin(), live_.end(), stored)) return false;
    std::ranges::copy(live_, stored);
    return true;
  }

  const Code& code_;
  std::size_t words_;
  std::vector<u64> live_;
  std::vector<u32> offsets_;
  std::vector<u64> rows_;
  bool looks_back_ = false;
};

}  // namespace

LiveRegisters live_before(Code& code, const Insn* insn) {
  const auto* table = static_cast<const LivenessTable*>(code.liveness.load(std::memory_order_acquire));
  if (table == nullptr) {
    table = &LivenessAnalysis{code}.run(code.method->holder->home->arena);
    code.liveness.store(table, std::memory_order_release);
  }
  const std::size_t words = words_per_set(code);
  const u64* row = table->rows + row_number(table->offsets, code.offset_of(insn)) * 2 * words;
  return {{row, words}, {row + words, words}};
}

bool is_live_after(Code& code, const Insn* insn, u16 reg) {
  const bool is_result = defined_kind(*insn) != Kind::Void && insn->a == reg;
  if (!is_result && live_before(code, insn->next()).is_live(reg)) return true;
  const u32 offset = code.offset_of(insn);
  return std::ranges::any_of(code.catches, [&](const CatchEntry& entry) {
    return entry.start <= offset && offset < entry.end && live_before(code, code.at(entry.landing)).is_live(reg);
  });
}

}  // namespace jarhost::vm
