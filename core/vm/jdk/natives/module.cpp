// java.lang.Module and the boot loader's packages.

#include <vector>

#include "core/vm/jdk/boot_classes.hpp"
#include "core/vm/jdk/natives/support.hpp"
#include "core/vm/loading/module_graph.hpp"

namespace jarhost::vm::natives {
namespace {

KnownField<Object*> module_loader{"java/lang/Module", "loader"};

std::string text_or_empty(Object* string) { return string == nullptr ? std::string{} : to_utf8(string); }

Module& defined_module(Thread& thread, jobject module) {
  Object* object = non_null(thread, object_of(module));
  const std::string name = text_or_empty(module_name.get(object));
  Module* found = find_module(loader_of(module_loader.get(object)), name);
  if (found == nullptr) raise(thread, JavaError::IllegalArgument, fmt::format("Module {} is not defined", name));
  return *found;
}

// Null where the module exports everything anyway.
Package* package_to_export(Thread& thread, jobject module, jstring name) {
  const std::string internal = internal_name(non_null(thread, object_of(name)));
  const Module& from = defined_module(thread, module);
  if (!from.is_named() || from.is_open) return nullptr;
  Package* package = find_package(*from.loader, internal);
  if (package == nullptr || package->module != &from) {
    raise(thread, JavaError::IllegalArgument, fmt::format("Package {} not found in module {}", internal, from.name));
  }
  return package;
}

// Empty for one of the boot loader's that was made at run time, as a proxy's is.
std::string location_of_package(const Package& package) {
  return package.module->is_named() ? package.module->location : boot_path_entry_of(package.name);
}

}  // namespace

JARHOST_EXPORT void JVM_DefineModule(JNIEnv* env, jobject module, jboolean is_open, jstring version, jstring location,
                                     jobjectArray package_names) {
  enter_vm(env, [&](Thread& thread) {
    Object* object = non_null(thread, object_of(module));
    Module definition{.loader = &loader_of(module_loader.get(object)),
                      .name = text_or_empty(module_name.get(object)),
                      .version = text_or_empty(object_of(version)),
                      .location = text_or_empty(object_of(location)),
                      .is_open = is_open != JNI_FALSE};
    if (!definition.is_named()) raise(thread, JavaError::IllegalArgument, "Module name cannot be null");
    if (definition.name == kBaseModule && !definition.loader->is_boot()) {
      raise(thread, JavaError::IllegalArgument, "Class loader must be the boot class loader");
    }
    std::vector<std::string> packages;
    for (const Ref name :
         package_names == nullptr ? std::span<Ref>{} : handle_of(package_names).array()->elements<Ref>()) {
      const std::string& package = packages.emplace_back(internal_name(non_null(thread, decode(name))));
      if (!definition.loader->is_trusted && (package == "java" || package.starts_with("java/"))) {
        raise(thread, JavaError::IllegalArgument,
              fmt::format("Class loader (instance of): {} tried to define prohibited package name: {}",
                          definition.loader->object()->type().java_name(), dotted_name(package)));
      }
    }
    if (const auto clash = define_module(std::move(definition), object, packages)) {
      raise(thread, JavaError::IllegalState, *clash);
    }
  });
}

JARHOST_EXPORT void JVM_SetBootLoaderUnnamedModule(JNIEnv* env, jobject module) {
  enter_vm(env, [&](Thread& thread) { set_boot_unnamed_module(non_null(thread, object_of(module))); });
}

JARHOST_EXPORT void JVM_AddReadsModule(JNIEnv* env, jobject from, jobject target) {
  enter_vm(env, [&](Thread& thread) {
    add_read_edge(defined_module(thread, from), target == nullptr ? nullptr : &defined_module(thread, target));
  });
}

JARHOST_EXPORT void JVM_AddModuleExports(JNIEnv* env, jobject from, jstring name, jobject target) {
  enter_vm(env, [&](Thread& thread) {
    const Module& reader = defined_module(thread, target);
    if (Package* package = package_to_export(thread, from, name)) export_package(*package, &reader);
  });
}

JARHOST_EXPORT void JVM_AddModuleExportsToAllUnnamed(JNIEnv* env, jobject from, jstring name) {
  enter_vm(env, [&](Thread& thread) {
    if (Package* package = package_to_export(thread, from, name)) export_package(*package, nullptr);
  });
}

JARHOST_EXPORT void JVM_AddModuleExportsToAll(JNIEnv* env, jobject from, jstring name) {
  enter_vm(env, [&](Thread& thread) {
    if (Package* package = package_to_export(thread, from, name)) export_package_to_all(*package);
  });
}

// Where the package's classes come from; null until the boot loader has defined one.
JARHOST_EXPORT jstring JVM_GetSystemPackage(JNIEnv* env, jstring name) {
  return enter_vm<jstring>(env, [&](Thread& thread) -> Object* {
    const Package* package = find_package(boot_loader(), to_utf8(object_of(name)));
    if (package == nullptr || !package->has_classes) return nullptr;
    const std::string location = location_of_package(*package);
    return location.empty() ? nullptr : new_string(thread, location);
  });
}

JARHOST_EXPORT jobjectArray JVM_GetSystemPackages(JNIEnv* env) {
  return enter_vm<jobjectArray>(env, [](Thread& thread) {
    auto packages = boot_packages_with_classes();
    std::erase_if(packages, [](const Package* package) { return location_of_package(*package).empty(); });
    return map_to_array(thread, string_class(thread), packages,
                        [&](const Package* package) { return new_string(thread, package->name); });
  });
}

}  // namespace jarhost::vm::natives
