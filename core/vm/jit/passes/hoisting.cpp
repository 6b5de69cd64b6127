// Moves what does not change out of loops, and replaces the range checks of counters by checks before the loop.
//
// Nothing records which test makes a load safe. So going through a loop in order, every test that stays pins the values
// that it looks at, and nothing is loaded early through a pinned value. A moved guard may fail where the loop would not
// have; then the method is compiled again without that.
#include <algorithm>
#include <optional>
#include <vector>

#include "core/vm/jit/ir/order.hpp"
#include "core/vm/jit/passes/loop_tests.hpp"
#include "core/vm/jit/passes/passes.hpp"

namespace jarhost::vm::jit {
namespace {

class Hoister {
 public:
  Hoister(Compilation& unit, const Loop& loop) : unit_(unit), loop_(loop), before_(*loop.header->predecessors[0]) {
    for (const Node* node : before_.nodes) {
      if (node->op == Opcode::Anchor) state_ = node->state;
    }
    for (const Block* block : blocks_of(unit.graph, loop)) {
      for (const Node* node : block->nodes) {
        written_ |= written_by(*node);
        if (node->op == Opcode::Store && node->has(kFinal)) finals_written_ |= written_by(*node);
      }
    }
  }

  void hoist() {
    for (Block* block : blocks_of(unit_.graph, loop_)) {
      // Around calls, a value that is kept costs as much as loading it again.
      const bool is_frequent =
          block->frequency > 0.25F * loop_.header->frequency && block->frequency > before_.frequency;
      block->nodes.remove_if([&](Node* node) {
        if (is_frequent && can_move(*node)) {
          if (node->op == Opcode::Guard) rebase_guard(*node, Reason::Hoisted);
          insert_at_end(unit_.zone, before_, node);
          return true;
        }
        if (is_frequent && can_carry(*node)) {
          Node* first = emit(Opcode::Load, node->kind, {node->in(0)});
          first->value = node->value;
          first->access = node->access;
          first->field = node->field;
          first->type = range_of(node->access);
        }
        if (node->op == Opcode::Guard || node->op == Opcode::Branch || node->op == Opcode::Test ||
            node->op == Opcode::Select) {
          pin(node->in(0));
          pin(node->in(1));
        }
        return false;
      });
    }
  }

  void predicate_range_checks() {
    if (!may_guard(Reason::Predicate)) return;
    for (const LoopTest& test : tests_on_every_round(loop_)) {
      if (test.node->op == Opcode::Guard && test.node->site->reason == Reason::Raises) continue;
      for (Node* phi : loop_.header->phis) {
        const std::optional<Counter> counter = as_counter(phi);
        const std::optional<Condition> bound = with_first(test.holds, phi);
        if (counter && bound && is_invariant(bound->b)) predicate(*counter, *bound, test);
      }
    }
  }

 private:
  [[nodiscard]] bool is_invariant(const Node* node) const { return !contains(loop_, node->block); }
  [[nodiscard]] bool is_pinned(const Node* node) const { return std::ranges::count(pinned_, node) != 0; }
  [[nodiscard]] bool may_guard(Reason reason) const {
    return state_ != nullptr && !has_failed({state_->code, state_->pc, reason});
  }

  // A test of a class is a test of its object, even if the class itself stays in the loop.
  void pin(const Node* node) {
    if (node->is(kFloating) || is_pinned(node)) return;
    if (is_invariant(node)) pinned_.push_back(node);
    if (node->op == Opcode::ClassOf || (node->op == Opcode::Load && node->in(0)->is_constant()))
      pin(node->inputs.back());
  }

  void rebase_guard(Node& guard, Reason reason) {
    guard.state = state_;
    guard.site = unit_.zone.make<Site>(state_->code, state_->pc, reason);
  }

  // Whether the element's own range check is now before the loop.
  [[nodiscard]] bool is_in_range(const Address& address) const {
    return std::ranges::any_of(before_.nodes, [&](const Node* guard) {
      if (guard->op != Opcode::Guard || (guard->cond != Cond::Below && guard->cond != Cond::Above)) return false;
      const Node* index = guard->in(guard->cond == Cond::Below ? 0 : 1);
      const Node* length = guard->in(guard->cond == Cond::Below ? 1 : 0);
      const bool is_same = address.index != nullptr
                               ? index == address.index
                               : index->is_constant((address.offset - kArrayDataOffset) >> size_shift_of(address.kind));
      return is_same && length->op == Opcode::ArrayLength && length->in(0) == address.base;
    });
  }

  // A field that the loop itself writes is loaded before it too, so that rebuilding can keep it in a phi.
  [[nodiscard]] bool can_carry(const Node& node) const {
    return node.op == Opcode::Load && node.field != nullptr && node.flags == 0 && written_ != kAllMemory &&
           is_invariant(node.in(0)) && !is_pinned(node.in(0));
  }

  [[nodiscard]] bool can_move(const Node& node) const {
    const auto can_use = [&](const Node* input) { return is_invariant(input); };
    if (!std::ranges::all_of(node.inputs, can_use)) return false;
    const auto is_free = [&] {
      return std::ranges::none_of(node.inputs, [&](const Node* input) { return is_pinned(input); });
    };
    switch (node.op) {
      case Opcode::Guard: return may_guard(Reason::Hoisted) && node.site->reason != Reason::Leaves;
      case Opcode::ClassOf:
      case Opcode::ArrayLength: return is_free();
      // Else a pinned object could be read under another name.
      case Opcode::Select: return node.kind != Kind::Reference || is_free();
      case Opcode::Div:
      case Opcode::Rem: return node.in(1)->is_constant() && node.in(1)->value != 0;
      case Opcode::CallLeaf: return node.has(kImmutable);
      case Opcode::Load: {
        const Address address = Address::of(node);
        if (node.has(kOrdered | kRaw) || !is_free()) return false;
        if (node.has(kImmutable)) return true;
        const AliasSet set = alias_set(address);
        if (set == 0 || (set & (node.has(kFinal) ? finals_written_ : written_)) != 0) return false;
        return !node.has(kElement) || is_in_range(address);
      }
      default: return node.is(kPure);
    }
  }

  Node* emit(Opcode op, Kind kind, std::initializer_list<Node*> inputs) {
    Node* node = unit_.make(op, kind, inputs);
    insert_at_end(unit_.zone, before_, node);
    return node;
  }
  Node* widen(Node* value) { return emit(Opcode::Convert, Kind::Long, {value}); }
  Node* plus(Node* a, i64 b) { return emit(Opcode::Add, Kind::Long, {a, unit_.constant(Kind::Long, b)}); }
  void require(Cond cond, Node* a, Node* b) {
    Node* guard = emit(Opcode::Guard, Kind::Void, {a, b});
    guard->cond = cond;
    rebase_guard(*guard, Reason::Predicate);
  }

  // index = phi + the terms, if it has that form.
  bool split_index(Node* index, const Node* phi, std::vector<Node*>& terms) const {
    if (index == phi) return true;
    if (index->op != Opcode::Add || terms.size() == 3) return false;
    const u32 fixed = is_invariant(index->in(1)) ? 1 : 0;
    terms.push_back(index->in(fixed));
    return is_invariant(terms.back()) && split_index(index->in(1 - fixed), phi, terms);
  }

  // After the test, the counter lies between its start and its limit.
  void predicate(const Counter& counter, const Condition& bound, const LoopTest& test) {
    const bool rises = counter.step > 0;
    if (rises ? bound.cond != Cond::Lt && bound.cond != Cond::Le : bound.cond != Cond::Gt && bound.cond != Cond::Ge)
      return;
    Node* last = nullptr;
    for (Block* block : blocks_of(unit_.graph, loop_)) {
      if (block->frequency < 0.25F * loop_.header->frequency || !dominates(test.after, block)) continue;
      bool is_after_test = test.node->block != block;
      block->nodes.remove_if([&](const Node* node) {
        is_after_test |= node == test.node;
        if (!is_after_test || node->op != Opcode::Guard || (node->cond != Cond::Below && node->cond != Cond::Above))
          return false;
        Node* length = node->in(node->cond == Cond::Below ? 1 : 0);
        std::vector<Node*> terms;
        if (!is_invariant(length) || !split_index(node->in(node->cond == Cond::Below ? 0 : 1), counter.phi, terms))
          return false;
        if (last == nullptr) {
          last = plus(widen(bound.b), bound.cond == Cond::Lt ? -1 : bound.cond == Cond::Gt ? 1 : 0);
          if (std::abs(i64{counter.step}) != 1 || bound.cond == Cond::Le || bound.cond == Cond::Ge) {
            require(rises ? Cond::Le : Cond::Ge, bound.b,
                    unit_.constant(Kind::Int, i64{rises ? INT32_MAX : INT32_MIN} - counter.step));
          }
        }
        Node* start = widen(counter.start);
        Node* end = last;
        if (std::abs(i64{counter.step}) != 1) {
          Node* span = emit(Opcode::Sub, Kind::Long, {last, start});
          end = emit(Opcode::Sub, Kind::Long,
                     {last, emit(Opcode::Rem, Kind::Long, {span, unit_.constant(Kind::Long, counter.step)})});
          // The remainder has the wrong sign when the loop does not run.
          end = emit(rises ? Opcode::Min : Opcode::Max, Kind::Long, {end, last});
        }
        for (Node* term : terms) {
          start = emit(Opcode::Add, Kind::Long, {start, widen(term)});
          end = emit(Opcode::Add, Kind::Long, {end, widen(term)});
        }
        require(Cond::Ge, rises ? start : end, unit_.constant(Kind::Long, 0));
        require(Cond::Lt, rises ? end : start, widen(length));
        return true;
      });
    }
  }

  Compilation& unit_;
  const Loop& loop_;
  Block& before_;
  FrameState* state_ = nullptr;
  AliasSet written_ = 0;
  AliasSet finals_written_ = 0;
  std::vector<const Node*> pinned_;
};

}  // namespace

void hoist_from_loops(Compilation& unit) {
  for (u32 i = unit.graph.loops.size(); i-- != 0;) {
    Hoister hoister{unit, *unit.graph.loops[i]};
    hoister.hoist();
    hoister.predicate_range_checks();
  }
}

}  // namespace jarhost::vm::jit
