// The VM's copy of the module graph, which java.lang.Module keeps up to date. Package names are in internal form.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/vm/loading/loader.hpp"

namespace jarhost::vm {

inline constexpr std::string_view kBaseModule = "java.base";

struct Module {
  Loader* loader = nullptr;
  std::string name;  // Empty for a loader's unnamed module.
  std::string version;
  std::string location;
  Ref* object = nullptr;  // Null for the unnamed module of a ClassLoader, which holds it in a field.
  bool is_open = false;
  bool reads_all_unnamed = false;

  [[nodiscard]] bool is_named() const { return !name.empty(); }
};

struct Package {
  std::string name;
  Module* module = nullptr;
  bool has_classes = false;
  bool exported_to_all = false;
  bool exported_to_unnamed = false;
};

// None of these reaches a safepoint.

// Says which name is taken, if one is.
std::optional<std::string> define_module(Module module, Object* object, std::span<const std::string> packages);
void set_boot_unnamed_module(Object* object);
// An empty name gives the unnamed module. Null if the loader has no such module.
Module* find_module(Loader& loader, std::string_view name);
Package* find_package(Loader& loader, std::string_view name);

// A null `target` is every unnamed module.
void add_read_edge(Module& from, const Module* target);
void export_package(Package& package, const Module* target);
void export_package_to_all(Package& package);

// Where the boot loader looks for a package's classes; empty for the boot class path.
std::string_view boot_module_of_package(std::string_view package);
std::vector<const Package*> boot_packages_with_classes();

}  // namespace jarhost::vm
