#include "core/vm/interpreter/liveness.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/vm/loading/loader.hpp"

namespace jarhost::vm {
namespace {

// One row for each instruction: the live registers, then those that the collector visits.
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
    if (!code_.kept_locals.empty()) add_kept_locals();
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

  // Forwards: what each instruction leaves narrows what its successors are sure to find.
  void add_kept_locals() {
    std::vector<u64> kept(words_);
    for (const u16 reg : code_.kept_locals) kept[reg / 64] |= u64{1} << reg % 64;
    std::vector<u64> held(offsets_.size() * words_);
    std::vector<bool> is_reached(offsets_.size());
    std::vector<u64> now(words_);
    std::size_t row = 0;
    bool must_repeat = true;
    const auto flow_to = [&](u32 offset) {
      const std::size_t to = row_number(offsets_, offset);
      for (std::size_t word = 0; word < words_; ++word) {
        u64& bits = held[to * words_ + word];
        const u64 narrowed = now[word] & (is_reached[to] ? bits : kept[word]);
        must_repeat |= to <= row && (narrowed != bits || !is_reached[to]);
        bits = narrowed;
      }
      is_reached[to] = true;
    };
    const auto assign = [&](unsigned reg, Kind kind) {
      now[reg / 64] = (now[reg / 64] & ~(u64{1} << reg % 64)) | u64{kind == Kind::Reference} << reg % 64;
    };
    code_.method->for_each_argument(assign);
    flow_to(0);
    while (std::exchange(must_repeat, false)) {
      for (row = 0; row < offsets_.size(); ++row) {
        if (!is_reached[row]) continue;
        const Insn& insn = *code_.at(offsets_[row]);
        std::copy_n(&held[row * words_], words_, now.begin());
        for (const CatchEntry& entry : code_.catches) {
          if (entry.start <= offsets_[row] && offsets_[row] < entry.end) flow_to(entry.landing);
        }
        if (defined_kind(insn) != Kind::Void) assign(insn.a, defined_kind(insn));
        if (falls_through(insn.op)) flow_to(offsets_[row + 1]);
        for_each_target(insn, [&](const Insn* target) { flow_to(code_.offset_of(target)); });
      }
    }
    for (std::size_t i = 0; i < held.size(); ++i) rows_[(i / words_ * 2 + 1) * words_ + i % words_] |= held[i];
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

bool is_needed_after(Code& code, const Insn* insn, u16 reg) {
  if (std::ranges::binary_search(code.kept_locals, reg)) return true;
  const bool is_result = defined_kind(*insn) != Kind::Void && insn->a == reg;
  if (!is_result && live_before(code, insn->next()).is_live(reg)) return true;
  const u32 offset = code.offset_of(insn);
  return std::ranges::any_of(code.catches, [&](const CatchEntry& entry) {
    return entry.start <= offset && offset < entry.end && live_before(code, code.at(entry.landing)).is_live(reg);
  });
}

}  // namespace jarhost::vm
