#include "core/vm/jdk/method_handles.hpp"

#include "core/vm/heap/heap.hpp"
#include "core/vm/jdk/boxes.hpp"
#include "core/vm/jdk/generated/direct_call_sites.hpp"
#include "core/vm/jdk/strings.hpp"
#include "core/vm/loading/access.hpp"
#include "core/vm/loading/linking.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/loading/lookup.hpp"
#include "core/vm/loading/resolution.hpp"
#include "core/vm/runtime/calls.hpp"
#include "core/vm/runtime/exceptions.hpp"

namespace jarhost::vm {
namespace {

constexpr const char* kNativesClass = "java/lang/invoke/MethodHandleNatives";

Handle hold_object_array(Thread& thread, std::size_t length) {
  return thread.hold(new_array(thread, array_of(thread, object_class()), static_cast<i32>(length)));
}

Object* constant_as_object(Thread& thread, Class& from, u16 index) {
  switch (from.pool.tag(index)) {
    case ConstantTag::Integer: return box(thread, Kind::Int, to_slot(from.pool.int_value(index)));
    case ConstantTag::Float: return box(thread, Kind::Float, to_slot(from.pool.int_value(index)));
    case ConstantTag::Long: return box(thread, Kind::Long, to_slot(from.pool.long_value(index)));
    case ConstantTag::Double: return box(thread, Kind::Double, to_slot(from.pool.long_value(index)));
    default: return decode(*resolve_object(thread, from, index));
  }
}

struct Bootstrap {
  Handle caller;
  Handle method;
  Handle name;
  Handle type;
  Handle arguments;
};

Bootstrap resolve_bootstrap(Thread& thread, Class& from, u16 index) {
  const DynamicRef ref = from.pool.dynamic(index);
  const BootstrapMethod source = bootstrap_method(from.pool, from.attributes, ref.bootstrap_index);
  Bootstrap bootstrap{
      thread.hold(from.mirror()), Handle{resolve_object(thread, from, source.method_handle_index)}, {}, {}, {}};
  bootstrap.name = thread.hold(new_interned_string(thread, ref.name));
  bootstrap.type = thread.hold(ref.descriptor[0] == '(' ? method_type_of(thread, from, ref.descriptor)
                                                        : load_accessible_type(thread, from, ref.descriptor).mirror());
  if (source.arguments.empty()) return bootstrap;
  bootstrap.arguments = hold_object_array(thread, source.arguments.size());
  for (std::size_t i = 0; i < source.arguments.size(); ++i) {
    const Object* argument = constant_as_object(thread, from, source.arguments[i]);
    bootstrap.arguments.array()->set(static_cast<i32>(i), argument);
  }
  return bootstrap;
}

LinkedCall& keep_linked_call(Class& from, Object* member_name, Object* appendix) {
  auto& linked = from.home->arena.make<LinkedCall>();
  linked.invoker = method_at(member_name_target.get(member_name));
  linked.appendix = appendix == nullptr ? nullptr : from.home->keep(appendix);
  from.home->depend_on(*linked.invoker->holder->home);
  return linked;
}

}  // namespace

Class& load_accessible_type(Thread& thread, Class& from, std::string_view descriptor) {
  Class& type = load_descriptor(thread, *from.loader, descriptor);
  check_class_access(thread, from, type);
  return type;
}

Object* method_type_of(Thread& thread, Class& from, std::string_view descriptor) {
  static KnownClass class_class{"java/lang/Class"};
  static KnownMethod find{kNativesClass, "findMethodHandleType",
                          "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;"};
  const HandleScope scope{thread};
  const Handle parameters =
      thread.hold(new_array(thread, array_of(thread, class_class(thread)), parameter_count(descriptor)));
  i32 position = 0;
  for (const std::string_view parameter : Parameters{descriptor}) {
    const Class& type = load_accessible_type(thread, from, parameter);
    parameters.array()->set(position++, type.mirror());
  }
  const Handle result = thread.hold(load_accessible_type(thread, from, return_descriptor(descriptor)).mirror());
  return call<Object*>(thread, find, result, parameters);
}

LinkedCall& link_call_site(Thread& thread, Class& from, u16 index) {
  static KnownMethod link{kNativesClass, "linkCallSite",
                          "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;"
                          "[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;"};
  const HandleScope scope{thread};
  if (const auto direct = link_call_site_directly(thread, from, index))
    return from.home->arena.make<LinkedCall>() = *direct;
  const Bootstrap site = resolve_bootstrap(thread, from, index);
  const Handle appendix = hold_object_array(thread, 1);
  auto* invoker =
      call<Object*>(thread, link, site.caller, i32{index}, site.method, site.name, site.type, site.arguments, appendix);
  return keep_linked_call(from, invoker, appendix.array()->get(0));
}

LinkedCall& link_polymorphic_call(Thread& thread, Class& from, Class& named, std::string_view name,
                                  std::string_view descriptor) {
  static KnownMethod link{kNativesClass, "linkMethod",
                          "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;)"
                          "Ljava/lang/invoke/MemberName;"};
  const HandleScope scope{thread};
  const Handle type = thread.hold(method_type_of(thread, from, descriptor));
  const Handle java_name = thread.hold(new_interned_string(thread, name));
  const Handle appendix = hold_object_array(thread, 1);
  auto* invoker = call<Object*>(thread, link, Handle{&from.mirror_ref}, static_cast<i32>(ReferenceKind::InvokeVirtual),
                                Handle{&named.mirror_ref}, java_name, type, appendix);
  return keep_linked_call(from, invoker, appendix.array()->get(0));
}

Object* link_method_handle_constant(Thread& thread, Class& from, u16 index) {
  static KnownMethod link{
      kNativesClass, "linkMethodHandleConstant",
      "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/invoke/MethodHandle;"};
  const HandleScope scope{thread};
  const MethodHandleRef handle = from.pool.method_handle(index);
  const MemberRef ref = from.pool.member_ref(handle.member_index);
  Class& named = resolve_class(thread, from, ref.class_index);
  link_class(thread, named);  // Java would turn its VerifyError into an IllegalAccessError.
  const bool is_method = ref.descriptor[0] == '(';
  if (is_method && (named.is_interface() != (from.pool.tag(handle.member_index) == ConstantTag::InterfaceMethodref) ||
                    find_method(named, ref.name, ref.descriptor) == nullptr)) {
    resolve_method(thread, from, handle.member_index);  // Raises the error for that.
  }
  if (!is_method && find_field(named, ref.name, ref.descriptor) == nullptr)
    resolve_field(thread, from, handle.member_index);
  const Handle type = thread.hold(is_method ? method_type_of(thread, from, ref.descriptor)
                                            : load_descriptor(thread, *from.loader, ref.descriptor).mirror());
  const Handle name = thread.hold(new_interned_string(thread, ref.name));
  return call<Object*>(thread, link, Handle{&from.mirror_ref}, static_cast<i32>(handle.kind), Handle{&named.mirror_ref},
                       name, type);
}

Object* link_dynamic_constant(Thread& thread, Class& from, u16 index) {
  static KnownMethod link{kNativesClass, "linkDynamicConstant",
                          "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/"
                          "Object;)Ljava/lang/Object;"};
  const HandleScope scope{thread};
  const Bootstrap constant = resolve_bootstrap(thread, from, index);
  return call<Object*>(thread, link, constant.caller, i32{index}, constant.method, constant.name, constant.type,
                       constant.arguments);
}

}  // namespace jarhost::vm
