// The format checks of JVMS §4.8, over a class file whose tables are known to fit in its bytes. Private to the parser.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "core/vm/classfile/class_file.hpp"

namespace jarhost::vm {

// Each check throws a ClassFileError, or ByteReader::Truncated.
class FormatChecker {
 public:
  FormatChecker(const ClassFile& file, std::string_view name) : file_(file), pool_(file.pool()), name_(name) {}

  void check();

  template <class... Arguments>
  [[noreturn]] void fail(fmt::format_string<Arguments...> problem, Arguments&&... arguments) const {
    fail_in_file(fmt::vformat(problem, fmt::make_format_args(arguments...)));
  }

  void check_not_module(std::uint16_t flags) const;

 private:
  enum Place : std::uint8_t { kInClass = 1, kInField = 2, kInMethod = 4, kInCode = 8, kInComponent = 16 };
  using Body = std::span<const std::uint8_t>;
  struct AttributeRule;

  [[noreturn]] void fail_in_file(const std::string& problem) const;
  [[noreturn]] static void fail_with(std::string message);
  [[nodiscard]] bool is(std::size_t index, ConstantTag tag) const { return pool_.tag(index) == tag; }
  [[nodiscard]] bool since(std::uint16_t version) const { return file_.major_version >= version; }

  // format_checker.cpp
  void check_constant_links(std::size_t index) const;
  void check_constant_text(std::size_t index) const;
  void check_method_handle(std::size_t index) const;
  [[noreturn]] void fail_signature(std::string_view kind, NameAndType member) const;
  void check_field_signature(NameAndType field) const;
  void check_method_signature(NameAndType method) const;
  void check_class_flags(std::uint16_t flags) const;
  void check_supertypes() const;
  void check_field(const MemberInfo& field);
  void check_method(const MemberInfo& method);
  [[nodiscard]] bool has_legal_flags(const MemberInfo& method, bool is_constructor) const;
  void check_distinct(std::span<const MemberInfo> members, std::string_view kind) const;
  [[nodiscard]] NameAndType member_signature(const MemberInfo& member, std::string_view kind) const;

  // attribute_checks.cpp
  void check_attributes(Attributes attributes, Place place);
  void check_length(Body body, std::size_t expected, std::string_view name) const;
  template <class Row>
  Rows<Row> checked_rows(Body body, std::string_view name) const;
  void check_index(Body body, std::string_view name, ConstantTag tag) const;
  void check_nothing(Body body, std::string_view name);
  void check_marker(Body body, std::string_view name);
  void check_text(Body body, std::string_view name);
  void check_class_list(Body body, std::string_view name);
  void check_constant_value(Body body, std::string_view name);
  void check_code(Body body, std::string_view name);
  void check_line_numbers(Body body, std::string_view name);
  void check_local_variables(Body body, std::string_view name);
  void check_local_variables_agree() const;
  void check_method_parameters(Body body, std::string_view name);
  void check_inner_classes(Body body, std::string_view name);
  void check_enclosing_method(Body body, std::string_view name);
  void check_bootstrap_methods(Body body, std::string_view name);
  void check_nest_host(Body body, std::string_view name);
  void check_permitted_subclasses(Body body, std::string_view name);
  void check_record(Body body, std::string_view name);

  const ClassFile& file_;
  ConstantPoolView pool_;
  std::string_view name_;
  const MemberInfo* member_ = nullptr;  // Whose attributes are being checked.
  CodeAttribute code_;
  std::vector<std::uint64_t> variables_;  // Of code_'s two kinds of local variable table.
  std::vector<std::uint64_t> generic_variables_;
  std::uint16_t bootstrap_count_ = 0;
};

}  // namespace jarhost::vm
