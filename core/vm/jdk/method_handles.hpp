// Linking of invokedynamic, dynamic constants and signature-polymorphic calls, through java.lang.invoke.
#pragma once

#include <string_view>

#include "core/vm/jdk/known.hpp"

namespace jarhost::vm {

inline KnownField<Object*> method_handle_form{"java/lang/invoke/MethodHandle", "form"};
inline KnownField<Object*> lambda_form_entry{"java/lang/invoke/LambdaForm", "vmentry"};
inline KnownField<MethodId> member_name_target{"java/lang/invoke/MemberName", "vm_target"};

// What MethodHandle.invokeBasic runs.
inline MethodId basic_target(Object* method_handle) {
  return member_name_target.get(lambda_form_entry.get(method_handle_form.get(method_handle)));
}

// Fills in a blank MemberName for a frame's method. MethodHandleNatives.expand adds its name and type on demand.
void name_running_method(Object* name, const Method& method);

// A static method that takes the call's arguments and then, if there is one, the appendix.
struct LinkedCall {
  Method* invoker;
  Ref* appendix;
};

LinkedCall& link_call_site(Thread& thread, Class& from, u16 index);
LinkedCall& link_polymorphic_call(Thread& thread, Class& from, Class& named, std::string_view name,
                                  std::string_view descriptor);

// A type that a method type of `from` names.
Class& load_accessible_type(Thread& thread, Class& from, std::string_view descriptor);
Object* method_type_of(Thread& thread, Class& from, std::string_view descriptor);
Object* link_method_handle_constant(Thread& thread, Class& from, u16 index);
Object* link_dynamic_constant(Thread& thread, Class& from, u16 index);

}  // namespace jarhost::vm
