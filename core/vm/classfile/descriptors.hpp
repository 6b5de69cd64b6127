// Names (JVMS §4.2) and descriptors (§4.3). All but the `is_valid_` functions expect valid input.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace jarhost::vm {

inline constexpr std::size_t kMaxArrayDimensions = 255;

bool is_valid_field_name(std::string_view name);
bool is_valid_method_name(std::string_view name);
// A binary name in internal form, such as java/lang/Object; not an array's descriptor.
bool is_valid_class_name(std::string_view name);
bool is_valid_field_descriptor(std::string_view descriptor);
bool is_valid_method_descriptor(std::string_view descriptor);
// Whether an "L…;" in any text holds no valid class name.
bool has_bad_class_name(std::string_view descriptor);

// The field descriptor that `text` starts with.
constexpr std::string_view first_descriptor(std::string_view text) {
  std::size_t at = 0;
  while (text[at] == '[') ++at;
  return text.substr(0, (text[at] == 'L' ? text.find(';', at) : at) + 1);
}

constexpr bool is_reference_descriptor(std::string_view descriptor) {
  return descriptor[0] == 'L' || descriptor[0] == '[';
}

// Slots that a value takes in locals and on the stack, from its descriptor's first letter.
constexpr int slots_of(char letter) {
  if (letter == 'V') return 0;
  return letter == 'J' || letter == 'D' ? 2 : 1;
}

// "Ljava/lang/String;" gives "java/lang/String"; an array's name is its descriptor.
constexpr std::string_view class_name_of_descriptor(std::string_view descriptor) {
  return descriptor[0] == 'L' ? descriptor.substr(1, descriptor.size() - 2) : descriptor;
}

// for (std::string_view parameter : Parameters{"(I[JLa/B;)V"}) visits "I", "[J", "La/B;".
class Parameters {
 public:
  struct End {};
  class Iterator {
   public:
    constexpr explicit Iterator(std::string_view rest) : rest_(rest), current_(first_descriptor(rest)) {}
    constexpr std::string_view operator*() const { return current_; }
    constexpr Iterator& operator++() { return *this = Iterator{rest_.substr(current_.size())}; }
    constexpr bool operator==(End /*end*/) const { return current_[0] == ')'; }
    [[nodiscard]] constexpr std::string_view rest() const { return rest_; }

   private:
    std::string_view rest_;
    std::string_view current_;
  };

  constexpr explicit Parameters(std::string_view method_descriptor) : descriptor_(method_descriptor) {}
  [[nodiscard]] constexpr Iterator begin() const { return Iterator{descriptor_.substr(1)}; }
  [[nodiscard]] static constexpr End end() { return {}; }

 private:
  std::string_view descriptor_;
};

constexpr std::string_view return_descriptor(std::string_view method_descriptor) {
  auto at = Parameters{method_descriptor}.begin();  // A class name may contain ')', so there is no shortcut.
  while (at != Parameters::end()) ++at;
  return at.rest().substr(1);
}

// Without the receiver.
constexpr int parameter_slots(std::string_view method_descriptor) {
  int slots = 0;
  for (const std::string_view parameter : Parameters{method_descriptor}) slots += slots_of(parameter[0]);
  return slots;
}

constexpr int parameter_count(std::string_view method_descriptor) {
  int count = 0;
  for (auto at = Parameters{method_descriptor}.begin(); at != Parameters::end(); ++at) ++count;
  return count;
}

// "java/lang/String" gives "java.lang.String".
std::string dotted_name(std::string_view internal_name);
// As Java source writes it: "[Ljava/lang/String;" gives "java.lang.String[]", and "V" gives "void".
std::string source_type_name(std::string_view descriptor);
// "(I[J)V" gives "int, long[]".
std::string source_parameter_list(std::string_view method_descriptor);

}  // namespace jarhost::vm
