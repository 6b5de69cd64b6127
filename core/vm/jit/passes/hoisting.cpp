// Moves what does not change out of loops.
//
// Nothing records which test makes a read safe, and after value numbering that test may be of another value altogether.
// Invariant: a read moves only if what is known before the loop makes it safe, or guards there that are added for it.
// Those would be likely to fail for a value that a test in the loop looks at, so such a value is pinned.
#include <algorithm>
#include <vector>

#include "core/vm/jit/ir/emitter.hpp"
#include "core/vm/jit/passes/preheader.hpp"
#include "core/vm/loading/loading.hpp"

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
        if (is_frequent && can_move(*node) && make_safe(*node)) {
          if (node->op == Opcode::Guard) rebase_guard(*node, Reason::Hoisted);
          insert_at_end(unit_.zone, before_, node);
          return true;
        }
        if (is_frequent && can_carry(*node) && make_safe(*node)) {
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
  [[nodiscard]] bool is_pinned(const Node* node) const { return std::ranges::count(pinned_, node) != 0; }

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

  // These give false where it would take a guard, and the loop may have none.
  bool make_safe(const Node& node) {
    switch (node.op) {
      case Opcode::ClassOf: return ensure_object(node.in(0));
      case Opcode::ArrayLength: return ensure_array(node.in(0));
      case Opcode::Load: return make_load_safe(node);
      case Opcode::Guard:
      case Opcode::Test: return node.cond < Cond::Subtype || (ensure_class(node.in(0)) && ensure_class(node.in(1)));
      default: return true;
    }
  }

  bool make_load_safe(const Node& load) {
    const Address address = Address::of(load);
    if (const Field* field = address.field) return field->is_static() || ensure_instance(address.base, *field->holder);
    if (load.has(kElement)) {
      // Its range check has shown an array, and bytes can be read from any.
      if (address.kind == Kind::Byte) return true;
      if (address.kind != Kind::Reference) return ensure_instance(address.base, primitive_array_class(address.kind));
      // The load keeps its type, which may have come from a test of the array.
      Class* wanted = (load.type.klass != nullptr ? *load.type.klass : object_class()).array_type;
      return wanted != nullptr && ensure_instance(address.base, *wanted);
    }
    if (!address.base->is_constant()) return ensure_mirror(address.base);
    return address.index == nullptr || address.index->op == Opcode::CurrentThread || ensure_class(address.index);
  }

  bool ensure_object(Node* value) {
    return type_at_end(before_, *value).non_null || ensure(Cond::Ne, value, unit_.constant(Kind::Reference, 0));
  }

  bool ensure_instance(Node* value, Class& wanted) {
    const Class* known = type_at_end(before_, *value).klass;
    if (known != nullptr && known->is_subtype_of(wanted)) return ensure_object(value);
    Node* type = read_class(value);
    return type != nullptr && ensure(Cond::Subtype, type, int_constant(static_cast<u32>(id_of(&unit_.use(wanted)))));
  }

  bool ensure_array(Node* value) {
    const Class* known = type_at_end(before_, *value).klass;
    if (known != nullptr && known->is_array()) return ensure_object(value);
    Node* component = read_from_class(value, offsetof(Class, component), Kind::Int);
    return component != nullptr && ensure_class(component);
  }

  bool ensure_mirror(Node* value) {
    const Class* known = type_at_end(before_, *value).klass;
    if (known != nullptr && known->layout == Layout::Mirror) return ensure_object(value);
    Node* layout = read_from_class(value, offsetof(Class, layout), Kind::Byte);
    return layout != nullptr && ensure(Cond::Eq, layout, int_constant(static_cast<int>(Layout::Mirror)));
  }

  // One that is read from another class, as its component or its superclass, may be none.
  bool ensure_class(Node* type) {
    const bool is_in_mirror = type->op == Opcode::Load && !type->in(0)->is_constant();
    return type->is_constant() || type->op == Opcode::ClassOf || is_in_mirror ||
           ensure(Cond::Ne, type, int_constant(0));
  }

  // Rebuilding drops the guards that repeat others.
  bool ensure(Cond cond, Node* a, Node* b) {
    if (!may_guard(Reason::Hoisted)) return false;
    require(cond, a, b, Reason::Hoisted);
    return true;
  }

  // These two give null instead.
  Node* read_class(Node* value) { return ensure_object(value) ? emit(Opcode::ClassOf, Kind::Int, {value}) : nullptr; }

  Node* read_from_class(Node* value, std::size_t offset, Kind kind) {
    Node* type = read_class(value);
    if (type == nullptr) return nullptr;
    Node* load = emit(Opcode::Load, Kind::Int, {unit_.constant(Kind::Reference, 0), type});
    load->value = static_cast<i64>(offset);
    load->access = kind;
    load->flags = kImmutable;
    return load;
  }

  Node* int_constant(i64 value) { return unit_.constant(Kind::Int, value); }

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
