#include "core/vm/control/husks.hpp"

#include <algorithm>
#include <mutex>

#include "core/vm/heap/object_slots.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/loading/loader.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/loading/lookup.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/frames.hpp"

namespace jarhost::vm {
namespace {

Class& surviving_superclass(const Class& type) {
  Class* super = type.super;
  while (super->is_revoked()) super = super->super;
  return *super;
}

Slot do_nothing(Thread& /*thread*/, Slot* /*arguments*/) { return 0; }
Slot refuse_call(Thread& thread, Slot* arguments) { raise_revoked(thread, from_slot<Object*>(arguments[0])->type()); }

// An abstract method's twin, with a builtin for a body. Such a method has no native call, so that word remembers it.
Method& stand_in_for(Method& abstract) {
  if (void* known = abstract.native_call.load(std::memory_order_acquire)) return *static_cast<Method*>(known);
  auto& twin = abstract.holder->home->arena.make<Method>();
  static_cast<Member&>(twin) = abstract;
  twin.flags = (abstract.flags & ~kAccAbstract) | kAccNative;
  twin.argument_count = abstract.argument_count;
  twin.result = abstract.result;
  twin.vtable_index = abstract.vtable_index;
  twin.frame_size = static_cast<u32>(sizeof(Frame) + abstract.argument_count * sizeof(Slot));
  twin.builtin = abstract.result == Kind::Void ? do_nothing : refuse_call;
  twin.entry = jit::interpreter_bridge();
  abstract.native_call.store(&twin, std::memory_order_release);
  return twin;
}

Method* identity_method(const Method& method) {
  const bool is_identity = method.name == "equals" || method.name == "hashCode" || method.name == "toString";
  return is_identity ? object_class().declared_method(method.name, method.descriptor) : nullptr;
}

}  // namespace

Method& select_for_husk(const Class& type, Method& resolved) {
  if (Method* identity = identity_method(resolved)) return *identity;
  Class& super = surviving_superclass(type);
  Method* method = resolved.holder->is_interface() ? find_method(type, resolved.name, resolved.descriptor)
                                                   : super.vtable()[resolved.vtable_index];
  if (method == nullptr || method->is(kAccStatic | kAccPrivate)) method = &resolved;
  return method->is(kAccAbstract) ? stand_in_for(*method) : *method;
}

void redirect_dispatch(Class& type) {
  if (type.is_array() || type.is_interface()) return;
  Class& super = surviving_superclass(type);
  for (u32 slot = 0; slot < type.vtable_size; ++slot) {
    Method*& method = type.vtable()[slot];
    if (slot >= super.vtable_size) {
      method = nullptr;
    } else if (method->holder->is_revoked()) {
      method = &select_for_husk(type, *super.vtable()[slot]);
    }
  }
  if (type.is(kAccAbstract)) return;
  for (const InterfaceEntry& entry : type.interfaces()) {
    std::fill_n(type.interface_table(entry), class_at(entry.interface)->methods.size(), nullptr);
  }
}

// A subclass's fields follow its superclass's.
void cut_husk_references(Object* husk) {
  const Class& type = husk->type();
  const std::span<const ReferenceRun> kept = surviving_superclass(type).reference_runs;
  const Ref* first_cut = &husk->at<Ref>(kept.empty() ? 0 : kept.back().offset + kept.back().count * sizeof(Ref));
  for_each_slot(husk, type, [&](Ref& slot) {
    if (&slot >= first_cut) slot = Ref::Null;
  });
}

}  // namespace jarhost::vm
