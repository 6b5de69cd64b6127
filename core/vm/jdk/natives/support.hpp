// What the natives share. The JDK's libraries call the JVM_* functions; those that are hot are builtins too.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/vm/heap/heap.hpp"
#include "core/vm/jdk/builtins.hpp"
#include "core/vm/jdk/strings.hpp"
#include "core/vm/jni/jni_entry.hpp"
#include "core/vm/loading/linking.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/runtime/calls.hpp"

#define JARHOST_EXPORT extern "C" __attribute__((visibility("default")))

namespace jarhost::vm::natives {

inline KnownClass class_class{"java/lang/Class"};
inline KnownClass string_class{"java/lang/String"};
inline KnownField<Object*> mirror_protection_domain{"java/lang/Class", "vm_protection_domain"};
inline KnownField<Object*> module_name{"java/lang/Module", "name"};

// An array with `make(item)` for each of the items. `make` may collect.
template <class Items, class Make>
Array* map_to_array(Thread& thread, Class& element, const Items& items, Make make) {
  const HandleScope scope{thread};
  const Handle array = thread.hold(new_array(thread, array_of(thread, element), static_cast<i32>(items.size())));
  i32 index = 0;
  for (const auto& item : items) {
    const HandleScope item_scope{thread};
    const Object* value = make(item);
    array.array()->set(index++, value);
  }
  return array.array();
}

Array* mirror_array(Thread& thread, std::span<Class* const> types);
Array* string_array(Thread& thread, std::span<const std::string_view> texts);
Array* byte_array(Thread& thread, std::span<const u8> bytes);

// Initialises the class, and runs no constructor. Raises InstantiationException.
Object* new_blank_instance(Thread& thread, Class& type);

// Arrays, primitives and revoked classes have none, and so no attributes.
inline bool has_class_file(const Class& type) { return !type.is_array() && !type.is_primitive() && !type.is_revoked(); }
// Null if the attribute is absent.
Array* attribute_bytes(Thread& thread, const Class& type, Attributes attributes, std::string_view name);
Object* signature_string(Thread& thread, const Class& type, Attributes attributes);

// "java.lang.String" gives "java/lang/String".
std::string internal_name(Object* dotted);

// A widening primitive conversion (JLS §5.1.2) or none. Raises IllegalArgumentException for any other.
Slot widen_primitive(Thread& thread, Slot value, Kind from, Kind to);
// What reflection passes or stores for `value` where a `type` is wanted.
Slot unbox_as(Thread& thread, Object* value, const Class& type);

inline bool is_hidden_frame(const Method& method) {
  return method.has(kHiddenFrame) || method.holder->has(kHiddenClass);
}

// The builtins of each class.
using Builtins = std::span<const BuiltinBinding>;
Builtins access_controller_builtins();
Builtins array_builtins();
Builtins class_builtins();
Builtins deflater_builtins();
Builtins double_builtins();
Builtins float_builtins();
Builtins inflater_builtins();
Builtins object_builtins();
Builtins perf_builtins();
Builtins reference_builtins();
Builtins reflection_builtins();
Builtins scoped_memory_builtins();
Builtins strict_math_builtins();
Builtins string_builtins();
Builtins system_builtins();
Builtins thread_builtins();
Builtins throwable_builtins();
Builtins unsafe_builtins();
Builtins vector_builtins();

// For a `registerNatives` whose natives are all builtins.
inline void nothing_to_register(Thread& /*thread*/) {}

}  // namespace jarhost::vm::natives
