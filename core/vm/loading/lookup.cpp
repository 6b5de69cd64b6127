#include "core/vm/loading/lookup.hpp"

#include <algorithm>
#include <vector>

#include "core/vm/control/husks.hpp"
#include "core/vm/interpreter/ops.hpp"
#include "core/vm/loading/descriptions.hpp"
#include "core/vm/loading/modules.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/frames.hpp"

namespace jarhost::vm {
namespace {

// JVMS §5.4.3.3: the superinterfaces' methods that no subinterface's overrides.
std::vector<Method*> maximally_specific(const Class& type, std::string_view name, std::string_view descriptor) {
  std::vector<Method*> all;
  for (const InterfaceEntry& entry : type.interfaces()) {
    Method* method = class_at(entry.interface)->declared_method(name, descriptor);
    if (method != nullptr && !method->is(kAccPrivate | kAccStatic)) all.push_back(method);
  }
  std::vector<Method*> specific;
  std::ranges::copy_if(all, std::back_inserter(specific), [&](const Method* method) {
    return std::ranges::none_of(
        all, [&](const Method* other) { return other != method && other->holder->is_subtype_of(*method->holder); });
  });
  return specific;
}

std::vector<Method*> default_methods(const Class& type, const Method& wanted) {
  std::vector<Method*> methods = maximally_specific(type, wanted.name, wanted.descriptor);
  std::erase_if(methods, [](const Method* method) { return method->is(kAccAbstract); });
  return methods;
}

bool has_default_method(const Class& type, const Method& wanted) {
  return std::ranges::any_of(type.interfaces(), [&](const InterfaceEntry& entry) {
    const Method* method = class_at(entry.interface)->declared_method(wanted.name, wanted.descriptor);
    return method != nullptr && !method->is(kAccAbstract | kAccPrivate | kAccStatic);
  });
}

Method* polymorphic_method(const Class& type, std::string_view name) {
  if (!type.has(kTrustedClass) || !type.name.starts_with("java/lang/invoke/")) return nullptr;
  for (Method& method : type.methods) {
    if (method.has(kSignaturePolymorphic) && method.name == name) return &method;
  }
  return nullptr;
}

Method* instance_method_in_classes(const Class* type, const Method& wanted, u16 skipped_flags) {
  for (; type != nullptr; type = type->super) {
    Method* method = type->declared_method(wanted.name, wanted.descriptor);
    if (method != nullptr && !method->is(skipped_flags)) return method;
  }
  return nullptr;
}

Method* select_for_interface(const Class& receiver, const Method& resolved) {
  if (Method* method = instance_method_in_classes(&receiver, resolved, kAccStatic | kAccPrivate)) {
    return method->is(kAccPublic) && !method->is(kAccAbstract) ? method : nullptr;
  }
  const std::vector<Method*> defaults = default_methods(receiver, resolved);
  return defaults.size() == 1 ? defaults[0] : nullptr;
}

// It alone may reach an interface's method through one that is not public.
bool is_at_invokevirtual(Thread& thread) {
  const Insn* running = nullptr;
  for_each_activation(thread, [&](const Activation& top) {
    running = top.pc;
    return false;
  });
  return running != nullptr && running->op == Op::InvokeVirtual;
}

void raise_if_conflicting(Thread& thread, const std::vector<Method*>& defaults) {
  if (defaults.size() < 2) return;
  std::string message = "Conflicting default methods:";
  for (const Method* method : defaults) message += fmt::format(" {}.{}", method->holder->name, method->name);
  raise(thread, JavaError::IncompatibleClassChange, message);
}

}  // namespace

Field* find_field(const Class& type, std::string_view name, std::string_view descriptor) {
  if (Field* field = type.declared_field(name, descriptor)) return field;
  for (const Class* direct : type.direct_interfaces) {
    if (Field* field = find_field(*direct, name, descriptor)) return field;
  }
  return type.super == nullptr ? nullptr : find_field(*type.super, name, descriptor);
}

Method* find_method(const Class& type, std::string_view name, std::string_view descriptor) {
  if (Method* method = polymorphic_method(type, name)) return method;
  for (const Class* holder = &type; holder != nullptr; holder = holder->super) {
    Method* method = holder->declared_method(name, descriptor);
    if (method == nullptr) continue;
    const bool hidden_from_interface =
        holder != &type && type.is_interface() && (!method->is(kAccPublic) || method->is_static());
    if (!hidden_from_interface) return method;
  }
  const std::vector<Method*> candidates = maximally_specific(type, name, descriptor);
  const auto concrete =
      std::ranges::find_if(candidates, [](const Method* method) { return !method->is(kAccAbstract); });
  if (concrete != candidates.end()) return *concrete;
  return candidates.empty() ? nullptr : candidates[0];
}

Method* try_select_method(Class& receiver, Method& resolved) {
  if (!resolved.holder->is_interface() || resolved.is(kAccPrivate | kAccStatic)) {
    Method* method = resolved.vtable_index == kNoVtableIndex ? &resolved : receiver.vtable()[resolved.vtable_index];
    return method->is(kAccAbstract) ? nullptr : method;
  }
  for (const InterfaceEntry& entry : receiver.interfaces()) {
    if (entry.interface != id_of(resolved.holder)) continue;
    if (receiver.is(kAccAbstract | kAccInterface)) return select_for_interface(receiver, resolved);
    Method*& selected = receiver.interface_table(entry)[resolved.index];
    if (selected == nullptr) {
      selected =
          receiver.is_revoked() ? &select_for_husk(receiver, resolved) : select_for_interface(receiver, resolved);
    }
    return selected;
  }
  return nullptr;
}

Method& select_method(Thread& thread, Class& receiver, Method& resolved) {
  if (Method* method = try_select_method(receiver, resolved)) return *method;
  if (receiver.is_revoked()) raise_revoked(thread, receiver);
  if (!receiver.is_subtype_of(*resolved.holder)) raise_not_implemented(thread, receiver, *resolved.holder);
  Method* selected = instance_method_in_classes(&receiver, resolved, kAccStatic | kAccPrivate);
  if (selected == nullptr) raise_if_conflicting(thread, default_methods(receiver, resolved));
  if (selected != nullptr && resolved.holder->is_interface() && !selected->is(kAccPublic)) {
    if (!is_at_invokevirtual(thread)) raise(thread, JavaError::IllegalAccess, fmt::format("'{}'", describe(*selected)));
    if (!selected->is(kAccAbstract)) return *selected;
  }
  if (selected == nullptr && has_default_method(receiver, resolved)) {
    // The default is overridden by an abstract method, so the receiver does not lack one: it has chosen that.
    raise(thread, JavaError::AbstractMethod,
          fmt::format("Method {}.{}{} is abstract", receiver.name, resolved.name, resolved.descriptor));
  }
  std::string message = fmt::format(
      "Receiver class {} does not define or inherit an implementation of the resolved method '{}{}' of {} {}.",
      receiver.java_name(), resolved.is(kAccAbstract) ? "abstract " : "",
      describe_method("", resolved.name, resolved.descriptor), kind_word(*resolved.holder),
      resolved.holder->java_name());
  if (selected != nullptr && selected != &resolved) {
    message += fmt::format(" Selected method is 'abstract {}'.", describe(*selected));
  }
  raise(thread, JavaError::AbstractMethod, message);
}

Method& select_special(Thread& thread, Class& from, Class& named, Method& resolved) {
  Method* method = &resolved;
  if (!resolved.is_constructor() && !named.is_interface() && &from != &named && from.is_subtype_of(named)) {
    method = instance_method_in_classes(from.super, resolved, kAccStatic);
  }
  if (method == nullptr || (method->holder->is_interface() && method->holder != &named)) {
    const std::vector<Method*> defaults =
        default_methods(named.is_interface() || &from == &named ? named : *from.super, resolved);
    raise_if_conflicting(thread, defaults);
    method = defaults.empty() ? nullptr : defaults[0];
  }
  if (method == nullptr || method->is(kAccAbstract)) {
    raise(thread, JavaError::AbstractMethod,
          fmt::format("'{}'", describe_method(named.name, resolved.name, resolved.descriptor)));
  }
  return *method;
}

void raise_not_implemented(Thread& thread, const Class& receiver, const Class& interface) {
  raise(thread, JavaError::IncompatibleClassChange,
        fmt::format("Class {} does not implement the requested interface {}", receiver.java_name(),
                    interface.java_name()));
}

}  // namespace jarhost::vm
