// The natives of MethodHandleNatives, which fill in MemberNames. A MemberName's `clazz` keeps its target alive.
#include "core/vm/heap/heap.hpp"
#include "core/vm/interpreter/interpreter.hpp"
#include "core/vm/jdk/boxes.hpp"
#include "core/vm/jdk/builtins.hpp"
#include "core/vm/jdk/generated/basic_invokers.hpp"
#include "core/vm/jdk/method_handles.hpp"
#include "core/vm/jdk/reflection.hpp"
#include "core/vm/jdk/strings.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/loading/linking.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/loading/lookup.hpp"
#include "core/vm/loading/resolution.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm {
namespace {

constexpr const char* kMemberNameClass = "java/lang/invoke/MemberName";
KnownField<Object*> member_name_class{kMemberNameClass, "clazz"};
KnownField<Object*> member_name_name{kMemberNameClass, "name"};
KnownField<Object*> member_name_type{kMemberNameClass, "type"};
KnownField<i32> member_name_flags{kMemberNameClass, "flags"};

constexpr i32 kNamesMethod = 0x10000;
constexpr i32 kNamesConstructor = 0x20000;
constexpr i32 kNamesField = 0x40000;
constexpr i32 kNamesCallerSensitive = 0x100000;
constexpr i32 kNamesTrustedFinal = 0x200000;
constexpr int kReferenceKindShift = 24;

ReferenceKind reference_kind_of(Object* name) {
  return static_cast<ReferenceKind>(member_name_flags.get(name) >> kReferenceKindShift & 0xf);
}

void fill_member_name(Object* name, const Class& holder, i32 flags, ReferenceKind kind, MethodId target) {
  member_name_class.set(name, holder.mirror());
  member_name_flags.set(name, flags | static_cast<i32>(kind) << kReferenceKindShift);
  member_name_target.set(name, target);
}

void name_field(Object* name, const Field& field, bool is_setter) {
  const ReferenceKind kind = field.is_static() ? (is_setter ? ReferenceKind::PutStatic : ReferenceKind::GetStatic)
                                               : (is_setter ? ReferenceKind::PutField : ReferenceKind::GetField);
  fill_member_name(name, *field.holder, field.flags | kNamesField | (is_trusted_final(field) ? kNamesTrustedFinal : 0),
                   kind, MethodId{field.offset});
}

// `named` is the class that the method was looked up in.
void name_method(Object* name, const Method& method, const Class& named, bool dispatches, MethodId target) {
  // Once a polymorphic method has a type, its arity is fixed.
  const i32 flags = (method.has(kSignaturePolymorphic) ? method.flags & ~kAccVarargs : method.flags) |
                    (method.is_constructor() ? kNamesConstructor : kNamesMethod) |
                    (method.has(kCallerSensitive) ? kNamesCallerSensitive : 0);
  if (method.is_static()) return fill_member_name(name, *method.holder, flags, ReferenceKind::InvokeStatic, target);
  if (!dispatches || is_statically_bound(method))
    return fill_member_name(name, *method.holder, flags, ReferenceKind::InvokeSpecial, target);
  if (!method.holder->is_interface())
    return fill_member_name(name, *method.holder, flags, ReferenceKind::InvokeVirtual, target);
  if (!named.is_interface()) return fill_member_name(name, named, flags, ReferenceKind::InvokeVirtual, target);
  fill_member_name(name, *method.holder, flags, ReferenceKind::InvokeInterface, target);
}

void init_member_name(Thread& thread, Handle name, Handle reflected) {
  static KnownClass field_class{"java/lang/reflect/Field"};
  non_null(thread, name.get());
  if (field_class.has_instance(non_null(thread, reflected.get()))) {
    const Field& field = field_of_reflected(thread, reflected.get());
    return name_field(name.get(), field, false);
  }
  const Method& method = method_of_reflected(thread, reflected.get());
  if (method.has(kSignaturePolymorphic)) return;  // Java names those itself.
  link_class(thread, *method.holder);
  name_method(name.get(), method, *method.holder, true, id_of(method));
}

std::string descriptor_of_type(Object* type) {
  static KnownClass string_class{"java/lang/String"};
  static KnownField<Object*> result{"java/lang/invoke/MethodType", "rtype"};
  static KnownField<Array*> parameters{"java/lang/invoke/MethodType", "ptypes"};
  if (type->type().layout == Layout::Mirror) return class_of_mirror(type).descriptor();
  if (string_class.has_instance(type)) return to_utf8(type);
  std::string descriptor = "(";
  for (const Ref parameter : parameters.get(type)->elements<Ref>())
    descriptor += class_of_mirror(decode(parameter)).descriptor();
  return descriptor + ")" + class_of_mirror(result.get(type)).descriptor();
}

void resolve_named_method(Thread& thread, Handle name, Class* from, Class& named, const std::string& text,
                          const std::string& descriptor) {
  const ReferenceKind kind = reference_kind_of(name.get());
  if (kind == ReferenceKind::InvokeInterface && !named.is_interface()) {
    raise(thread, JavaError::IncompatibleClassChange,
          fmt::format("Found class {}, but interface was expected", named.java_name()));
  }
  if (kind == ReferenceKind::InvokeVirtual && named.is_interface()) {
    raise(thread, JavaError::IncompatibleClassChange,
          fmt::format("Found interface {}, but class was expected", named.java_name()));
  }
  Method* method = &resolve_method_in(thread, from, named, text, descriptor);
  if (method->is_static() != (kind == ReferenceKind::InvokeStatic)) {
    raise(thread, JavaError::IncompatibleClassChange,
          fmt::format("Expected {} method '{}'", method->is_static() ? "non-static" : "static", describe(*method)));
  }
  const bool wants_constructor = (member_name_flags.get(name.get()) & kNamesConstructor) != 0;
  if (method->is_class_initializer() || method->is_constructor() != wants_constructor ||
      (method->has(kSignaturePolymorphic) && basic_call_form(*method) == Op::Link)) {
    raise(thread, JavaError::NoSuchMethod, "method resolution failed");
  }
  if (kind == ReferenceKind::InvokeSpecial && !wants_constructor) {
    method = &select_special(thread, from != nullptr ? *from : named, named, *method);
  }
  const Method& target = method->has(kSignaturePolymorphic) ? basic_invoker(thread, *method, descriptor) : *method;
  name_method(name.get(), *method, named,
              kind == ReferenceKind::InvokeVirtual || kind == ReferenceKind::InvokeInterface, id_of(target));
}

void resolve_named(Thread& thread, Handle name, Class* from) {
  Object* holder = member_name_class.get(name.get());
  Object* member = member_name_name.get(name.get());
  Object* type = member_name_type.get(name.get());
  if (holder == nullptr || member == nullptr || type == nullptr)
    raise(thread, JavaError::IllegalArgument, "nothing to resolve");
  Class& named = class_of_mirror(holder);
  const std::string text = to_utf8(member);
  const std::string descriptor = descriptor_of_type(type);
  link_class(thread, named);
  if ((member_name_flags.get(name.get()) & kNamesField) == 0)
    return resolve_named_method(thread, name, from, named, text, descriptor);
  // Java checks a field's access itself.
  const Field& field = resolve_field_in(thread, nullptr, named, text, descriptor);
  name_field(name.get(), field, reference_kind_of(name.get()) >= ReferenceKind::PutField);
}

Object* resolve_member_name(Thread& thread, Handle name, Handle caller, i32 lookup_mode, bool speculative) {
  if (member_name_target.get(non_null(thread, name.get())) != MethodId::None) return name.get();
  // Most look-ups of the JDK's pregenerated lambda forms find nothing, and an exception for each would slow start-up.
  if (speculative && (member_name_flags.get(name.get()) & kNamesMethod) != 0 &&
      find_method(class_of_mirror(member_name_class.get(name.get())), to_utf8(member_name_name.get(name.get())),
                  descriptor_of_type(member_name_type.get(name.get()))) == nullptr) {
    return nullptr;
  }
  try {
    // A public lookup acts for no class, so it ties no loaders. Java checks what it may reach.
    constexpr i32 kPublicLookup = 0x20;
    resolve_named(thread, name, caller && lookup_mode != kPublicLookup ? &class_of_mirror(caller.get()) : nullptr);
  } catch (const JavaThrow&) {
    if (!speculative || !pending_is(thread, JavaError::Linkage)) throw;
    thread.take_exception();
    return nullptr;
  }
  return name.get();
}

const Member& named_member(Thread& thread, Object* name) {
  const MethodId target = member_name_target.get(name);
  const Class& holder = class_of_mirror(member_name_class.get(name));
  if ((member_name_flags.get(name) & kNamesField) == 0) {
    if (const Method* method = method_at(target)) return *method;
  }
  for (const Field& field : holder.fields) {
    if (MethodId{field.offset} == target && field.is_static() == ((member_name_flags.get(name) & kAccStatic) != 0))
      return field;
  }
  raise_revoked(thread, holder);
}

void expand_member_name(Thread& thread, Handle name) {
  if (member_name_name.get(name.get()) != nullptr && member_name_type.get(name.get()) != nullptr) return;
  if (member_name_target.get(name.get()) == MethodId::None) raise(thread, JavaError::Internal, "nothing to expand");
  const Member& member = named_member(thread, name.get());
  if (member_name_name.get(name.get()) == nullptr) {
    Object* text = new_interned_string(thread, member.name);
    member_name_name.set(name.get(), text);
  }
  if (member_name_type.get(name.get()) == nullptr) {
    Object* descriptor = new_interned_string(thread, member.descriptor);
    member_name_type.set(name.get(), descriptor);
  }
}

i64 named_field_offset(Thread& thread, Object* name) {
  return static_cast<i64>(member_name_target.get(non_null(thread, name)));
}

Object* named_field_base(Thread& thread, Object* name) { return member_name_class.get(non_null(thread, name)); }

// For the JDK's assertions: a field's offset and class, or a method's dispatch index (negative if none) and name.
Object* member_vm_info(Thread& thread, Handle name) {
  const bool is_field = (member_name_flags.get(name.get()) & kNamesField) != 0;
  const ReferenceKind kind = reference_kind_of(name.get());
  const bool dispatches = kind == ReferenceKind::InvokeVirtual || kind == ReferenceKind::InvokeInterface;
  const i64 index = is_field     ? named_field_offset(thread, name.get())
                    : dispatches ? named_member(thread, name.get()).index
                                 : -1;
  const Handle boxed = thread.hold(box(thread, Kind::Long, to_slot(index)));
  Array* info = new_array(thread, array_of(thread, object_class()), 2);
  info->set(0, boxed.get());
  info->set(1, is_field ? member_name_class.get(name.get()) : name.get());
  return info;
}

void set_call_site_target(Thread& thread, Handle site, Handle target) {
  static KnownField<Object*> call_site_target{"java/lang/invoke/CallSite", "target"};
  call_site_target.set(site.get(), target.get());
  jit::call_site_has_changed(thread, site);
}

// The natives are bound when the class is linked, a call site's dependencies go with the code that has them, and the
// VM shares no constants with Java that it would want checked.
void nothing_to_do(Thread& /*thread*/) {}
i32 no_named_constants(Thread& /*thread*/) { return 0; }

constexpr std::array kMethodHandleBuiltins{
    bind<&nothing_to_do>("registerNatives", "()V"),
    bind<&nothing_to_do>("clearCallSiteContext", "(Ljava/lang/invoke/MethodHandleNatives$CallSiteContext;)V"),
    bind<&no_named_constants>("getNamedCon", "(I[Ljava/lang/Object;)I"),
    bind<&init_member_name>("init", "(Ljava/lang/invoke/MemberName;Ljava/lang/Object;)V"),
    bind<&expand_member_name>("expand", "(Ljava/lang/invoke/MemberName;)V"),
    bind<&resolve_member_name>("resolve",
                               "(Ljava/lang/invoke/MemberName;Ljava/lang/Class;IZ)Ljava/lang/invoke/MemberName;"),
    bind<&named_field_offset>("objectFieldOffset", "(Ljava/lang/invoke/MemberName;)J"),
    bind<&named_field_offset>("staticFieldOffset", "(Ljava/lang/invoke/MemberName;)J"),
    bind<&named_field_base>("staticFieldBase", "(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;"),
    bind<&member_vm_info>("getMemberVMInfo", "(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;"),
    bind<&set_call_site_target>("setCallSiteTargetNormal",
                                "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V"),
    bind<&set_call_site_target>("setCallSiteTargetVolatile",
                                "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V"),
};

}  // namespace

void name_running_method(Object* name, const Method& method) {
  name_method(name, method, *method.holder, false, id_of(method));
}

std::span<const BuiltinBinding> method_handle_builtins() { return kMethodHandleBuiltins; }

}  // namespace jarhost::vm
