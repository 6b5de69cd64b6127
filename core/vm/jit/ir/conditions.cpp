// What conditions teach, and which ones that decides. A fact hangs on its node, and holds wherever its block dominates.
#include <algorithm>
#include <optional>
#include <utility>

#include "core/vm/jit/ir/emitter.hpp"
#include "core/vm/jit/ir/order.hpp"

namespace jarhost::vm::jit {

struct Fact {
  const Block* block;
  Fact* next;
  const Node* other;  // If there is one, the fact is how the node may compare with it.
  u8 outcomes;
  Type type;
};

namespace {

// How two values may compare, with and without sign.
enum Outcome : u8 {
  kEqual = 1,
  kLessBelow = 2,
  kLessAbove = 4,
  kGreaterBelow = 8,
  kGreaterAbove = 16,
  kLess = kLessBelow | kLessAbove,
  kGreater = kGreaterBelow | kGreaterAbove,
  kBelow = kLessBelow | kGreaterBelow,
  kAbove = kLessAbove | kGreaterAbove,
  kAnyOrder = kEqual | kLess | kGreater,
  kSubtype = 32,
  kNoSubtype = 64,
};

constexpr u8 kOutcomes[]{kEqual, kLess | kGreater, kLess,  kEqual | kGreater, kGreater, kEqual | kLess,
                         kBelow, kEqual | kAbove,  kAbove, kEqual | kBelow,   kSubtype, kNoSubtype};
constexpr int kFactsSearched = 32;

u8 outcomes_of(Cond cond) { return kOutcomes[static_cast<u8>(cond)]; }
bool is_type_test(Cond cond) { return cond >= Cond::Subtype; }
bool is_equality(Cond cond) { return cond <= Cond::Ne; }

u8 outcome_of(i64 a, i64 b) {
  if (a == b) return kEqual;
  return (a < b ? kLess : kGreater) & (static_cast<u64>(a) < static_cast<u64>(b) ? kBelow : kAbove);
}

bool holds_for(Cond cond, i64 a, i64 b) { return (outcomes_of(cond) & outcome_of(a, b)) != 0; }

u8 outcomes_of_ranges(const Type& a, const Type& b) {
  u8 possible = 0;
  if (a.min <= b.max && b.min <= a.max) possible |= kEqual;
  if (a.min < b.max) possible |= kLessBelow | (a.min < 0 && b.max >= 0 ? kLessAbove : 0);
  if (a.max > b.min) possible |= kGreaterAbove | (a.max >= 0 && b.min < 0 ? kGreaterBelow : 0);
  return possible;
}

// Whether an instance of `a` may be one of `b`.
bool may_overlap(const Class& a, const Class& b) {
  if (a.is_array() && b.is_array()) return a.kind == b.kind;
  return a.is_interface() || b.is_interface() || a.is_subtype_of(b) || b.is_subtype_of(a);
}

u8 outcomes_of_references(const Node* a, const Type& a_type, const Node* b, const Type& b_type) {
  const bool both_new = is_allocation(a) && is_allocation(b);
  const bool differ = both_new || (a->is(kFloating) && b->is(kFloating)) || (b->is_constant() && a_type.non_null) ||
                      (a_type.exact && b_type.exact && a_type.non_null && a_type.klass != b_type.klass);
  return differ ? kLess | kGreater : kAnyOrder;
}

u8 outcomes_of_class(const Condition& condition, const Type& object) {
  const Class& wanted = *class_constant_of(condition.b);
  if (!is_type_test(condition.cond)) {
    return object.klass == nullptr || wanted.is_subtype_of(*object.klass) ? kAnyOrder : kLess | kGreater;
  }
  if (object.klass == nullptr) return kSubtype | kNoSubtype;
  if (object.klass->is_subtype_of(wanted)) return kSubtype;
  return may_overlap(*object.klass, wanted) ? kSubtype | kNoSubtype : kNoSubtype;
}

}  // namespace

bool has_no_subtypes(const Class& type) {
  if (type.is_array()) return type.component->is_primitive() || has_no_subtypes(*type.component);
  return type.is(kAccFinal);
}

Type type_at_end(const Block& block, const Node& node) {
  int patience = kFactsSearched;
  for (const Fact* fact = node.facts; fact != nullptr && --patience != 0; fact = fact->next) {
    if (fact->other == nullptr && dominates(fact->block, &block)) return fact->type;
  }
  return node.type;
}

Type Emitter::type_of(const Node* node) const {
  if (block_ == nullptr) return node->type;
  int patience = kFactsSearched;
  for (const Fact* fact = node->facts; fact != nullptr && --patience != 0; fact = fact->next) {
    if (fact->other == nullptr && dominates_here(fact->block)) return fact->type;
  }
  return node->type;
}

// For a predecessor of the current block.
Type Emitter::type_at(const Block* place, const Node* node) const {
  int patience = kFactsSearched;
  for (const Fact* fact = node->facts; fact != nullptr && --patience != 0; fact = fact->next) {
    if (fact->other != nullptr) continue;
    if (dominates_here(fact->block)) return fact->type;
    const Block* step = place;
    while (step->depth > fact->block->depth && step != block_->dominator) step = step->dominator;
    if (step == fact->block) return fact->type;
  }
  return node->type;
}

Type Emitter::join_types(std::span<Node* const> inputs) const {
  if (inputs[0]->kind != Kind::Int && inputs[0]->kind != Kind::Reference) return {};
  Type joined{.non_null = true, .min = INT32_MAX, .max = INT32_MIN};
  bool is_first = true;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Type type = type_at(block_->predecessors[i], inputs[i]);
    joined.non_null &= type.non_null;
    joined.min = std::min(joined.min, type.min);
    joined.max = std::max(joined.max, type.max);
    if (inputs[i] == null_) continue;
    joined.exact = type.exact && (is_first || (joined.exact && joined.klass == type.klass));
    if (std::exchange(is_first, false) || type.klass == nullptr) joined.klass = type.klass;
    while (joined.klass != nullptr && !type.klass->is_subtype_of(*joined.klass)) joined.klass = joined.klass->super;
  }
  return joined;
}

void Emitter::learn(Block* place, Node* node, const Type& type) {
  if (place == nullptr || node->is(kFloating)) return;
  const Type known = type_of(node);
  Type better = known;
  better.non_null |= type.non_null;
  better.min = std::max(known.min, type.min);
  better.max = std::min(known.max, type.max);
  if (better.min > better.max) return;
  if (type.klass != nullptr && !known.exact &&
      (type.exact || known.klass == nullptr || known.klass->is_interface() ||
       type.klass->is_subtype_of(*known.klass))) {
    better.klass = type.klass;
    better.exact = type.exact || has_no_subtypes(*type.klass);
  }
  if (better.klass != known.klass || better.exact != known.exact || better.non_null != known.non_null ||
      better.min != known.min || better.max != known.max) {
    node->facts = zone_.make<Fact>(place, node->facts, nullptr, u8{0}, better);
  }
}

void Emitter::learn_ranges(Block* place, const Condition& condition) {
  Node* a = condition.a;
  Node* b = condition.b;
  Cond cond = condition.cond;
  if (cond == Cond::Gt || cond == Cond::Ge || cond == Cond::Above || cond == Cond::AboveEq) {
    std::swap(a, b);
    cond = mirrored(cond);
  }
  const Type left = type_of(a);
  const Type right = type_of(b);
  const i32 gap = cond == Cond::Lt || cond == Cond::Below ? 1 : 0;
  if (right.max == INT32_MIN || left.min == INT32_MAX) return;
  switch (cond) {
    case Cond::Eq:
      learn(place, a, right);
      learn(place, b, left);
      break;
    case Cond::Ne:
      if (right.min != right.max || left.min == left.max) break;
      if (left.min == right.min) learn(place, a, {.min = left.min + 1});
      if (left.max == right.min) learn(place, a, {.max = left.max - 1});
      break;
    case Cond::Lt:
    case Cond::Le:
      learn(place, a, {.max = right.max - gap});
      learn(place, b, {.min = left.min + gap});
      break;
    default:
      if (right.min < 0) break;
      learn(place, a, {.min = 0, .max = right.max - gap});
      learn(place, b, {.min = std::max(left.min, 0) + gap});
  }
}

void Emitter::learn(Block* place, const Condition& condition) {
  const auto [cond, a, b, or_unordered] = condition;
  if (condition.is_floating()) return;
  if (b == null_ && cond == Cond::Ne) return learn(place, a, {.non_null = true});
  if (a->op == Opcode::ClassOf && b->is_constant()) {
    if (cond == Cond::Eq || cond == Cond::Subtype) {
      learn(place, a->in(0), {.klass = class_constant_of(b), .exact = cond == Cond::Eq, .non_null = true});
    }
    if (cond == Cond::Eq) return;
  } else if (a->kind == Kind::Int && !is_type_test(cond)) {
    learn_ranges(place, condition);
    if (b->is_constant() && cond >= Cond::Eq && cond <= Cond::Le && cond != Cond::Ne) return;
  }
  if (a->is(kFloating)) return;
  const u8 unrelated = is_type_test(cond) ? kAnyOrder : kSubtype | kNoSubtype;
  a->facts = zone_.make<Fact>(place, a->facts, b, static_cast<u8>(outcomes_of(cond) | unrelated), Type{});
}

// Replaces a condition on the result of a comparison by that comparison.
bool Emitter::look_through(Condition& condition) {
  const auto [cond, a, b, or_unordered] = condition;
  if (a->has(kMirror) && is_equality(cond)) {
    if (b->has(kMirror)) {
      condition = {cond, a->in(1), b->in(1)};
      return true;
    }
    if (b->op == Opcode::Object && b->type.klass->layout == Layout::Mirror) {
      condition = {cond, a->in(1), unit_.read(b, kMirrorClassOffset, Kind::Int)};
      return true;
    }
  }
  if (a->op == Opcode::Convert && a->kind == Kind::Long && a->in(0)->kind == Kind::Int) {
    if (b->op == Opcode::Convert && b->in(0)->kind == Kind::Int) {
      condition = {cond, a->in(0), b->in(0)};
      return true;
    }
    if (b->is_constant() && b->value == static_cast<i32>(b->value)) {
      condition = {cond, a->in(0), int_constant(b->value)};
      return true;
    }
  }
  if (!b->is_constant() || is_type_test(cond)) return false;
  if (a->op == Opcode::Compare && b->value == 0 && cond <= Cond::Le) {
    condition = {cond, a->in(0), a->in(1), a->in(0)->kind != Kind::Long && holds_for(cond, a->value, 0)};
    return true;
  }
  if (a->op == Opcode::Test && holds_for(cond, 1, b->value) != holds_for(cond, 0, b->value)) {
    condition = holds_for(cond, 1, b->value) ? Condition::of(*a) : Condition::of(*a).negated();
    return true;
  }
  return false;
}

void Emitter::canonicalize(Condition& condition) {
  do {
    Node*& a = condition.a;
    Node*& b = condition.b;
    if (is_type_test(condition.cond)) {
      if (!b->is_constant() || !has_no_subtypes(*class_constant_of(b))) return;
      condition.cond = condition.cond == Cond::Subtype ? Cond::Eq : Cond::Ne;
    }
    const auto rank = [](const Node* node) { return node->is_constant() ? 0 : node->is(kFloating) ? 1 : node->id + 2; };
    if (rank(a) < rank(b)) {
      std::swap(a, b);
      condition.cond = mirrored(condition.cond);
    }
  } while (look_through(condition));
}

u8 Emitter::possible_outcomes(const Condition& condition) const {
  const auto [cond, a, b, or_unordered] = condition;
  if (a == b) return is_type_test(cond) ? kSubtype : kEqual;
  if (a->is_constant() && b->is_constant()) {
    if (!is_type_test(cond)) return outcome_of(a->value, b->value);
    return class_constant_of(a)->is_subtype_of(*class_constant_of(b)) ? kSubtype : kNoSubtype;
  }
  u8 possible = is_type_test(cond) ? kSubtype | kNoSubtype : kAnyOrder;
  if (a->op == Opcode::ClassOf && b->is_constant()) {
    possible &= outcomes_of_class(condition, type_of(a->in(0)));
  } else if (a->kind == Kind::Reference) {
    possible &= outcomes_of_references(a, type_of(a), b, type_of(b));
  } else if (a->kind == Kind::Int && !is_type_test(cond)) {
    possible &= outcomes_of_ranges(type_of(a), type_of(b));
    // A hash, masked to a table's length less one.
    if (a->op == Opcode::And && type_of(b).min > 0) {
      for (const Node* mask : a->inputs) {
        if (mask->op == Opcode::Add && mask->in(0) == b && mask->in(1)->is_constant(-1)) possible &= kLessBelow;
      }
    }
  }
  int patience = kFactsSearched;
  for (const Fact* fact = a->facts; fact != nullptr && --patience != 0; fact = fact->next) {
    if (fact->other == b && dominates_here(fact->block)) possible &= fact->outcomes;
  }
  return possible;
}

std::optional<bool> Emitter::decide(Condition& condition) {
  if (block_ == nullptr) return std::nullopt;
  canonicalize(condition);
  if (condition.is_floating()) return std::nullopt;
  const u8 possible = possible_outcomes(condition);
  if ((possible & ~outcomes_of(condition.cond)) == 0) return true;
  if ((possible & outcomes_of(condition.cond)) == 0) return false;
  return std::nullopt;
}

// A Test or a Select.
Node* Emitter::fold_conditional(Node* node) {
  Condition condition = Condition::of(*node);
  if (const std::optional<bool> holds = decide(condition)) {
    return node->op == Opcode::Test ? int_constant(*holds ? 1 : 0) : node->in(*holds ? 2 : 3);
  }
  if (node->op == Opcode::Select) {
    if (node->in(2) == node->in(3)) return node->in(2);
    if (node->kind == Kind::Int && node->in(2)->is_constant(1) && node->in(3)->is_constant(0)) return test(condition);
    if (node->kind == Kind::Int && node->in(2)->is_constant(0) && node->in(3)->is_constant(1)) {
      return test(condition.negated());
    }
    if (condition.is_floating() || is_type_test(condition.cond)) return nullptr;
  }
  node->cond = condition.cond;
  node->inputs[0] = condition.a;
  node->inputs[1] = condition.b;
  node->flags = condition.or_unordered ? kOrUnordered : 0;
  return nullptr;
}

}  // namespace jarhost::vm::jit
