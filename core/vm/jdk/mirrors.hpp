// The java.lang.Class object of a class.
#pragma once

#include "core/vm/loading/class.hpp"
#include "core/vm/runtime/handles.hpp"

namespace jarhost::vm {

// Lays out the statics and makes the mirror, which nothing holds until the class is adopted. Its one safepoint comes
// before the mirror exists. `mirror_class` is java.lang.Class.
void create_mirror(Thread& thread, Class& mirror_class, Class& type, Handle protection_domain = {},
                   Handle class_data = {});

}  // namespace jarhost::vm
