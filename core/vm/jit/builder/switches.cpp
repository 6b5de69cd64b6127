// A switch becomes tests for its hottest cases, a search, or a table.
#include <algorithm>
#include <unordered_map>
#include <vector>

#include "core/vm/jit/builder/builder.hpp"

namespace jarhost::vm::jit {
namespace {

float total_weight(std::span<const SwitchInsn::Case> cases) {
  float sum = 0;
  for (const SwitchInsn::Case& one : cases) sum += weight_of(one.count);
  return sum;
}

}  // namespace

// `taken` may be a copy.
void Builder::take_case(const SwitchInsn::Case& taken) {
  const auto& insn = frame_->insn->as<SwitchInsn>();
  const bool is_default = &taken == &insn.otherwise;
  count(is_default ? taken.count
                   : std::ranges::lower_bound(insn.cases(), taken.key, {}, &SwitchInsn::Case::key)->count);
  jump(frame_->insn->plus(taken.offset));
}

// `others` is the weight of the keys that come here and are in no case.
void Builder::choose(Node* key, std::span<const SwitchInsn::Case> cases, float others) {
  if (!is_reachable()) return;
  if (cases.empty()) return take_case(frame_->insn->as<SwitchInsn>().otherwise);
  const float total = total_weight(cases) + others;
  const auto hottest = std::ranges::max_element(cases, {}, &SwitchInsn::Case::count);
  if (cases.size() <= 3 || (!is_quick() && weight_of(hottest->count) > 0.6F * total)) {
    const Fork sides =
        branch({Cond::Eq, key, int_constant(hottest->key)}, std::min(weight_of(hottest->count) / total, 1.0F));
    resume(sides.taken);
    take_case(*hottest);
    resume(sides.other);
    const std::span<SwitchInsn::Case> rest = unit.zone.uninitialized<SwitchInsn::Case>(cases.size() - 1);
    std::copy(hottest + 1, cases.end(), std::copy(cases.begin(), hottest, rest.begin()));
    return choose(key, rest, others);
  }
  if (i64{cases.back().key} - cases.front().key < 8 * std::ssize(cases) && !key->is_constant()) {
    return choose_by_table(key, cases, others);
  }
  const std::span<const SwitchInsn::Case> lower = cases.first(cases.size() / 2);
  const Fork sides = branch({Cond::Lt, key, int_constant(cases[lower.size()].key)},
                            std::min((total_weight(lower) + others / 2) / total, 1.0F));
  resume(sides.taken);
  choose(key, lower, others / 2);
  resume(sides.other);
  choose(key, cases.subspan(lower.size()), others / 2);
}

void Builder::choose_by_table(Node* key, std::span<const SwitchInsn::Case> cases, float others) {
  const SwitchInsn::Case& otherwise = frame_->insn->as<SwitchInsn>().otherwise;
  const i32 size = cases.back().key - cases.front().key + 1;
  const float total = total_weight(cases) + others;
  Node* index = binary(Opcode::Sub, key, cases.front().key);
  const Fork sides = branch({Cond::Below, index, int_constant(size)}, 1 - others / total);
  resume(sides.other);
  take_case(otherwise);
  resume(sides.taken);
  if (!is_reachable()) return;

  Node* node = unit.make(Opcode::Switch, Kind::Void, {index});
  node->value = size;
  node->table = unit.zone.array<u32>(size).data();
  std::vector<const SwitchInsn::Case*> targets;
  std::vector<float> weights;
  std::unordered_map<i32, u32> by_offset;
  const auto successor_for = [&](const SwitchInsn::Case& one, float weight) {
    const auto [entry, is_new] = by_offset.try_emplace(one.offset, targets.size());
    if (is_new) {
      targets.push_back(&one);
      weights.push_back(0);
    }
    weights[entry->second] += weight;
    return entry->second;
  };
  if (size != std::ssize(cases)) successor_for(otherwise, others);
  for (const SwitchInsn::Case& one : cases)
    node->table[one.key - cases.front().key] = successor_for(one, weight_of(one.count));
  const Block* from = finish(node, targets.size());
  for (u32 i = 0; i < targets.size(); ++i) {
    from->successors[i]->frequency *= weights[i] / total;
    resume(from->successors[i]);
    take_case(*targets[i]);
  }
}

}  // namespace jarhost::vm::jit
