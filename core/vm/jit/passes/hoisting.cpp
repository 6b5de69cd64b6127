// Moves what does not change out of loops.
//
// Nothing records which test makes a load safe. So going through a loop in order, every test that stays pins the values
// that it looks at, and nothing is loaded early through a pinned value.
#include <algorithm>
#include <vector>

#include "core/vm/jit/ir/emitter.hpp"
#include "core/vm/jit/passes/preheader.hpp"

namespace jarhost::vm::jit {
namespace {

class Hoister : Preheader {
 public:
  Hoister(Compilation& unit, const Loop& loop) : Preheader(unit, loop) {
    for (const Block* block : blocks_of(unit.graph, loop)) {
      for (const Node* node : block->nodes) {
        written_ |= written_by(*node);
        if (node->op == Opcode::Store && node->has(kFinal)) finals_written_ |= written_by(*node);
      }
    }
  }

  void run() {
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

 private:
  // A choice of objects may be a pinned one under another name, even if it was made before the loop.
  [[nodiscard]] bool is_pinned(const Node* node) const {
    const bool is_choice = node->op == Opcode::Select && node->kind == Kind::Reference;
    return std::ranges::any_of(
        pinned_, [&](const Node* pinned) { return pinned == node || (is_choice && pinned->kind == Kind::Reference); });
  }

  // A test of a class is a test of its object, even if the class itself stays in the loop.
  void pin(const Node* node) {
    if (node->is(kFloating) || is_pinned(node)) return;
    if (is_invariant(node)) pinned_.push_back(node);
    if (node->op == Opcode::ClassOf || (node->op == Opcode::Load && node->in(0)->is_constant()))
      pin(node->inputs.back());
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

  AliasSet written_ = 0;
  AliasSet finals_written_ = 0;
  std::vector<const Node*> pinned_;
};

}  // namespace

// Inner loops come first, so that what leaves one may go on to leave the next.
void hoist_from_loops(Compilation& unit) {
  for (u32 i = unit.graph.loops.size(); i-- != 0;) {
    Hoister{unit, *unit.graph.loops[i]}.run();
    predicate_range_checks(unit, *unit.graph.loops[i]);
  }
}

}  // namespace jarhost::vm::jit
