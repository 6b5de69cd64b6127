// java.lang.Class: inner classes, nests and sealed classes.
#include "core/vm/jdk/natives/nesting.hpp"

#include <array>
#include <vector>

#include "core/vm/jdk/natives/support.hpp"
#include "core/vm/loading/access.hpp"
#include "core/vm/loading/resolution.hpp"

namespace jarhost::vm::natives {
namespace {

Rows<InnerClassEntry> inner_class_entries(const Class& type) {
  return has_class_file(type) ? inner_classes(type.pool, type.attributes) : Rows<InnerClassEntry>{};
}

bool entry_names(const Class& from, u16 index, const Class& type) {
  return index != 0 && ((&from == &type && index == from.this_class_index) || from.pool.class_name(index) == type.name);
}

// The outer class must list the inner one too, or any class could claim to be another's member.
void check_listed_as_inner(Thread& thread, Class& outer, const Class& inner, bool as_member) {
  for (const InnerClassEntry entry : inner_class_entries(outer)) {
    const bool outer_fits =
        as_member ? entry_names(outer, entry.outer_class_index, outer) : entry.outer_class_index == 0;
    if (outer_fits && entry_names(outer, entry.inner_class_index, inner) &&
        &resolve_class(thread, outer, entry.inner_class_index) == &inner) {
      return;
    }
  }
  raise(thread, JavaError::IncompatibleClassChange,
        fmt::format("{} and {} disagree on InnerClasses attribute", outer.java_name(), inner.java_name()));
}

// Null where it cannot be loaded, or is an array.
Class* try_resolve_listed(Thread& thread, Class& from, u16 index) {
  try {
    Class& type = resolve_class(thread, from, index);
    return type.is_array() ? nullptr : &type;
  } catch (const JavaThrow&) {
    static KnownClass vm_error{"java/lang/VirtualMachineError"};
    if (vm_error.has_instance(decode(thread.exception))) throw;
    thread.take_exception();
    return nullptr;
  }
}

}  // namespace

std::optional<InnerClassEntry> own_inner_class_entry(const Class& type) {
  for (const InnerClassEntry entry : inner_class_entries(type)) {
    if (entry_names(type, entry.inner_class_index, type)) return entry;
  }
  return std::nullopt;
}

JARHOST_EXPORT jobjectArray JVM_GetDeclaredClasses(JNIEnv* env, jclass mirror) {
  return enter_vm<jobjectArray>(env, [&](Thread& thread) {
    Class& type = class_of(mirror);
    std::vector<Class*> members;
    for (const InnerClassEntry entry : inner_class_entries(type)) {
      if (entry.inner_class_index == 0 || !entry_names(type, entry.outer_class_index, type)) continue;
      members.push_back(&resolve_class(thread, type, entry.inner_class_index));
      check_listed_as_inner(thread, type, *members.back(), true);
    }
    return mirror_array(thread, members);
  });
}

JARHOST_EXPORT jclass JVM_GetDeclaringClass(JNIEnv* env, jclass mirror) {
  return enter_vm<jclass>(env, [&](Thread& thread) -> Object* {
    Class& type = class_of(mirror);
    const auto entry = own_inner_class_entry(type);
    if (!entry) return nullptr;
    const bool is_member = entry->outer_class_index != 0;
    const u16 index = is_member ? entry->outer_class_index
                                : enclosing_method(type.pool, type.attributes).value_or(EnclosingMethod{}).class_index;
    if (index == 0) return nullptr;
    Class& outer = resolve_class(thread, type, index);
    check_listed_as_inner(thread, outer, type, is_member);
    return is_member ? outer.mirror() : nullptr;
  });
}

JARHOST_EXPORT jstring JVM_GetSimpleBinaryName(JNIEnv* env, jclass mirror) {
  return enter_vm<jstring>(env, [&](Thread& thread) -> Object* {
    const Class& type = class_of(mirror);
    const auto entry = own_inner_class_entry(type);
    if (!entry || entry->inner_name_index == 0) return nullptr;
    return new_interned_string(thread, type.pool.utf8(entry->inner_name_index));
  });
}

// The enclosing class, then the method's name and descriptor or two nulls.
JARHOST_EXPORT jobjectArray JVM_GetEnclosingMethodInfo(JNIEnv* env, jclass mirror) {
  return enter_vm<jobjectArray>(env, [&](Thread& thread) -> Object* {
    Class& type = class_of(mirror);
    const auto enclosing = has_class_file(type) ? enclosing_method(type.pool, type.attributes) : std::nullopt;
    if (!enclosing) return nullptr;
    std::array<Handle, 3> parts{thread.hold(resolve_class(thread, type, enclosing->class_index).mirror())};
    if (enclosing->name_and_type_index != 0) {
      const NameAndType method = type.pool.name_and_type(enclosing->name_and_type_index);
      parts[1] = thread.hold(new_string(thread, method.name));
      parts[2] = thread.hold(new_string(thread, method.descriptor));
    }
    return map_to_array(thread, object_class(), parts, [](Handle part) { return part.get(); });
  });
}

JARHOST_EXPORT jclass JVM_GetNestHost(JNIEnv* env, jclass mirror) {
  return enter_vm<jclass>(env, [&](Thread& thread) { return nest_host_of(thread, class_of(mirror)).mirror(); });
}

JARHOST_EXPORT jboolean JVM_AreNestMates(JNIEnv* env, jclass one, jclass other) {
  return enter_vm<jboolean>(env, [&](Thread& thread) {
    return &nest_host_of(thread, class_of(one)) == &nest_host_of(thread, class_of(other));
  });
}

JARHOST_EXPORT jobjectArray JVM_GetNestMembers(JNIEnv* env, jclass mirror) {
  return enter_vm<jobjectArray>(env, [&](Thread& thread) {
    Class& host = nest_host_of(thread, class_of(mirror));
    std::vector<Class*> nest{&host};
    for (const u16 index : has_class_file(host) ? nest_members(host.pool, host.attributes) : IndexList{}) {
      Class* member = try_resolve_listed(thread, host, index);
      if (member != nullptr && &nest_host_of(thread, *member) == &host) nest.push_back(member);
    }
    return mirror_array(thread, nest);
  });
}

JARHOST_EXPORT jobjectArray JVM_GetPermittedSubclasses(JNIEnv* env, jclass mirror) {
  return enter_vm<jobjectArray>(env, [&](Thread& thread) -> Object* {
    Class& type = class_of(mirror);
    const auto listed = has_class_file(type) ? permitted_subclasses(type.pool, type.attributes) : std::nullopt;
    if (!listed) return nullptr;
    std::vector<Class*> permitted;
    for (const u16 index : *listed) {
      if (Class* subclass = try_resolve_listed(thread, type, index)) permitted.push_back(subclass);
    }
    return mirror_array(thread, permitted);
  });
}

}  // namespace jarhost::vm::natives
