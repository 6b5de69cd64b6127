// Finding members by name (JVMS §5.4.3.2-4), and selecting the one that a call runs (§5.4.6).
#pragma once

#include <string_view>

#include "core/vm/loading/class.hpp"

namespace jarhost::vm {

// In a class or interface and its supertypes, with no access check. Null when there is none.
Field* find_field(const Class& type, std::string_view name, std::string_view descriptor);
Method* find_method(const Class& type, std::string_view name, std::string_view descriptor);

// Whether every call of `resolved` runs that very method.
inline bool is_statically_bound(const Method& resolved) {
  return resolved.is(kAccPrivate | kAccFinal | kAccStatic) || resolved.holder->is(kAccFinal) ||
         (resolved.vtable_index == kNoVtableIndex && !resolved.holder->is_interface());
}

// What a virtual or interface call of `resolved` runs for a receiver of class `receiver`, which must be a subtype of
// its holder. Null where the call would fail. Reaches no safepoint.
Method* try_select_method(Class& receiver, Method& resolved);
// Raises IncompatibleClassChangeError, AbstractMethodError or IllegalAccessError.
Method& select_method(Thread& thread, Class& receiver, Method& resolved);

// What `invokespecial` of `resolved`, named through `named`, runs in code of `from`.
Method& select_special(Thread& thread, Class& from, Class& named, Method& resolved);

[[noreturn]] void raise_not_implemented(Thread& thread, const Class& receiver, const Class& interface);

}  // namespace jarhost::vm
