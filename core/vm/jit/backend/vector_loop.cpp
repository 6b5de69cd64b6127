#include "core/vm/jit/backend/vector_loop.hpp"

namespace jarhost::vm::jit {
namespace {

class VectorLoopFinder {
 public:
  VectorLoopFinder(const Plan& plan, const Block& header, RegisterSet free)
      : plan_(plan), header_(header), body_(*header.loop->last), free_(free) {}

  std::optional<VectorLoop> find() {
    if (body_.id != header_.id + 1 || header_.predecessors.size() != 2 || body_.terminator()->op != Opcode::Goto ||
        !find_counter())
      return std::nullopt;
    const auto access = std::ranges::find_if(body_.nodes, is_access);
    if (access == body_.nodes.end()) return std::nullopt;
    loop_.lane_size = size_of((*access)->access);
    const bool fits =
        std::ranges::all_of(header_.phis, [&](const Node* phi) { return phi == loop_.counter || add_sum(*phi); }) &&
        std::ranges::all_of(body_.nodes, [&](const Node* node) { return add_step(*node); }) && separate_arrays();
    return fits && !is_short_of_registers_ ? std::optional{std::move(loop_)} : std::nullopt;
  }

 private:
  using Binding = VectorLoop::Binding;

  static bool is_access(const Node* node) { return node->op == Opcode::Load || node->op == Opcode::Store; }
  static const Node* other_input(const Node& node, const Node* input) { return node.in(node.in(0) == input ? 1 : 0); }

  [[nodiscard]] bool is_invariant(const Node* node) const {
    const Value* value = plan_.value_of(node);
    return node->is(kFloating) || (value != nullptr && value->first < plan_[header_].first);
  }
  [[nodiscard]] bool is_index(const Node* node) const {
    return node == loop_.counter || (node->op == Opcode::Add && std::ranges::count(node->inputs, loop_.counter) == 1 &&
                                     is_invariant(other_input(*node, loop_.counter)));
  }

  Register take(RegisterSet bank) {
    is_short_of_registers_ |= (free_ & bank) == 0;
    const auto reg = static_cast<Register>(std::countr_zero(is_short_of_registers_ ? bank : free_ & bank));
    free_ &= ~only(reg);
    return reg;
  }

  Register scalar(const Node* node) {
    if (std::ranges::count(loop_.scalars, node, &Binding::node) == 0) {
      const Value* value = plan_.value_of(node);
      loop_.scalars.push_back(
          {node, value != nullptr && value->reg != kNoRegister ? value->reg : take(kGeneralRegisters)});
    }
    return loop_.scalar(node);
  }

  // kNoRegister if the node has no vector form.
  Register lanes_of(const Node* node) {
    if (!is_invariant(node)) {
      const auto step = std::ranges::find(loop_.steps, node, &VectorLoop::Step::node);
      return step != loop_.steps.end() && !is_sum(*node) ? step->result : kNoRegister;
    }
    const auto known = std::ranges::find(loop_.broadcasts, node, &Binding::node);
    return known != loop_.broadcasts.end() ? known->reg
                                           : loop_.broadcasts.emplace_back(Binding{node, take(kVectorRegisters)}).reg;
  }

  bool find_counter() {
    const Node& test = *header_.terminator();
    if (test.op != Opcode::Branch || test.in(0)->kind != Kind::Int || test.cond >= Cond::Below) return false;
    if (std::ranges::any_of(header_.nodes, [&](const Node* node) { return node != &test && node->op != Opcode::Poll; }))
      return false;
    const Cond stays = header_.successors[0] == &body_ ? test.cond : opposite(test.cond);
    if (stays <= Cond::Ne) return false;
    const Node* counter = loop_.counter = test.in(stays == Cond::Lt || stays == Cond::Le ? 0 : 1);
    loop_.limit = other_input(test, counter);
    if (std::ranges::count(header_.phis, counter) == 0 || !is_invariant(loop_.limit) ||
        plan_.value_of(counter)->reg == kNoRegister)
      return false;
    scalar(counter);
    scalar(loop_.limit);
    return is_index(counter->in(1)) && counter->in(1) != counter && counter->in(1)->in(1)->is_constant(1);
  }

  // Floating point must be added in order.
  bool add_sum(const Node& phi) {
    const Node& next = *phi.in(1);
    if (is_floating(phi.kind) || size_of(phi.kind) != loop_.lane_size || next.op != Opcode::Add ||
        is_invariant(&next) || is_index(&next) || std::ranges::count(next.inputs, &phi) != 1 ||
        plan_.value_of(&phi)->reg == kNoRegister) {
      return false;
    }
    scalar(&phi);
    loop_.sums.push_back({&phi, take(kVectorRegisters)});
    return true;
  }
  [[nodiscard]] const Binding* sum_of(const Node& node) const {
    const auto found = std::ranges::find_if(loop_.sums, [&](const Binding& sum) { return sum.node->in(1) == &node; });
    return found == loop_.sums.end() ? nullptr : &*found;
  }
  [[nodiscard]] bool is_sum(const Node& node) const { return sum_of(node) != nullptr; }

  // In narrow lanes, only operations whose low bits do not depend on their inputs' high bits will do.
  [[nodiscard]] bool has_vector_form(const Node& node) const {
    const u32 size = loop_.lane_size;
    if (node.kind == Kind::Reference || (size < 4 ? node.kind != Kind::Int : size_of(node.kind) != size)) return false;
    switch (node.op) {
      case Opcode::Add:
      case Opcode::Sub:
      case Opcode::And:
      case Opcode::Or:
      case Opcode::Xor:
      case Opcode::Sqrt: return true;
      case Opcode::Mul: return is_floating(node.kind) || size == 2 || size == 4;
      case Opcode::Div: return is_floating(node.kind);
      case Opcode::Min:
      case Opcode::Max: return size == 4;
      case Opcode::Shr: return size == 4 && node.in(1)->is_constant();
      case Opcode::Shl:
      case Opcode::Ushr: return size >= 4 && node.in(1)->is_constant();
      case Opcode::Narrow: return size_of(node.access) >= size;
      default: return false;
    }
  }

  bool add_access(const Node& node) {
    const Node* index = node.inputs.back();
    const Node* array = array_of_access(node);
    if (!node.has(kElement) || node.has(kRaw | kOrdered) || node.access == Kind::Reference ||
        size_of(node.access) != loop_.lane_size || 1U << node.shift != loop_.lane_size || index == array ||
        !is_index(index) || !is_invariant(array)) {
      return false;
    }
    scalar(array);
    if (index != loop_.counter && !index->in(1)->is_constant()) scalar(other_input(*index, loop_.counter));
    const Register lanes = node.op == Opcode::Load ? take(kVectorRegisters) : lanes_of(node.in(0));
    loop_.steps.push_back({&node, lanes, {}});
    return lanes != kNoRegister;
  }

  bool add_step(const Node& node) {
    if (node.op == Opcode::Poll || node.op == Opcode::Goto || is_index(&node)) return true;
    if (is_access(&node)) return add_access(node);
    if (!has_vector_form(node)) return false;
    VectorLoop::Step step{&node, kNoRegister, {}};
    const Binding* sum = sum_of(node);
    const std::size_t count = node.op >= Opcode::Shl && node.op <= Opcode::Ushr ? 1 : node.inputs.size();
    for (std::size_t i = 0; i < count; ++i) {
      const Node* input = node.in(i);
      step.inputs[i] = sum != nullptr && input == sum->node ? sum->reg : lanes_of(input);
      if (step.inputs[i] == kNoRegister) return false;
      if (sum == nullptr && !is_invariant(input) && input->uses == 1) step.result = step.inputs[i];
    }
    if (step.result == kNoRegister) step.result = sum != nullptr ? sum->reg : take(kVectorRegisters);
    loop_.steps.push_back(step);
    return true;
  }

  // Accesses at the same index keep their order within each lane. Any others must be to different arrays.
  bool separate_arrays() {
    for (const Node* store : body_.nodes) {
      if (store->op != Opcode::Store) continue;
      for (const Node* other : body_.nodes) {
        if (!is_access(other) || (other->inputs.back() == store->inputs.back() && other->value == store->value))
          continue;
        const std::pair arrays{scalar(array_of_access(*store)), scalar(array_of_access(*other))};
        if (arrays.first == arrays.second) return false;
        if (std::ranges::count(loop_.distinct, arrays) == 0) loop_.distinct.push_back(arrays);
      }
    }
    return true;
  }

  const Plan& plan_;
  const Block& header_;
  const Block& body_;
  RegisterSet free_;
  bool is_short_of_registers_ = false;
  VectorLoop loop_;
};

}  // namespace

std::optional<VectorLoop> find_vector_loop(const Plan& plan, const Block& header, RegisterSet free) {
  constexpr u32 kMostNodes = 64;
  return header.loop->last->nodes.size() <= kMostNodes ? VectorLoopFinder{plan, header, free}.find() : std::nullopt;
}

}  // namespace jarhost::vm::jit
