// What the class loader must know of particular classes and annotations of the JDK.
#pragma once

#include <string_view>

#include "core/vm/loading/class.hpp"

namespace jarhost::vm {

// Subclasses inherit the layout and the traits.
struct SpecialClass {
  Layout layout = Layout::Plain;
  u16 traits = 0;
  std::string_view weak_field = {};
};

// For a class of the boot loader.
SpecialClass special_class(std::string_view name);
bool has_polymorphic_methods(std::string_view class_name);

u16 traits_from_annotations(const ConstantPoolView& pool, Attributes attributes);

}  // namespace jarhost::vm
