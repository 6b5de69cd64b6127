// Access control (JVMS §5.4.4).
#pragma once

#include <string>

#include "core/vm/loading/class.hpp"

namespace jarhost::vm {

inline bool in_same_package(const Class& one, const Class& other) { return one.package == other.package; }

// A class whose claim to a nest fails is its own host.
Class& nest_host_of(Thread& thread, Class& type);

bool can_access_class(const Class& from, const Class& target);
// `named` is the class through which the member was looked up.
bool can_access_member(Thread& thread, Class& from, const Class& named, const Member& member);

// With a security manager, the loader that was asked decides which packages `from`'s protection domain may use.
void check_package_access(Thread& thread, const Class& from, const Loader& asked, const Class& target);

// These raise IllegalAccessError.
void check_class_access(Thread& thread, const Class& from, const Class& target);
void check_member_access(Thread& thread, Class& from, const Class& named, const Member& member);

}  // namespace jarhost::vm
