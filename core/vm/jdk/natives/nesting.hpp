// What a class's InnerClasses attribute says of the class itself.
#pragma once

#include <optional>

#include "core/vm/loading/class.hpp"

namespace jarhost::vm::natives {

// Empty for a top-level class.
std::optional<InnerClassEntry> own_inner_class_entry(const Class& type);

}  // namespace jarhost::vm::natives
