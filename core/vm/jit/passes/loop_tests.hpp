// Counters, and the tests that keep a loop going.
#pragma once

#include <optional>
#include <vector>

#include "core/vm/jit/ir/emitter.hpp"

namespace jarhost::vm::jit {

// A phi that every round steps by the same constant.
struct Counter {
  Node* phi;
  Node* start;
  i32 step;
};
std::optional<Counter> as_counter(Node* phi);

struct LoopTest {
  Condition holds;
  const Node* node;  // A Guard or a Branch.
  Block* after;      // The guard's block, or the branch's successor.
};
// What has held in a round by the time that it ends.
std::vector<LoopTest> tests_on_every_round(const Loop& loop);

// The same condition with `node` as its first input, if it is one.
std::optional<Condition> with_first(const Condition& condition, const Node* node);

}  // namespace jarhost::vm::jit
