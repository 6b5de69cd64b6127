// Loader constraints (JVMS §5.3.4): two loaders that share a member must agree on the classes that it names.
#pragma once

#include <string_view>

#include "core/vm/loading/loader.hpp"

namespace jarhost::vm {

// The first name in a field or method descriptor on which the loaders cannot agree, or an empty view.
std::string_view impose_constraints(std::string_view descriptor, Loader& one, Loader& other);

// Loader::enter, unless a constraint ties the name to another class: then that class.
Class& enter_within_constraints(Loader& loader, Class& type);

// While the world is stopped.
void drop_constraints_of(std::span<Loader* const> loaders);

}  // namespace jarhost::vm
