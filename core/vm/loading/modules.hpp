// Modules and run-time packages, as far as class loading needs them. None of these reaches a safepoint.
#pragma once

#include <string>
#include <string_view>

#include "core/vm/loading/class.hpp"

namespace jarhost::vm {

// The one record of a run-time package, made at first use: `name` is "java/lang", or "" for the unnamed package.
// An array class has its element's package, and primitive classes have the boot loader's java/lang.
Package& package_of(Loader& loader, std::string_view name);

// The java.lang.Module for a class's mirror. Null until java.base is defined, which then fills in the earlier mirrors.
Object* module_object_of(const Class& type);

// Whether `from`'s module reads `target`'s, and that exports the package to it.
bool is_exported_to(const Class& target, const Class& from);
// Why not, in HotSpot's words, from "class A (in module …) cannot access class B …" on.
std::string explain_module_refusal(const Class& target, const Class& from);
bool in_same_module(const Class& one, const Class& other);
bool in_named_module(const Class& type);

// For messages: "'app'", and "A is in unnamed module of loader 'app'" or its forms for two classes.
std::string describe_loader(const Loader& loader);
std::string describe_location(const Class& type);
std::string describe_locations(const Class& one, const Class& other);

// While the world is stopped, before a loader goes: frees its modules and packages, and drops others' edges to them.
void release_modules(Loader& loader);

}  // namespace jarhost::vm
