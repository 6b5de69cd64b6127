// The common cases of natives that are called often, without the cost of a frame.
#include "core/vm/heap/heap.hpp"
#include "core/vm/jit/routines/routine_table.hpp"

namespace jarhost::vm::jit {
namespace {

Outcome clone_plain_object(Instance original) {
  const Class& type = original.get()->type();
  if (type.layout != Layout::Plain || !type.has(kCloneable) || type.registers_instances() || type.has(kHasFinalizer) ||
      type.is_revoked())
    return kDecline;
  Object* copy = try_allocate(*current_thread(), type, type.instance_size);
  if (copy == nullptr) return kDecline;
  for (u32 offset = kObjectHeaderSize; offset < type.instance_size; offset += sizeof(u64))
    copy->at<u64>(offset) = original.get()->at<u64>(offset);
  return {static_cast<u32>(encode(copy))};
}

i32 is_assignable(Instance wanted, Instance given) {
  return class_of_mirror(given.get()).is_subtype_of(class_of_mirror(wanted.get())) ? 1 : 0;
}

Ref superclass_of(Instance mirror) {
  const Class& type = class_of_mirror(mirror.get());
  return type.super == nullptr || type.is_interface() ? Ref::Null : type.super->mirror_ref;
}

// The builtin works them out at first.
Outcome known_modifiers(Instance mirror) {
  const i32 modifiers = class_of_mirror(mirror.get()).modifiers;
  return modifiers < 0 ? kDecline : Outcome{modifiers};
}

}  // namespace

void add_object_routines(RoutineTable& table) {
  table.add<clone_plain_object>("java/lang/Object", "clone", "()Ljava/lang/Object;", Effects::Writes);
  table.add<is_assignable>("java/lang/Class", "isAssignableFrom", "(Ljava/lang/Class;)Z", Effects::Reads);
  table.add<known_modifiers>("java/lang/Class", "getModifiers", "()I", Effects::Reads);
  table.add<superclass_of>("java/lang/Class", "getSuperclass", "()Ljava/lang/Class;", Effects::Reads);
}

}  // namespace jarhost::vm::jit
