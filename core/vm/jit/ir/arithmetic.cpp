// Folds pure nodes, and finds the ranges of ints.
#include <algorithm>
#include <bit>
#include <optional>

#include "core/vm/interpreter/arithmetic.hpp"
#include "core/vm/jit/ir/emitter.hpp"

namespace jarhost::vm::jit {
namespace {

template <class Signed>
std::optional<i64> evaluate_integer(Opcode op, Signed a, Signed b) {
  using Unsigned = std::make_unsigned_t<Signed>;
  const int count = static_cast<int>(b) & (sizeof(Signed) * 8 - 1);
  switch (op) {
    case Opcode::Add: return a + b;
    case Opcode::Sub: return a - b;
    case Opcode::Mul: return a * b;
    case Opcode::Neg: return -a;
    case Opcode::Div: return b == 0 ? 0 : java_divide(a, b);
    case Opcode::Rem: return b == 0 ? 0 : java_remainder(a, b);
    case Opcode::And: return a & b;
    case Opcode::Or: return a | b;
    case Opcode::Xor: return a ^ b;
    case Opcode::Shl: return a << count;
    case Opcode::Shr: return a >> count;
    case Opcode::Ushr: return static_cast<Unsigned>(a) >> count;
    case Opcode::RotateLeft: return std::rotl(static_cast<Unsigned>(a), count);
    case Opcode::Min: return std::min(a, b);
    case Opcode::Max: return std::max(a, b);
    case Opcode::LeadingZeros: return std::countl_zero(static_cast<Unsigned>(a));
    case Opcode::TrailingZeros: return std::countr_zero(static_cast<Unsigned>(a));
    case Opcode::BitCount: return std::popcount(static_cast<Unsigned>(a));
    case Opcode::Compare: return a < b ? -1 : a == b ? 0 : 1;
    default: return std::nullopt;
  }
}

template <class Real>
std::optional<i64> evaluate_real(Opcode op, Real a, Real b) {
  switch (op) {
    case Opcode::Add: return to_slot(a + b);
    case Opcode::Sub: return to_slot(a - b);
    case Opcode::Mul: return to_slot(a * b);
    case Opcode::Div: return to_slot(a / b);
    case Opcode::Neg: return to_slot(-a);
    default: return std::nullopt;
  }
}

std::optional<i64> evaluate(const Node& node) {
  const i64 a = node.inputs.front()->value;
  const i64 b = node.inputs.back()->value;
  switch (node.in(0)->kind) {
    case Kind::Int: return evaluate_integer<i32>(node.op, static_cast<i32>(a), static_cast<i32>(b));
    case Kind::Long: return evaluate_integer<i64>(node.op, a, b);
    case Kind::Float: return evaluate_real(node.op, from_slot<float>(a), from_slot<float>(b));
    case Kind::Double: return evaluate_real(node.op, from_slot<double>(a), from_slot<double>(b));
    default: return std::nullopt;
  }
}

bool fits(const Type& value, const Type& range) { return value.min >= range.min && value.max <= range.max; }
i32 all_bits_up_to(i32 value) { return static_cast<i32>(std::bit_ceil(static_cast<u32>(value) + 1) - 1); }

}  // namespace

Type range_of(Kind kind) {
  switch (kind) {
    case Kind::Boolean: return {.min = 0, .max = 1};
    case Kind::Byte: return {.min = INT8_MIN, .max = INT8_MAX};
    case Kind::Char: return {.min = 0, .max = UINT16_MAX};
    case Kind::Short: return {.min = INT16_MIN, .max = INT16_MAX};
    default: return {};
  }
}

// Null if the node stays, though perhaps in another form.
Node* Emitter::fold(Node* node) {
  switch (node->op) {
    case Opcode::CurrentThread: return nullptr;
    case Opcode::Test:
    case Opcode::Select: return fold_conditional(node);
    case Opcode::ClassOf: {
      const Type type = type_of(node->in(0));
      if (type.exact) return class_constant(*type.klass);
      return node->in(0)->op == Opcode::NewArray ? node->in(0)->in(0) : nullptr;
    }
    case Opcode::ArrayLength:
      if (node->in(0)->op == Opcode::Object && node->in(0)->type.klass->is_array()) {
        return unit_.read(node->in(0), kArrayLengthOffset, Kind::Int);
      }
      return node->in(0)->op == Opcode::NewArray ? node->in(0)->in(1) : nullptr;
    case Opcode::Convert:
    case Opcode::Narrow:
    case Opcode::ZeroExtend:
    case Opcode::Reinterpret: return fold_conversion(node);
    default: break;
  }
  const std::span<Node*> inputs = node->inputs;
  if (inputs.front()->is_constant() && inputs.back()->is_constant()) {
    if (const std::optional<i64> result = evaluate(*node)) return unit_.constant(node->kind, *result);
  }
  if (inputs.size() != 2 || (node->kind != Kind::Int && node->kind != Kind::Long) || node->op == Opcode::Compare) {
    return nullptr;
  }
  if (node->is(kCommutative) &&
      (inputs[0]->is_constant() || (!inputs[1]->is_constant() && inputs[0]->id < inputs[1]->id))) {
    std::swap(inputs[0], inputs[1]);
  }
  return inputs[1]->is_constant() ? fold_with_constant(node, inputs[0], inputs[1]->value) : fold_integer(node);
}

Node* Emitter::fold_integer(Node* node) {
  Node* a = node->in(0);
  Node* b = node->in(1);
  const Opcode op = node->op;
  if (a == b && (op == Opcode::Sub || op == Opcode::Xor)) return unit_.constant(node->kind, 0);
  if (a == b && (op == Opcode::And || op == Opcode::Or || op == Opcode::Min || op == Opcode::Max)) return a;
  if (op == Opcode::Sub && a->op == Opcode::Add && (a->in(0) == b || a->in(1) == b))
    return a->in(a->in(0) == b ? 1 : 0);
  if (op == Opcode::Or || op == Opcode::Xor || op == Opcode::Add) {
    if (a->op == Opcode::Ushr) std::swap(a, b);
    if (a->op == Opcode::Shl && b->op == Opcode::Ushr && a->in(0) == b->in(0)) {
      Node* left = a->in(1);
      Node* right = b->in(1);
      const bool are_opposite = left->is_constant() && right->is_constant()
                                    ? left->value + right->value == 8 * size_of(node->kind)
                                    : op == Opcode::Or && ((right->op == Opcode::Neg && right->in(0) == left) ||
                                                           (left->op == Opcode::Neg && left->in(0) == right));
      if (are_opposite) return binary(Opcode::RotateLeft, a->in(0), left);
    }
  }
  return nullptr;
}

Node* Emitter::fold_with_constant(Node* node, Node* a, i64 b) {
  const Opcode op = node->op;
  const Type range = node->kind == Kind::Int ? type_of(a) : Type{};
  const bool repeats = a->op == op && a->in(1)->is_constant();
  const bool is_power = b > 0 && std::has_single_bit(static_cast<u64>(b));
  const int log = std::countr_zero(static_cast<u64>(b));
  switch (op) {
    case Opcode::Sub: return binary(Opcode::Add, a, -b);
    case Opcode::Add: return b == 0 ? a : repeats ? binary(op, a->in(0), a->in(1)->value + b) : nullptr;
    case Opcode::Mul: return b == 0 ? node->in(1) : is_power ? binary(Opcode::Shl, a, log) : nullptr;
    case Opcode::Div:
      if (b == 1 || b == -1) return b == 1 ? a : add(Opcode::Neg, a->kind, {a});
      return is_power && range.min >= 0 ? binary(Opcode::Shr, a, log) : nullptr;
    case Opcode::Rem:
      if (b == 1 || b == -1) return unit_.constant(a->kind, 0);
      return is_power && range.min >= 0 ? binary(Opcode::And, a, b - 1) : nullptr;
    case Opcode::And:
      if (b == 0) return node->in(1);
      if (b == -1 || (range.min >= 0 && (all_bits_up_to(range.max) & ~b) == 0)) return a;
      if (b == UINT32_MAX && a->op == Opcode::Convert && a->in(0)->kind == Kind::Int) {
        return add(Opcode::ZeroExtend, Kind::Long, {a->in(0)});
      }
      if (a->op == Opcode::Narrow && b >= 0 && b >> 8 * size_of(a->access) == 0) return binary(op, a->in(0), b);
      return repeats ? binary(op, a->in(0), a->in(1)->value & b) : nullptr;
    case Opcode::Or:
    case Opcode::Xor: return b == 0 ? a : nullptr;
    case Opcode::Shl:
    case Opcode::Shr:
    case Opcode::Ushr:
    case Opcode::RotateLeft: {
      const i64 count = b & (8 * size_of(a->kind) - 1);
      node->inputs[1] = int_constant(count);
      return count == 0 ? a : nullptr;
    }
    case Opcode::Min:
      return node->kind != Kind::Int ? nullptr : range.max <= b ? a : range.min >= b ? node->in(1) : nullptr;
    case Opcode::Max:
      return node->kind != Kind::Int ? nullptr : range.min >= b ? a : range.max <= b ? node->in(1) : nullptr;
    default: return nullptr;
  }
}

Node* Emitter::fold_conversion(Node* node) {
  Node* a = node->in(0);
  const bool from_integer = a->kind == Kind::Int || a->kind == Kind::Long;
  switch (node->op) {
    case Opcode::Narrow:
      if (fits(type_of(a), range_of(node->access))) return a;
      if (!a->is_constant()) return nullptr;
      return int_constant(node->access == Kind::Byte   ? static_cast<i8>(a->value)
                          : node->access == Kind::Char ? static_cast<u16>(a->value)
                                                       : static_cast<i16>(a->value));
    case Opcode::ZeroExtend: return a->is_constant() ? long_constant(static_cast<u32>(a->value)) : nullptr;
    case Opcode::Reinterpret:
      return a->is_constant() ? unit_.constant(node->kind, a->value) : a->op == node->op ? a->in(0) : nullptr;
    default:
      if (a->is_constant() && from_integer) {
        const Slot bits = node->kind == Kind::Float    ? to_slot(static_cast<float>(a->value))
                          : node->kind == Kind::Double ? to_slot(static_cast<double>(a->value))
                                                       : a->value;
        return unit_.constant(node->kind, static_cast<i64>(bits));
      }
      const bool was_widened = a->kind == Kind::Long && (a->op == Opcode::Convert || a->op == Opcode::ZeroExtend);
      return node->kind == Kind::Int && was_widened && a->in(0)->kind == Kind::Int ? a->in(0) : nullptr;
  }
}

void Emitter::infer_range(Node* node) const {
  const auto set = [&](i64 min, i64 max) {
    if (min >= INT32_MIN && max <= INT32_MAX) node->type = {.min = static_cast<i32>(min), .max = static_cast<i32>(max)};
  };
  node->type = {};
  switch (node->op) {
    case Opcode::ArrayLength: return set(0, INT32_MAX);
    case Opcode::Test: return set(0, 1);
    case Opcode::Compare: return set(-1, 1);
    case Opcode::LeadingZeros:
    case Opcode::TrailingZeros:
    case Opcode::BitCount: return set(0, 8 * size_of(node->in(0)->kind));
    case Opcode::Narrow: node->type = range_of(node->access); return;
    default: break;
  }
  if (node->inputs.size() < 2) return;
  const Type a = type_of(node->in(node->inputs.size() - 2));
  const Type b = type_of(node->inputs.back());
  const bool is_fixed = node->in(1)->is_constant();
  switch (node->op) {
    case Opcode::Add: return set(i64{a.min} + b.min, i64{a.max} + b.max);
    case Opcode::Sub: return set(i64{a.min} - b.max, i64{a.max} - b.min);
    case Opcode::Mul:
      if (a.min >= 0 && b.min >= 0) set(i64{a.min} * b.min, i64{a.max} * b.max);
      return;
    case Opcode::Div:
      if (is_fixed && b.min > 0) set(a.min / b.min, a.max / b.min);
      return;
    case Opcode::Rem:
      if (b.min > 0) set(a.min >= 0 ? 0 : 1 - b.max, b.max - 1);
      return;
    case Opcode::And:
      if (a.min >= 0 || b.min >= 0) set(0, std::min(a.min >= 0 ? a.max : INT32_MAX, b.min >= 0 ? b.max : INT32_MAX));
      return;
    case Opcode::Or:
    case Opcode::Xor:
      if (a.min >= 0 && b.min >= 0) set(0, all_bits_up_to(std::max(a.max, b.max)));
      return;
    case Opcode::Shl:
      if (is_fixed) set(i64{a.min} << b.min, i64{a.max} << b.min);
      return;
    case Opcode::Shr:
      return is_fixed ? set(a.min >> b.min, a.max >> b.min) : set(std::min(a.min, 0), std::max(a.max, 0));
    case Opcode::Ushr:
      if (a.min >= 0) return is_fixed ? set(a.min >> b.min, a.max >> b.min) : set(0, a.max);
      if (is_fixed) set(0, UINT32_MAX >> b.min);
      return;
    case Opcode::Min: return set(std::min(a.min, b.min), std::min(a.max, b.max));
    case Opcode::Max: return set(std::max(a.min, b.min), std::max(a.max, b.max));
    case Opcode::Select: return set(std::min(a.min, b.min), std::max(a.max, b.max));
    default: return;
  }
}

}  // namespace jarhost::vm::jit
