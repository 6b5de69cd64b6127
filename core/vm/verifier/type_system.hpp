// The verification types of JVMS §4.10.1.2, and the relations between them.
#pragma once

#include <cstdint>
#include <forward_list>
#include <memory_resource>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/vm/verifier/verifier.hpp"

namespace jarhost::vm::verifier {

// One slot's type. A long or a double is followed by its second half.
struct Type {
  enum class Kind : std::uint8_t {
    Top,
    Int,
    Float,
    Long,
    LongHalf,
    Double,
    DoubleHalf,
    ReturnAddress,  // `id` is the subroutine's first bci.
    UninitializedThis,
    Uninitialized,  // `id` is the bci of the `new`.
    Null,
    Reference,  // `id` numbers the class's name.
  };
  Kind kind : 8 = Kind::Top;
  std::uint32_t id : 24 = 0;

  bool operator==(const Type&) const = default;
  [[nodiscard]] bool is_wide() const { return kind == Kind::Long || kind == Kind::Double; }
  [[nodiscard]] bool is_second_half() const { return kind == Kind::LongHalf || kind == Kind::DoubleHalf; }
  [[nodiscard]] Type second_half() const { return {kind == Kind::Long ? Kind::LongHalf : Kind::DoubleHalf}; }
  [[nodiscard]] bool is_any_reference() const { return kind >= Kind::UninitializedThis; }
  [[nodiscard]] bool is_initialized_reference() const { return kind >= Kind::Null; }
};

inline constexpr Type kTop{Type::Kind::Top};
inline constexpr Type kInt{Type::Kind::Int};
inline constexpr Type kFloat{Type::Kind::Float};
inline constexpr Type kLong{Type::Kind::Long};
inline constexpr Type kDouble{Type::Kind::Double};
inline constexpr Type kNull{Type::Kind::Null};
inline constexpr Type kUninitializedThis{Type::Kind::UninitializedThis};
inline constexpr Type kObject{Type::Kind::Reference, 0};
inline constexpr Type kThrowable{Type::Kind::Reference, 1};

// Lives as long as one class's verification. Throws a VerifyFailure when the hierarchy gives no answer.
class TypeSystem {
 public:
  TypeSystem(const ClassFile& file, ClassHierarchy& hierarchy);

  [[nodiscard]] ClassHierarchy& hierarchy() const { return hierarchy_; }
  [[nodiscard]] Type current_class() const { return current_class_; }

  Type named(std::string_view class_name);  // Keeps the view.
  Type of_descriptor(std::string_view descriptor);
  Type array_of(Type element);
  [[nodiscard]] std::string_view name_of(Type reference) const { return names_[reference.id]; }
  [[nodiscard]] bool is_array(Type type) const { return type.kind == Type::Kind::Reference && name_of(type)[0] == '['; }
  [[nodiscard]] bool is_reference_array(Type type) const;
  Type element_of(Type array) { return of_descriptor(name_of(array).substr(1)); }

  bool is_assignable(Type from, Type to) { return from == to || to == kTop || is_other_assignable(from, to); }
  // The nearest type that both are assignable to.
  Type merge(Type left, Type right);

  [[nodiscard]] std::string describe(Type type) const;

 private:
  bool is_other_assignable(Type from, Type to);
  bool is_class_assignable(Type from, Type to);

  ClassHierarchy& hierarchy_;
  std::pmr::monotonic_buffer_resource memory_{8192};
  std::pmr::vector<std::string_view> names_{&memory_};
  std::pmr::unordered_map<std::string_view, std::uint32_t> ids_{64, &memory_};
  std::forward_list<std::string> array_names_;
  std::pmr::unordered_map<std::uint64_t, bool> known_assignable_{&memory_};
  Type current_class_;
};

}  // namespace jarhost::vm::verifier
