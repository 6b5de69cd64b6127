// Gives loop phis the types that the builder could not know yet: counters their bounds, and references their class.
#include <algorithm>
#include <optional>

#include "core/vm/jit/ir/emitter.hpp"
#include "core/vm/jit/ir/order.hpp"
#include "core/vm/jit/passes/loop_tests.hpp"
#include "core/vm/jit/passes/passes.hpp"

namespace jarhost::vm::jit {
namespace {

// A counter moves away from its start for as long as it does not wrap, which a test on every round rules out.
void bound_counter(const Loop& loop, const Counter& counter) {
  for (const LoopTest& test : tests_on_every_round(loop)) {
    const std::optional<Condition> bound = with_first(test.holds, counter.phi);
    if (!bound) continue;
    const Type& limit = bound->b->type;
    const bool is_index = bound->cond == Cond::Below && limit.min >= 0;
    if (counter.step > 0 && (bound->cond == Cond::Lt || bound->cond == Cond::Le || is_index)) {
      const i64 last = i64{limit.max} - (bound->cond == Cond::Le ? 0 : 1) + counter.step;
      if (last > INT32_MAX) continue;
      counter.phi->type = {.min = counter.start->type.min,
                           .max = std::max(counter.start->type.max, static_cast<i32>(last))};
    } else if (counter.step < 0 && (bound->cond == Cond::Gt || bound->cond == Cond::Ge || is_index)) {
      const i64 last = (is_index ? 0 : i64{limit.min} + (bound->cond == Cond::Gt ? 1 : 0)) + counter.step;
      if (last < INT32_MIN) continue;
      counter.phi->type = {.min = std::min(counter.start->type.min, static_cast<i32>(last)),
                           .max = counter.start->type.max};
    }
  }
}

void find_common_class(Node& phi) {
  Type joined{.exact = true, .non_null = true};
  for (const Node* input : phi.inputs) {
    if (input == &phi) continue;
    joined.non_null &= input->type.non_null;
    if (input->is_constant()) continue;
    if (input->type.klass == nullptr || (joined.klass != nullptr && joined.klass != input->type.klass)) return;
    joined.klass = input->type.klass;
    joined.exact &= input->type.exact;
  }
  if (joined.klass != nullptr) phi.type = joined;
}

}  // namespace

void type_loop_phis(Compilation& unit) {
  for (const Loop* loop : unit.graph.loops) {
    for (Node* phi : loop->header->phis) {
      if (const std::optional<Counter> counter = as_counter(phi)) bound_counter(*loop, *counter);
      if (phi->kind == Kind::Reference) find_common_class(*phi);
    }
  }
}

}  // namespace jarhost::vm::jit
