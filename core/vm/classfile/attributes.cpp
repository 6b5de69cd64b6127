#include "core/vm/classfile/attributes.hpp"

#include <array>
#include <utility>

#include "core/vm/classfile/byte_reader.hpp"

namespace jarhost::vm {
namespace {

constexpr std::array<std::pair<std::string_view, std::uint16_t>, 16> kAttributeVersions{{
    {"Signature", 49},
    {"EnclosingMethod", 49},
    {"LocalVariableTypeTable", 49},
    {"RuntimeVisibleAnnotations", 49},
    {"RuntimeInvisibleAnnotations", 49},
    {"RuntimeVisibleParameterAnnotations", 49},
    {"RuntimeInvisibleParameterAnnotations", 49},
    {"RuntimeVisibleTypeAnnotations", 49},
    {"RuntimeInvisibleTypeAnnotations", 49},
    {"AnnotationDefault", 49},
    {"StackMapTable", 50},
    {"BootstrapMethods", 51},
    {"NestHost", 55},
    {"NestMembers", 55},
    {"Record", 60},
    {"PermittedSubclasses", 61},
}};

template <class Row>
Rows<Row> rows_attribute(const ConstantPoolView& pool, Attributes attributes, std::string_view name) {
  const auto body = find_attribute(pool, attributes, name);
  return body ? Rows<Row>{body->data()} : Rows<Row>{};
}

std::uint16_t index_attribute(const ConstantPoolView& pool, Attributes attributes, std::string_view name) {
  const auto body = find_attribute(pool, attributes, name);
  return body ? load_u2(body->data()) : 0;
}

std::optional<std::string_view> text_attribute(const ConstantPoolView& pool, Attributes attributes,
                                               std::string_view name) {
  const std::uint16_t index = index_attribute(pool, attributes, name);
  if (index == 0) return std::nullopt;
  return pool.utf8(index);
}

// Skips the element-value pairs of one annotation. Nesting is kept off the C++ stack, since its depth is the file's.
void skip_annotation_elements(ByteReader& reader) {
  struct Level {
    int left;
    bool named;
  };
  std::vector<Level> levels{{reader.u2(), true}};
  while (!levels.empty()) {
    if (levels.back().left-- == 0) {
      levels.pop_back();
      continue;
    }
    if (levels.back().named) reader.u2();
    const std::uint8_t tag = reader.u1();
    const std::uint16_t first = reader.u2();
    if (tag == 'e') reader.u2();
    if (tag == '[') levels.push_back({first, false});
    if (tag == '@') levels.push_back({reader.u2(), true});
  }
}

}  // namespace

std::uint16_t attribute_first_version(std::string_view name) {
  for (const auto& [known, version] : kAttributeVersions) {
    if (known == name) return version;
  }
  return 0;
}

std::optional<std::span<const std::uint8_t>> find_attribute(const ConstantPoolView& pool, Attributes attributes,
                                                            std::string_view name) {
  std::optional<std::span<const std::uint8_t>> found;
  for_each_attribute(attributes, [&](std::uint16_t name_index, std::span<const std::uint8_t> body) {
    if (!found && pool.utf8(name_index) == name) found = body;
  });
  constexpr std::uint16_t kKnowsEveryAttribute = 61;
  if (found && pool.major_version() < kKnowsEveryAttribute && pool.major_version() < attribute_first_version(name)) {
    return std::nullopt;
  }
  return found;
}

std::optional<CodeAttribute> code_attribute(const ConstantPoolView& pool, Attributes method) {
  const auto body = find_attribute(pool, method, "Code");
  if (!body) return std::nullopt;
  const std::uint8_t* at = body->data();
  const std::span<const std::uint8_t> bytes{at + 8, load_u4(at + 4)};
  const Rows<ExceptionHandler> handlers{bytes.data() + bytes.size()};
  return CodeAttribute{load_u2(at), load_u2(at + 2), bytes, handlers, {handlers.end().at}};
}

IndexList declared_exceptions(const ConstantPoolView& pool, Attributes method) {
  return rows_attribute<std::uint16_t>(pool, method, "Exceptions");
}

std::optional<Rows<MethodParameter>> method_parameters(const ConstantPoolView& pool, Attributes method) {
  const auto body = find_attribute(pool, method, "MethodParameters");
  if (!body) return std::nullopt;
  return Rows<MethodParameter>{body->data() + 1, body->front()};
}

int line_number(const ConstantPoolView& pool, const CodeAttribute& code, std::uint32_t bci) {
  int line = -1;
  std::uint32_t nearest = 0;
  bool exact = false;
  for_each_attribute(code.attributes, [&](std::uint16_t name_index, std::span<const std::uint8_t> body) {
    if (pool.utf8(name_index) != "LineNumberTable") return;
    for (const LineNumberEntry entry : Rows<LineNumberEntry>{body.data()}) {
      if (exact || entry.start_pc > bci || entry.start_pc < nearest) continue;
      nearest = entry.start_pc;
      line = entry.line;
      exact = nearest == bci;
    }
  });
  return line;
}

std::string_view local_variable_name(const ConstantPoolView& pool, const CodeAttribute& code, std::uint16_t slot,
                                     std::uint32_t bci) {
  std::string_view name;
  for_each_attribute(code.attributes, [&](std::uint16_t name_index, std::span<const std::uint8_t> body) {
    if (pool.utf8(name_index) != "LocalVariableTable") return;
    for (const LocalVariableEntry entry : Rows<LocalVariableEntry>{body.data()}) {
      const bool live = bci >= entry.start_pc && bci - entry.start_pc <= entry.length;
      if (name.empty() && live && entry.slot == slot) name = pool.utf8(entry.name_index);
    }
  });
  return name;
}

std::uint16_t constant_value_index(const ConstantPoolView& pool, Attributes field) {
  return index_attribute(pool, field, "ConstantValue");
}

BootstrapMethod bootstrap_method(const ConstantPoolView& pool, Attributes klass, std::uint16_t bootstrap_index) {
  const auto body = find_attribute(pool, klass, "BootstrapMethods");
  if (!body) return {};
  const std::uint8_t* at = body->data() + 2;
  for (; bootstrap_index > 0; --bootstrap_index) at = IndexList{at + 2}.end().at;
  return {load_u2(at), IndexList{at + 2}};
}

Rows<InnerClassEntry> inner_classes(const ConstantPoolView& pool, Attributes klass) {
  return rows_attribute<InnerClassEntry>(pool, klass, "InnerClasses");
}

std::optional<EnclosingMethod> enclosing_method(const ConstantPoolView& pool, Attributes klass) {
  const auto body = find_attribute(pool, klass, "EnclosingMethod");
  if (!body) return std::nullopt;
  return EnclosingMethod{load_u2(body->data()), load_u2(body->data() + 2)};
}

std::uint16_t nest_host_index(const ConstantPoolView& pool, Attributes klass) {
  return index_attribute(pool, klass, "NestHost");
}

IndexList nest_members(const ConstantPoolView& pool, Attributes klass) {
  return rows_attribute<std::uint16_t>(pool, klass, "NestMembers");
}

std::optional<IndexList> permitted_subclasses(const ConstantPoolView& pool, Attributes klass) {
  const auto body = find_attribute(pool, klass, "PermittedSubclasses");
  if (!body) return std::nullopt;
  return IndexList{body->data()};
}

std::optional<std::vector<RecordComponent>> record_components(const ConstantPoolView& pool, Attributes klass) {
  const auto body = find_attribute(pool, klass, "Record");
  if (!body) return std::nullopt;
  ByteReader reader{*body};
  std::vector<RecordComponent> components(reader.u2());
  for (RecordComponent& component : components) component = {reader.u2(), reader.u2(), reader.attributes()};
  return components;
}

std::optional<std::string_view> source_file(const ConstantPoolView& pool, Attributes klass) {
  return text_attribute(pool, klass, "SourceFile");
}

std::optional<std::string_view> generic_signature(const ConstantPoolView& pool, Attributes attributes) {
  return text_attribute(pool, attributes, "Signature");
}

std::vector<std::string_view> annotation_types(const ConstantPoolView& pool, Attributes attributes) {
  std::vector<std::string_view> types;
  const auto body = find_attribute(pool, attributes, "RuntimeVisibleAnnotations");
  if (!body) return types;
  try {
    ByteReader reader{*body};
    for (int left = reader.u2(); left > 0; --left) {
      const std::uint16_t type_index = reader.u2();
      if (pool.tag(type_index) != ConstantTag::Utf8) break;
      types.push_back(pool.utf8(type_index));
      if (left > 1) skip_annotation_elements(reader);
    }
  } catch (const ByteReader::Truncated&) {
    return types;
  }
  return types;
}

}  // namespace jarhost::vm
