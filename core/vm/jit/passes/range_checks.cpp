// Replaces the range checks of a loop's counter by two checks before the loop, of its first index and its last.
// Those are computed as Longs, so no sum wraps.
#include <optional>
#include <vector>

#include "core/vm/jit/passes/loop_tests.hpp"
#include "core/vm/jit/passes/preheader.hpp"

namespace jarhost::vm::jit {
namespace {

class RangeChecks : Preheader {
 public:
  RangeChecks(Compilation& unit, const Loop& loop) : Preheader(unit, loop) {}

  void run() {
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
  Node* widen(Node* value) { return emit(Opcode::Convert, Kind::Long, {value}); }
  Node* plus(Node* a, i64 b) { return emit(Opcode::Add, Kind::Long, {a, unit_.constant(Kind::Long, b)}); }
  void require(Cond cond, Node* a, Node* b) { Preheader::require(cond, a, b, Reason::Predicate); }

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
};

}  // namespace

void predicate_range_checks(Compilation& unit, const Loop& loop) { RangeChecks{unit, loop}.run(); }

}  // namespace jarhost::vm::jit
