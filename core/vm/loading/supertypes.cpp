#include "core/vm/loading/supertypes.hpp"

#include "core/vm/loading/access.hpp"
#include "core/vm/loading/class_builder.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/loading/modules.hpp"
#include "core/vm/loading/pending_loads.hpp"
#include "core/vm/runtime/exceptions.hpp"

namespace jarhost::vm {
namespace {

bool is_permitted(const Class& type, const Class& sealed) {
  const auto permitted = permitted_subclasses(sealed.pool, sealed.attributes);
  if (!permitted) return true;
  if (!in_same_module(type, sealed) || (!type.is(kAccPublic) && !in_same_package(type, sealed))) return false;
  for (const u16 index : *permitted) {
    if (sealed.pool.class_name(index) == type.name) return true;
  }
  return false;
}

void check_supertype(Thread& thread, const Class& type, const Class& super) {
  if (super.is_revoked()) raise_revoked(thread, super);
  if (!is_permitted(type, super)) {
    const char* verb = !super.is_interface() ? "inherit from sealed class"
                       : type.is_interface() ? "extend sealed interface"
                                             : "implement sealed interface";
    raise(thread, JavaError::IncompatibleClassChange,
          fmt::format("class {} cannot {} {}", type.java_name(), verb, super.java_name()));
  }
  if (can_access_class(type, super)) return;
  const char* role = super.is_interface() ? "superinterface" : "superclass";
  raise(thread, JavaError::IllegalAccess,
        super.is(kAccPublic) ? fmt::format("{} {}check failed: {}", role, super.is_interface() ? "" : "access ",
                                           explain_module_refusal(super, type))
                             : fmt::format("class {} cannot access its {}{} {} ({})", type.java_name(),
                                           super.is(kAccAbstract) && !super.is_interface() ? "abstract " : "", role,
                                           super.java_name(), describe_locations(type, super)));
}

void check_final_methods(Thread& thread, const Class& type) {
  for (const Class* super = type.super; super != nullptr; super = super->super) {
    for (const Method& inherited : super->methods) {
      if (!inherited.is(kAccFinal) || !can_override(type, inherited)) continue;
      const Method* own = type.declared_method(inherited.name, inherited.descriptor);
      if (own == nullptr || own->is(kAccStatic | kAccPrivate)) continue;
      raise(thread, JavaError::IncompatibleClassChange,
            fmt::format("class {} overrides final method {}.{}{}", type.java_name(), super->java_name(), own->name,
                        own->descriptor));
    }
  }
}

}  // namespace

Class& load_supertype(Thread& thread, Loader& loader, std::string_view name, std::string_view supertype) {
  check_native_stack(thread);
  const PendingLoad deriving{loader, name, supertype};
  if (PendingLoad::is_deriving(loader, supertype)) raise(thread, JavaError::ClassCircularity, supertype);
  return load_class(thread, loader, supertype);
}

Supertypes load_supertypes(Thread& thread, Loader& loader, const ClassFile& file) {
  const auto load = [&](std::string_view name) -> Class& { return load_supertype(thread, loader, file.name(), name); };
  Supertypes found;
  for (const u16 index : file.interfaces) {
    Class& type = load(file.pool().class_name(index));
    if (!type.is_interface()) {
      raise(thread, JavaError::IncompatibleClassChange,
            fmt::format("class {} can not implement {}, because it is not an interface ({})", dotted_name(file.name()),
                        type.java_name(), describe_location(type)));
    }
    found.interfaces.push_back(&type);
  }
  if (file.super_class == 0) return found;
  found.super = &load(file.super_name());
  if (found.super->is_interface()) {
    raise(thread, JavaError::IncompatibleClassChange,
          fmt::format("class {} has interface {} as super class", dotted_name(file.name()), found.super->java_name()));
  }
  if (found.super->is(kAccFinal)) {
    raise(
        thread, JavaError::IncompatibleClassChange,
        fmt::format("class {} cannot inherit from final class {}", dotted_name(file.name()), found.super->java_name()));
  }
  return found;
}

void check_supertypes(Thread& thread, const Class& type) {
  if (type.super != nullptr) check_supertype(thread, type, *type.super);
  for (const Class* direct : type.direct_interfaces) check_supertype(thread, type, *direct);
  check_final_methods(thread, type);
}

}  // namespace jarhost::vm
