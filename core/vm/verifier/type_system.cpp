#include "core/vm/verifier/type_system.hpp"

#include <fmt/core.h>

#include "core/vm/classfile/descriptors.hpp"

namespace jarhost::vm::verifier {
namespace {

template <class Answer>
Answer answered(const std::optional<Answer>& answer) {
  if (!answer) throw VerifyFailure{VerifyFailure::Kind::Hierarchy, {}};
  return *answer;
}

}  // namespace

TypeSystem::TypeSystem(const ClassFile& file, ClassHierarchy& hierarchy) : hierarchy_(hierarchy) {
  named("java/lang/Object");
  named("java/lang/Throwable");
  current_class_ = named(file.name());
}

Type TypeSystem::named(std::string_view class_name) {
  constexpr std::size_t kMaxNames = std::size_t{1} << 24;
  const auto [entry, added] = ids_.try_emplace(class_name, names_.size());
  if (added) names_.push_back(class_name);
  if (names_.size() > kMaxNames) throw VerifyFailure{VerifyFailure::Kind::Verify, "Too many types in one class"};
  return {Type::Kind::Reference, entry->second};
}

Type TypeSystem::of_descriptor(std::string_view descriptor) {
  switch (descriptor[0]) {
    case 'L':
    case '[': return named(class_name_of_descriptor(descriptor));
    case 'J': return kLong;
    case 'F': return kFloat;
    case 'D': return kDouble;
    default: return kInt;
  }
}

Type TypeSystem::array_of(Type element) {
  std::string name = is_array(element) ? fmt::format("[{}", name_of(element)) : fmt::format("[L{};", name_of(element));
  if (const auto known = ids_.find(name); known != ids_.end()) return {Type::Kind::Reference, known->second};
  return named(array_names_.emplace_front(std::move(name)));
}

bool TypeSystem::is_reference_array(Type type) const {
  return is_array(type) && is_reference_descriptor(name_of(type).substr(1));
}

bool TypeSystem::is_other_assignable(Type from, Type to) {
  if (to.kind != Type::Kind::Reference || !from.is_initialized_reference()) return false;
  if (from == kNull || to == kObject) return true;
  const std::uint64_t pair = std::uint64_t{from.id} << 32 | to.id;
  if (const auto known = known_assignable_.find(pair); known != known_assignable_.end()) return known->second;
  const bool assignable = is_class_assignable(from, to);
  known_assignable_.emplace(pair, assignable);
  return assignable;
}

bool TypeSystem::is_class_assignable(Type from, Type to) {
  if (is_array(to)) {
    return is_reference_array(from) && is_reference_array(to) && is_assignable(element_of(from), element_of(to));
  }
  if (is_array(from)) return name_of(to) == "java/lang/Cloneable" || name_of(to) == "java/io/Serializable";
  // Any object passes for an interface, and so need not be loaded: invokeinterface checks at run time.
  return answered(hierarchy_.is_interface(name_of(to))) || answered(hierarchy_.is_subclass(name_of(from), name_of(to)));
}

Type TypeSystem::merge(Type left, Type right) {
  if (left == right) return left;
  if (!left.is_initialized_reference() || !right.is_initialized_reference()) return kTop;
  if (left == kNull) return right;
  if (right == kNull) return left;
  if (is_reference_array(left) && is_reference_array(right))
    return array_of(merge(element_of(left), element_of(right)));
  if (is_array(left) || is_array(right) || right == kObject) return kObject;
  while (left != kObject && !answered(hierarchy_.is_subclass(name_of(right), name_of(left)))) {
    left = named(answered(hierarchy_.superclass_name(name_of(left))));
  }
  return left;
}

std::string TypeSystem::describe(Type type) const {
  switch (type.kind) {
    case Type::Kind::Top: return "top";
    case Type::Kind::Int: return "integer";
    case Type::Kind::Float: return "float";
    case Type::Kind::Long: return "long";
    case Type::Kind::LongHalf: return "long_2nd";
    case Type::Kind::Double: return "double";
    case Type::Kind::DoubleHalf: return "double_2nd";
    case Type::Kind::ReturnAddress: return "returnAddress";
    case Type::Kind::UninitializedThis: return "uninitializedThis";
    case Type::Kind::Uninitialized: return fmt::format("uninitialized {}", +type.id);
    case Type::Kind::Null: return "null";
    case Type::Kind::Reference: break;
  }
  return fmt::format("'{}'", name_of(type));
}

}  // namespace jarhost::vm::verifier
