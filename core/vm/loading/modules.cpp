#include "core/vm/loading/modules.hpp"

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "core/vm/base/text.hpp"
#include "core/vm/jdk/strings.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/loading/module_graph.hpp"
#include "core/vm/runtime/monitors.hpp"

namespace jarhost::vm {

struct LoaderModules {
  Module unnamed;
  std::map<std::string, Module, std::less<>> named;
  std::unordered_map<std::string_view, std::unique_ptr<Package>> packages;
};

namespace {

// Who reads whom, and which package is exported to whom. Either end of an edge may be unloaded first.
class ModuleEdges {
 public:
  void add(const void* from, const void* to) {
    forward_.emplace(from, to);
    backward_.emplace(to, from);
  }
  [[nodiscard]] bool has(const void* from, const void* to) const { return forward_.contains({from, to}); }
  void drop(const void* node) {
    drop(node, forward_, backward_);
    drop(node, backward_, forward_);
  }

 private:
  using Pairs = std::set<std::pair<const void*, const void*>>;

  static void drop(const void* node, Pairs& pairs, Pairs& reversed) {
    for (auto at = pairs.lower_bound({node, nullptr}); at != pairs.end() && at->first == node; at = pairs.erase(at)) {
      reversed.erase({at->second, node});
    }
  }

  Pairs forward_;
  Pairs backward_;
};

std::mutex module_mutex;
// Never destroyed, since other threads run on while the process exits.
ModuleEdges& module_edges = *new ModuleEdges;

KnownField<Object*> module_of_mirror{"java/lang/Class", "module"};
KnownField<Object*> unnamed_module_of_loader{"java/lang/ClassLoader", "unnamedModule"};
KnownField<Object*> name_and_id_of_loader{"java/lang/ClassLoader", "nameAndId"};

LoaderModules& modules_of(Loader& loader) {
  if (loader.modules == nullptr) {
    loader.modules = new LoaderModules;
    loader.modules->unnamed.loader = &loader;
  }
  return *loader.modules;
}

// It has classes long before Java defines it.
Module& base_module() {
  static Module& base = []() -> Module& {
    Module& module = modules_of(boot_loader()).named[std::string{kBaseModule}];
    module.loader = &boot_loader();
    module.name = kBaseModule;
    return module;
  }();
  return base;
}

bool is_base_defined() { return base_module().object != nullptr; }

Package* package_in(LoaderModules& modules, std::string_view name) {
  const auto found = modules.packages.find(name);
  return found == modules.packages.end() ? nullptr : found->second.get();
}

Package& enter_package(Module& module, std::string_view name) {
  LoaderModules& modules = modules_of(*module.loader);
  if (Package* known = package_in(modules, name)) return *known;
  auto package = std::make_unique<Package>(Package{.name = std::string{name}, .module = &module});
  const std::string_view key = package->name;
  return *modules.packages.emplace(key, std::move(package)).first->second;
}

Object* object_of_module(const Module& module) {
  if (module.object != nullptr) return decode(*module.object);
  Object* loader = module.loader->object();
  return loader == nullptr ? nullptr : unnamed_module_of_loader.get(loader);
}

void give_early_mirrors_their_module(Object* base) {
  for_each_loader([&](Loader& loader) {
    for (Class* type : loader.classes) module_of_mirror.set(type->mirror(), base);
  });
  for (const char letter : std::string_view{"VZBCSIFJD"}) {
    module_of_mirror.set(primitive_class(kind_of(letter)).mirror(), base);
  }
}

bool module_reads(const Module& from, const Module& target) {
  return !from.is_named() || &target == &base_module() || (from.reads_all_unnamed && !target.is_named()) ||
         module_edges.has(&from, &target);
}

bool package_is_exported(const Package& package, const Module& to) {
  return package.exported_to_all || package.module->is_open || !package.module->is_named() ||
         (package.exported_to_unnamed && !to.is_named()) || module_edges.has(&package, &to);
}

std::string describe_module(const Module& module) {
  if (module.is_named()) return "module " + module.name;
  Object* object = object_of_module(module);
  return fmt::format("unnamed module @0x{:x}", object == nullptr ? 0 : identity_hash(*current_thread(), object));
}

std::string describe_place(const Module& module) {
  const bool of_the_jdk = module.location.starts_with("jrt:/java.") ||
                          (module.location.starts_with("jrt:/jdk.") && module.loader->is_trusted);
  const std::string version = module.version.empty() || of_the_jdk ? "" : "@" + module.version;
  return fmt::format("{} of loader {}", module.is_named() ? "module " + module.name + version : "unnamed module",
                     describe_loader(*module.loader));
}

}  // namespace

Package& package_of(Loader& loader, std::string_view name) {
  const std::lock_guard lock{module_mutex};
  Package& package =
      enter_package(loader.is_boot() && !is_base_defined() ? base_module() : modules_of(loader).unnamed, name);
  package.has_classes = true;
  return package;
}

std::optional<std::string> define_module(Module module, Object* object, std::span<const std::string> packages) {
  Ref* const cell = module.loader->keep(object);
  const bool is_base = module.name == kBaseModule;
  {
    const std::lock_guard lock{module_mutex};
    LoaderModules& modules = modules_of(*module.loader);
    if (is_base ? is_base_defined() : modules.named.contains(module.name)) {
      return fmt::format("Module {} is already defined", module.name);
    }
    for (const std::string& name : packages) {
      const Package* taken = is_base ? nullptr : package_in(modules, name);
      if (taken == nullptr) continue;
      const Module& other = *taken->module;
      return fmt::format("Package {} for module {} is already in {} defined to the class loader", name, module.name,
                         other.is_named() ? fmt::format("another module, {},", other.name) : "the unnamed module");
    }
    Module& entry = modules.named[module.name];
    entry = std::move(module);
    entry.object = cell;
    for (const std::string& name : packages) enter_package(entry, name);
  }
  if (is_base) give_early_mirrors_their_module(object);
  return std::nullopt;
}

void set_boot_unnamed_module(Object* object) { find_module(boot_loader(), {})->object = boot_loader().keep(object); }

Module* find_module(Loader& loader, std::string_view name) {
  const std::lock_guard lock{module_mutex};
  LoaderModules& modules = modules_of(loader);
  if (name.empty()) return &modules.unnamed;
  const auto found = modules.named.find(name);
  return found == modules.named.end() ? nullptr : &found->second;
}

Package* find_package(Loader& loader, std::string_view name) {
  const std::lock_guard lock{module_mutex};
  return package_in(modules_of(loader), name);
}

void add_read_edge(Module& from, const Module* target) {
  const std::lock_guard lock{module_mutex};
  if (target == nullptr) {
    from.reads_all_unnamed = true;
  } else if (!module_reads(from, *target)) {
    module_edges.add(&from, target);
  }
}

void export_package(Package& package, const Module* target) {
  const std::lock_guard lock{module_mutex};
  if (target == nullptr) {
    package.exported_to_unnamed = true;
  } else if (!package_is_exported(package, *target)) {
    module_edges.add(&package, target);
  }
}

void export_package_to_all(Package& package) {
  const std::lock_guard lock{module_mutex};
  package.exported_to_all = true;
}

std::string_view boot_module_of_package(std::string_view package) {
  const std::lock_guard lock{module_mutex};
  if (!is_base_defined()) return kBaseModule;
  const Package* known = package_in(modules_of(boot_loader()), package);
  return known == nullptr ? std::string_view{} : known->module->name;
}

std::vector<const Package*> boot_packages_with_classes() {
  const std::lock_guard lock{module_mutex};
  std::vector<const Package*> result;
  for (const auto& [name, package] : modules_of(boot_loader()).packages) {
    if (package->has_classes && !name.empty()) result.push_back(package.get());
  }
  return result;
}

Object* module_object_of(const Class& type) { return object_of_module(*type.package->module); }

bool in_same_module(const Class& one, const Class& other) { return one.package->module == other.package->module; }

bool in_named_module(const Class& type) { return type.package->module->is_named(); }

bool is_exported_to(const Class& target, const Class& from) {
  if (in_same_module(target, from)) return true;
  const std::lock_guard lock{module_mutex};
  const Module& reader = *from.package->module;
  return module_reads(reader, *target.package->module) && package_is_exported(*target.package, reader);
}

std::string explain_module_refusal(const Class& target, const Class& from) {
  const std::string reader = describe_module(*from.package->module);
  const std::string exporter = describe_module(*target.package->module);
  const std::lock_guard lock{module_mutex};
  const std::string reason =
      module_reads(*from.package->module, *target.package->module)
          ? fmt::format("{} does not export {} to {}", exporter, dotted_name(target.package->name), reader)
          : fmt::format("{} does not read {}", reader, exporter);
  return fmt::format("class {} (in {}) cannot access class {} (in {}) because {}", from.java_name(), reader,
                     target.java_name(), exporter, reason);
}

std::string describe_loader(const Loader& loader) {
  Object* object = loader.object();
  if (object == nullptr) return "'bootstrap'";
  Object* name = name_and_id_of_loader.get(object);
  return name == nullptr ? object->type().java_name() : to_utf8(name);
}

std::string describe_location(const Class& type) {
  return fmt::format("{} is in {}", type.java_name(), describe_place(*type.package->module));
}

std::string describe_locations(const Class& one, const Class& other) {
  if (!in_same_module(one, other)) return describe_location(one) + "; " + describe_location(other);
  return fmt::format("{} and {} are in {}", one.java_name(), other.java_name(), describe_place(*one.package->module));
}

void release_modules(Loader& loader) {
  const std::lock_guard lock{module_mutex};
  const std::unique_ptr<LoaderModules> modules{std::exchange(loader.modules, nullptr)};
  if (!modules) return;
  module_edges.drop(&modules->unnamed);
  for (const auto& [name, module] : modules->named) module_edges.drop(&module);
  for (const auto& [name, package] : modules->packages) module_edges.drop(package.get());
}

}  // namespace jarhost::vm
