// Jumps to the end of a loop that only counts:  while (i < n) { i++; x += k; }  =>  x += k * (n - i); i = n
//
// Such a loop has one test, of a counter against a limit, and no effect. Its variables start where they would be after
// the rounds that are sure to pass the test, which is right even if the counter then wraps and the loop goes on. Where
// it cannot go on, the way back is cut, and so the loop around it may come to only count too.
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "core/vm/jit/passes/loop_tests.hpp"
#include "core/vm/jit/passes/preheader.hpp"

namespace jarhost::vm::jit {
namespace {

class CountingLoop : Preheader {
 public:
  using Preheader::Preheader;

  // True if it is no loop any more. The blocks are then out of order.
  bool skip_rounds() {
    if (!only_computes()) return false;
    const std::vector<LoopTest> tests = tests_on_every_round(loop_);
    const std::optional<Bound> bound = tests.empty() ? std::nullopt : find_bound(tests[0].holds);
    if (!bound) return false;
    const bool ends = tests[0].node->op == Opcode::Branch && is_sure_to_end(*bound);
    if (!std::ranges::all_of(loop_.header->phis, [&](Node* phi) { return is_stepped(phi); }) &&
        (!ends || is_unknown_value_used_later())) {
      return false;
    }
    Node* rounds = count_rounds(*bound);
    for (Node* phi : loop_.header->phis) {
      if (is_stepped(phi)) advance(*phi, rounds);
    }
    if (ends) cut(tests[0]);
    return ends;
  }

 private:
  // The loop goes on while `counter + offset` has not passed `limit`.
  struct Bound {
    Node* counter;
    Node* offset;
    Node* limit;
    i64 step;
    bool is_inclusive;
  };

  [[nodiscard]] bool only_computes() const {
    int tests = 0;
    for (const Block* block : blocks_of(unit_.graph, loop_)) {
      if (block->loop != &loop_) return false;
      for (const Node* node : block->nodes) {
        if (node->op == Opcode::Guard || node->op == Opcode::Branch) {
          ++tests;
        } else if (!node->is(kPure) && node->op != Opcode::Goto && node->op != Opcode::Poll &&
                   node->op != Opcode::Anchor) {
          return false;
        }
      }
    }
    return tests == 1 && loop_.header->predecessors.size() == 2;
  }

  // Of a sum or difference: the place of the input that changes, if the other does not and is added or taken away.
  [[nodiscard]] std::optional<u32> changing_input(const Node* node) const {
    if (node->op != Opcode::Add && node->op != Opcode::Sub) return std::nullopt;
    if (is_invariant(node->in(1))) return 0;
    return node->op == Opcode::Add && is_invariant(node->in(0)) ? std::optional<u32>{1} : std::nullopt;
  }

  // Whether each round adds the same to it.
  [[nodiscard]] bool is_stepped(const Node* phi) const {
    if (phi->kind != Kind::Int && phi->kind != Kind::Long) return false;
    const Node* node = phi->in(1);
    while (const std::optional<u32> place = changing_input(node)) node = node->in(*place);
    return node == phi;
  }

  [[nodiscard]] std::optional<Bound> find_bound(const Condition& holds) const {
    const std::optional<Condition> test = with_first(holds, is_invariant(holds.a) ? holds.b : holds.a);
    if (!test || !is_invariant(test->b) || (test->a->kind != Kind::Int && test->a->kind != Kind::Long))
      return std::nullopt;
    const auto adds_constant = [](const Node* node) { return node->op == Opcode::Add && node->in(1)->is_constant(); };
    Node* counter = adds_constant(test->a) ? test->a->in(0) : test->a;
    if (counter->op != Opcode::Phi || counter->block != loop_.header) return std::nullopt;
    const Node* next = counter->in(1);
    if (!adds_constant(next) || next->in(0) != counter) return std::nullopt;
    const i64 step = next->in(1)->value;
    const Cond inclusive = step > 0 ? Cond::Le : Cond::Ge;
    if (step == 0 || step != static_cast<i32>(step) ||
        (test->cond != inclusive && test->cond != (step > 0 ? Cond::Lt : Cond::Gt))) {
      return std::nullopt;
    }
    Node* offset = counter == test->a ? unit_.constant(counter->kind, 0) : test->a->in(1);
    return Bound{counter, offset, test->b, step, test->cond == inclusive};
  }

  // Whether the test fails after count_rounds(), since the counter passes its limit without wrapping.
  static bool is_sure_to_end(const Bound& bound) {
    const i64 overshoot = std::abs(bound.step) - (bound.is_inclusive ? 0 : 1);
    if (bound.counter->kind == Kind::Long) return overshoot == 0;
    const Type& limit = bound.limit->type;
    return bound.step > 0 ? limit.max + overshoot <= INT32_MAX : limit.min - overshoot >= INT32_MIN;
  }

  // Whether anything after the loop depends on a variable that is not stepped.
  [[nodiscard]] bool is_unknown_value_used_later() const {
    std::vector<bool> is_needed(unit_.graph.node_count);
    const auto need = [&](const Node* value) { is_needed[value->id] = true; };
    for (u32 i = unit_.graph.blocks.size(); i-- != 0;) {
      const Block* block = unit_.graph.blocks[i];
      if (contains(loop_, block)) continue;
      for (const Node* phi : block->phis) std::ranges::for_each(phi->inputs, need);
      for (const Node* node : block->nodes) {
        std::ranges::for_each(node->inputs, need);
        if (node->state != nullptr) for_each_state_value(*node->state, need);
      }
    }
    for (u32 i = loop_.last->id + 1; i-- != loop_.header->id;) {
      const List<Node*>& nodes = unit_.graph.blocks[i]->nodes;
      for (u32 k = nodes.size(); k-- != 0;) {
        if (is_needed[nodes[k]->id]) std::ranges::for_each(nodes[k]->inputs, need);
      }
    }
    return std::ranges::any_of(loop_.header->phis, [&](Node* phi) { return is_needed[phi->id] && !is_stepped(phi); });
  }

  Node* emit(Opcode op, Node* a, Node* b) { return Preheader::emit(op, a->kind, {a, b}); }
  Node* emit(Opcode op, Node* a, i64 b) { return emit(op, a, unit_.constant(a->kind, b)); }
  Node* convert(Node* value, Kind kind) {
    return value->kind == kind ? value : Preheader::emit(Opcode::Convert, kind, {value});
  }

  // A Long without sign: all the rounds before an Int passes its limit, and at least all but one of a Long's.
  Node* count_rounds(const Bound& bound) {
    const bool rises = bound.step > 0;
    const bool is_int = bound.counter->kind == Kind::Int;
    const i64 stride = std::abs(bound.step);
    Node* first = convert(emit(Opcode::Add, bound.counter->in(0), bound.offset), Kind::Long);
    Node* limit = convert(bound.limit, Kind::Long);
    if (is_int && bound.is_inclusive) limit = emit(Opcode::Add, limit, rises ? 1 : -1);
    Node* distance = rises ? emit(Opcode::Sub, emit(Opcode::Max, limit, first), first)
                           : emit(Opcode::Sub, first, emit(Opcode::Min, limit, first));
    if (stride == 1) return distance;
    // Division has a sign, so a distance that looks negative skips nothing.
    return emit(Opcode::Div, is_int ? emit(Opcode::Add, distance, stride - 1) : emit(Opcode::Max, distance, i64{0}),
                stride);
  }

  void advance(Node& phi, Node* rounds) {
    Node* times = convert(rounds, phi.kind);
    const Node* node = phi.in(1);
    while (const std::optional<u32> place = changing_input(node)) {
      phi.inputs[0] = emit(node->op, phi.in(0), emit(Opcode::Mul, times, node->in(1 - *place)));
      node = node->in(*place);
    }
  }

  // The states in it would hold wrong values for the variables that are not stepped.
  void cut(const LoopTest& test) {
    for (Block* block : blocks_of(unit_.graph, loop_)) {
      block->nodes.remove_if([](const Node* node) { return node->op == Opcode::Poll || node->op == Opcode::Anchor; });
      block->frequency = before_.frequency;
    }
    Block& block = *test.node->block;
    block.terminator()->op = Opcode::Goto;
    block.terminator()->inputs = {};
    block.successors[0] = block.successors[block.successors[0] == test.after ? 1 : 0];
    block.successors.pop();
  }
};

}  // namespace

void skip_counting_loops(Compilation& unit) {
  for (bool has_cut = true; std::exchange(has_cut, false);) {
    remove_dead_nodes(unit);
    for (const Loop* loop : unit.graph.loops) has_cut |= CountingLoop{unit, *loop}.skip_rounds();
    if (!has_cut) return;
    order_blocks(unit.graph);
    rebuild(unit);
    hoist_from_loops(unit);
    rebuild(unit);
  }
}

}  // namespace jarhost::vm::jit
