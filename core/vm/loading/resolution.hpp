// Resolving symbolic references (JVMS §5.4.3). Class::resolved remembers each outcome by pool index: a Class*, Field*,
// Method* or, for an object, a Ref* cell of the class's home. A LinkageError is remembered too, and raised again.
#pragma once

#include <string_view>

#include "core/vm/base/function_ref.hpp"
#include "core/vm/loading/class.hpp"

namespace jarhost::vm {

Class& resolve_class(Thread& thread, Class& from, u16 index);
Field& resolve_field(Thread& thread, Class& from, u16 index);
Method& resolve_method(Thread& thread, Class& from, u16 index);
// A String, Class, MethodType, MethodHandle or dynamic constant; a primitive dynamic constant is boxed.
Ref* resolve_object(Thread& thread, Class& from, u16 index);

// What an entry has resolved to; null if it has not, or has failed.
template <class T>
T* already_resolved(const Class& from, u16 index) {
  void* outcome = from.resolved[index].load(std::memory_order_acquire);
  return (reinterpret_cast<std::uintptr_t>(outcome) & 1) != 0 ? nullptr : static_cast<T*>(outcome);
}

// Runs `resolve` unless `outcome` already holds a result or a failure. Of several threads, the first to finish decides.
void* resolve_once(Thread& thread, Class& from, std::atomic<void*>& outcome, FunctionRef<void*()> resolve);

// The same steps without a pool. With a null `from` there is no access check and no loader constraint.
Field& resolve_field_in(Thread& thread, Class* from, Class& named, std::string_view name, std::string_view descriptor);
Method& resolve_method_in(Thread& thread, Class* from, Class& named, std::string_view name,
                          std::string_view descriptor);

}  // namespace jarhost::vm
