// Decodes the attributes (JVMS §4.7) of a parsed class file on demand. Every result is a view into its bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/vm/classfile/constant_pool_view.hpp"

namespace jarhost::vm {

// A raw attribute table of a class, field, method, Code attribute or record component.
struct Attributes {
  const std::uint8_t* table = nullptr;  // At its `attributes_count`; null is an empty table.
};

// Rows of one size, after a two-byte count.
template <class Row>
class Rows {
 public:
  struct Iterator {
    const std::uint8_t* at;
    Row operator*() const { return read(at); }
    Iterator& operator++() { return at += sizeof(Row), *this; }
    bool operator==(const Iterator&) const = default;
  };

  Rows() = default;
  Rows(const std::uint8_t* first, std::uint16_t count) : first_(first), count_(count) {}
  explicit Rows(const std::uint8_t* counted) : Rows(counted + 2, load_u2(counted)) {}

  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] bool empty() const { return count_ == 0; }
  Row operator[](std::size_t position) const { return read(first_ + position * sizeof(Row)); }
  [[nodiscard]] Iterator begin() const { return {first_}; }
  [[nodiscard]] Iterator end() const { return {first_ + count_ * sizeof(Row)}; }

 private:
  // A row is made of two-byte numbers only.
  static Row read(const std::uint8_t* at) {
    struct {
      std::uint16_t values[sizeof(Row) / 2];
    } row{};
    for (std::size_t i = 0; i < sizeof(Row) / 2; ++i) row.values[i] = load_u2(at + 2 * i);
    return std::bit_cast<Row>(row);
  }

  const std::uint8_t* first_ = nullptr;
  std::uint16_t count_ = 0;
};

using IndexList = Rows<std::uint16_t>;

struct ExceptionHandler {
  std::uint16_t start_pc;
  std::uint16_t end_pc;
  std::uint16_t handler_pc;
  std::uint16_t catch_type;  // 0 catches everything.
};

struct CodeAttribute {
  std::uint16_t max_stack = 0;
  std::uint16_t max_locals = 0;
  std::span<const std::uint8_t> bytes;
  Rows<ExceptionHandler> handlers;
  Attributes attributes;
};

struct LineNumberEntry {
  std::uint16_t start_pc;
  std::uint16_t line;
};

struct LocalVariableEntry {
  std::uint16_t start_pc;
  std::uint16_t length;
  std::uint16_t name_index;
  std::uint16_t descriptor_index;
  std::uint16_t slot;
};

struct BootstrapMethod {
  std::uint16_t method_handle_index;
  IndexList arguments;
};

// Any index but `inner_class_index` may be 0.
struct InnerClassEntry {
  std::uint16_t inner_class_index;
  std::uint16_t outer_class_index;
  std::uint16_t inner_name_index;
  std::uint16_t flags;
};

struct EnclosingMethod {
  std::uint16_t class_index;
  std::uint16_t name_and_type_index;  // 0 in an initialiser.
};

struct RecordComponent {
  std::uint16_t name_index;
  std::uint16_t descriptor_index;
  Attributes attributes;
};

struct MethodParameter {
  std::uint16_t name_index;  // 0 when unnamed. Not checked by the parser: reflection must check its tag.
  std::uint16_t flags;
};

// Calls `visit(name_index, body)` for each attribute, and returns the address after the table.
template <class Visit>
const std::uint8_t* for_each_attribute(Attributes attributes, Visit visit) {
  if (attributes.table == nullptr) return nullptr;
  const std::uint8_t* at = attributes.table + 2;
  for (int left = load_u2(attributes.table); left > 0; --left) {
    const std::span<const std::uint8_t> body{at + 6, load_u4(at + 2)};
    visit(load_u2(at), body);
    at = body.data() + body.size();
  }
  return at;
}

// The first class-file version in which an attribute has a meaning. In older files it is unknown, and so unchecked.
std::uint16_t attribute_first_version(std::string_view name);

// The body of the first attribute of that name, such as "RuntimeVisibleAnnotations".
std::optional<std::span<const std::uint8_t>> find_attribute(const ConstantPoolView& pool, Attributes attributes,
                                                            std::string_view name);

// Of a method.
std::optional<CodeAttribute> code_attribute(const ConstantPoolView& pool, Attributes method);
IndexList declared_exceptions(const ConstantPoolView& pool, Attributes method);
std::optional<Rows<MethodParameter>> method_parameters(const ConstantPoolView& pool, Attributes method);

// Of a method's code. The line is -1, and the name empty, when the class file does not say.
int line_number(const ConstantPoolView& pool, const CodeAttribute& code, std::uint32_t bci);
std::string_view local_variable_name(const ConstantPoolView& pool, const CodeAttribute& code, std::uint16_t slot,
                                     std::uint32_t bci);

// Of a static field; 0 when it has none.
std::uint16_t constant_value_index(const ConstantPoolView& pool, Attributes field);

// Of a class.
BootstrapMethod bootstrap_method(const ConstantPoolView& pool, Attributes klass, std::uint16_t bootstrap_index);
Rows<InnerClassEntry> inner_classes(const ConstantPoolView& pool, Attributes klass);
std::optional<EnclosingMethod> enclosing_method(const ConstantPoolView& pool, Attributes klass);
std::uint16_t nest_host_index(const ConstantPoolView& pool, Attributes klass);  // 0 when it has none.
IndexList nest_members(const ConstantPoolView& pool, Attributes klass);
std::optional<IndexList> permitted_subclasses(const ConstantPoolView& pool, Attributes klass);
std::optional<std::vector<RecordComponent>> record_components(const ConstantPoolView& pool, Attributes klass);
std::optional<std::string_view> source_file(const ConstantPoolView& pool, Attributes klass);

// Of a class, field, method or record component.
std::optional<std::string_view> generic_signature(const ConstantPoolView& pool, Attributes attributes);
// The descriptors of its run-time visible annotations, such as "Ljdk/internal/vm/annotation/Stable;". Annotations are
// exempt from format checks, so the list simply stops at any damage.
std::vector<std::string_view> annotation_types(const ConstantPoolView& pool, Attributes attributes);

}  // namespace jarhost::vm
