// jdk.internal.misc.Unsafe's accesses, which are told apart by their names: getIntAcquire, compareAndSetLong, ...
#include <optional>
#include <utility>

#include "core/vm/jit/builder/builder.hpp"

namespace jarhost::vm::jit {
namespace {

template <class T>
using Named = std::pair<std::string_view, T>;

constexpr Named<Opcode> kVerbs[]{{"getAndAdd", Opcode::AtomicAdd},
                                 {"getAndSet", Opcode::AtomicSwap},
                                 {"compareAndSet", Opcode::CompareAndSwap},
                                 {"weakCompareAndSet", Opcode::CompareAndSwap},
                                 {"compareAndExchange", Opcode::CompareAndExchange},
                                 {"get", Opcode::Load},
                                 {"put", Opcode::Store}};
constexpr Named<Kind> kKindNames[]{
    {"Boolean", Kind::Boolean}, {"Byte", Kind::Byte},     {"Char", Kind::Char},
    {"Short", Kind::Short},     {"Int", Kind::Int},       {"Long", Kind::Long},
    {"Float", Kind::Float},     {"Double", Kind::Double}, {"Reference", Kind::Reference}};

template <class T, std::size_t kCount>
std::optional<T> take_prefix(std::string_view& name, const Named<T> (&table)[kCount]) {
  for (const auto& [prefix, meaning] : table) {
    if (!name.starts_with(prefix)) continue;
    name.remove_prefix(prefix.size());
    return meaning;
  }
  return std::nullopt;
}

// Names the field or the elements where it can, so that the access is optimised like any other.
Address unsafe_address(Builder& builder, Node* base, Node* offset, Kind kind) {
  const Type type = builder.type_of(base);
  // Memory outside the heap shares its alias set with arrays of bytes.
  if (base == builder.null() || (type.klass != nullptr && type.klass->is_array() && type.klass->kind == Kind::Byte))
    return {base, offset, 0, kind, kRaw | kElement};
  if (type.klass != nullptr && type.non_null) {
    const Field* field = offset->is_constant() ? field_at(*type.klass, offset->value) : nullptr;
    if (field != nullptr && field->kind == kind) {
      Address address = builder.field_address(base, *field);
      address.flags &= kRaw;
      return address;
    }
  }
  return {base, offset, 0, kind, kRaw};
}

}  // namespace

Node* expand_unsafe_access(Builder& builder, const Method& method, Arguments arguments) {
  std::string_view mode = method.name;
  const std::optional<Opcode> op = take_prefix(mode, kVerbs);
  const std::optional<Kind> kind = take_prefix(mode, kKindNames);
  if (!op || !kind || !method.descriptor.starts_with("(Ljava/lang/Object;J")) return nullptr;
  const bool is_plain = mode.empty() || mode == "Unaligned";
  if (!is_plain && mode != "Volatile" && mode != "Acquire" && mode != "Release" && mode != "Opaque" && mode != "Plain")
    return nullptr;
  const bool compares = op == Opcode::CompareAndSwap || op == Opcode::CompareAndExchange;
  if (arguments.size() != (op == Opcode::Load ? 3U : compares ? 5U : 4U)) return nullptr;

  Address address = unsafe_address(builder, arguments[1], arguments[2], *kind);
  if (op == Opcode::Load) {
    if (!is_plain) address.flags |= kOrdered;
    if (kind == Kind::Boolean) address.kind = Kind::Byte, address.flags |= kRaw;
    Node* value = builder.load(address);
    if (!is_plain) builder.fence(false);
    return kind == Kind::Boolean ? builder.test({Cond::Ne, value, builder.int_constant(0)}) : value;
  }
  if (op == Opcode::Store) {
    builder.write(address, kind == Kind::Boolean ? builder.narrow(arguments[3], *kind) : arguments[3]);
    if (!is_plain) builder.fence(mode == "Volatile");
    return builder.null();
  }
  if (kind != Kind::Int && kind != Kind::Long && kind != Kind::Reference) return nullptr;
  const Kind result = op == Opcode::CompareAndSwap ? Kind::Int : *kind;
  Node* node = compares ? builder.access(*op, result, address, {arguments[3], arguments[4]})
                        : builder.access(*op, result, address, {arguments[3]});
  if (op == Opcode::CompareAndSwap) node->type = range_of(Kind::Boolean);
  return builder.effect(node);
}

}  // namespace jarhost::vm::jit
