#include "core/vm/classfile/descriptors.hpp"

#include <algorithm>
#include <array>

namespace jarhost::vm {
namespace {

constexpr bool is_name_separator(char letter) {
  return letter == '.' || letter == ';' || letter == '[' || letter == '/';
}

std::string_view primitive_source_name(char letter) {
  switch (letter) {
    case 'Z': return "boolean";
    case 'B': return "byte";
    case 'C': return "char";
    case 'S': return "short";
    case 'I': return "int";
    case 'J': return "long";
    case 'F': return "float";
    case 'D': return "double";
    case 'V': return "void";
    default: return {};
  }
}

// The length of the field descriptor that `text` starts with, or 0 when it starts with none.
std::size_t checked_descriptor_length(std::string_view text) {
  const std::size_t at = text.find_first_not_of('[');
  if (at > kMaxArrayDimensions) return 0;
  if (text[at] != 'L') return text[at] == 'V' || primitive_source_name(text[at]).empty() ? 0 : at + 1;
  const std::size_t end = text.find(';', at);
  return end != std::string_view::npos && is_valid_class_name(text.substr(at + 1, end - at - 1)) ? end + 1 : 0;
}

}  // namespace

bool is_valid_field_name(std::string_view name) {
  return !name.empty() && std::ranges::none_of(name, is_name_separator);
}

bool is_valid_method_name(std::string_view name) {
  if (name == "<init>" || name == "<clinit>") return true;
  return !name.empty() && std::ranges::none_of(name, [](char letter) {
    return is_name_separator(letter) || letter == '<' || letter == '>';
  });
}

bool is_valid_class_name(std::string_view name) {
  // Without branches, which every slash would have mispredicted.
  constexpr unsigned kSlash = 1;
  constexpr unsigned kIllegal = 2;
  static constexpr auto kKinds = [] {
    std::array<unsigned char, 256> kinds{};
    for (const unsigned char letter : {'.', ';', '['}) kinds[letter] = kIllegal;
    kinds['/'] = kSlash;
    return kinds;
  }();
  unsigned previous = kSlash;
  unsigned faults = 0;
  for (const unsigned char letter : name) {
    faults |= kKinds[letter] & (previous | kIllegal);
    previous = kKinds[letter];
  }
  return (faults | previous) == 0;
}

bool is_valid_field_descriptor(std::string_view descriptor) {
  return !descriptor.empty() && checked_descriptor_length(descriptor) == descriptor.size();
}

bool is_valid_method_descriptor(std::string_view descriptor) {
  if (!descriptor.starts_with('(')) return false;
  descriptor.remove_prefix(1);
  while (!descriptor.starts_with(')')) {
    const std::size_t length = checked_descriptor_length(descriptor);
    if (length == 0) return false;
    descriptor.remove_prefix(length);
  }
  return descriptor == ")V" || is_valid_field_descriptor(descriptor.substr(1));
}

bool has_bad_class_name(std::string_view descriptor) {
  for (std::size_t start = descriptor.find('L'); start != std::string_view::npos;) {
    const std::size_t end = descriptor.find(';', start);
    if (end == std::string_view::npos) return false;
    if (!is_valid_class_name(descriptor.substr(start + 1, end - start - 1))) return true;
    start = descriptor.find('L', end);
  }
  return false;
}

std::string dotted_name(std::string_view internal_name) {
  std::string name{internal_name};
  std::ranges::replace(name, '/', '.');
  return name;
}

std::string source_type_name(std::string_view descriptor) {
  const std::size_t dimensions = descriptor.find_first_not_of('[');
  const std::string_view element = descriptor.substr(dimensions);
  std::string name =
      dotted_name(element[0] == 'L' ? class_name_of_descriptor(element) : primitive_source_name(element[0]));
  for (std::size_t i = 0; i < dimensions; ++i) name += "[]";
  return name;
}

std::string source_parameter_list(std::string_view method_descriptor) {
  std::string list;
  for (const std::string_view parameter : Parameters{method_descriptor}) {
    if (!list.empty()) list += ", ";
    list += source_type_name(parameter);
  }
  return list;
}

}  // namespace jarhost::vm
