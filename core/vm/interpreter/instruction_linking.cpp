// Links an instruction when it first runs: resolves what it names, and picks its quick form.
#include <mutex>

#include "core/vm/classfile/bytecode.hpp"
#include "core/vm/interpreter/interpreter.hpp"
#include "core/vm/jdk/method_handles.hpp"
#include "core/vm/loading/linking.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/loading/lookup.hpp"
#include "core/vm/loading/resolution.hpp"
#include "core/vm/runtime/exceptions.hpp"

namespace jarhost::vm {
namespace {

Op link_constant(Thread& thread, Class& from, ConstantInsn& insn) {
  insn.cell = resolve_object(thread, from, insn.c);
  return static_cast<Kind>(insn.b) == Kind::Reference ? Op::LoadObject : Op::LoadConstant;
}

void check_final_store(Thread& thread, const Method& method, const Field& field) {
  const char* kind = field.is_static() ? "static" : "non-static";
  const std::string_view initializer = field.is_static() ? "<clinit>" : "<init>";
  if (field.holder != method.holder) {
    raise(thread, JavaError::IllegalAccess,
          fmt::format(
              "Update to {} final field {}.{} attempted from a different class ({}) than the field's declaring class",
              kind, field.holder->java_name(), field.name, method.holder->java_name()));
  }
  if (method.name != initializer && method.holder->pool.major_version() >= kFirstVersionWithStrictFinals) {
    raise(thread, JavaError::IllegalAccess,
          fmt::format(
              "Update to {} final field {}.{} attempted from a different method ({}) than the initializer method {} ",
              kind, field.holder->java_name(), field.name, method.name, initializer));
  }
}

Op quick_field_form(const FieldInsn& insn) {
  const unsigned size = size_of(insn.kind);
  if (insn.op == Op::GetField) {
    if (size == 2) return insn.kind == Kind::Char ? Op::GetFieldChar : Op::GetFieldShort;
    return size == 1 ? Op::GetField8 : size == 4 ? Op::GetField32 : Op::GetField64;
  }
  if (insn.is_volatile) return Op::PutField;
  if (insn.kind == Kind::Reference) return Op::PutFieldRef;
  return size == 1 ? Op::PutField8 : size == 2 ? Op::PutField16 : size == 4 ? Op::PutField32 : Op::PutField64;
}

Op link_field(Thread& thread, Method& method, FieldInsn& insn) {
  const Field& field = resolve_field(thread, *method.holder, insn.c);
  const bool wants_static = insn.op == Op::GetStatic || insn.op == Op::PutStatic;
  if (field.is_static() != wants_static) {
    raise(thread, JavaError::IncompatibleClassChange,
          fmt::format("Expected {} field {}.{}", wants_static ? "static" : "non-static",
                      dotted_name(method.holder->pool.member_ref(insn.c).class_name), field.name));
  }
  if (field.is(kAccFinal) && (insn.op == Op::PutField || insn.op == Op::PutStatic) &&
      !method.holder->has(kMagicAccessor)) {
    check_final_store(thread, method, field);
  }
  insn.offset = field.offset;
  insn.is_volatile = field.is(kAccVolatile);
  if (!wants_static) return quick_field_form(insn);
  initialize_class(thread, *field.holder);
  insn.as<StaticInsn>().holder = field.holder;
  return insn.op;
}

Op link_type(Thread& thread, Class& from, TypeInsn& insn) {
  Class& type = resolve_class(thread, from, insn.c);
  if (insn.op == Op::New) {
    if (type.is(kAccAbstract | kAccInterface)) raise(thread, JavaError::Instantiation, type.java_name());
    if (type.layout == Layout::Mirror) raise(thread, JavaError::IllegalAccess, type.java_name());
    initialize_class(thread, type);
  }
  insn.type = insn.op == Op::NewArray ? &array_of(thread, type) : &type;
  return insn.op;
}

Op use_linked_call(CallInsn& call, const LinkedCall& linked) {
  static std::mutex mutex;  // The invoker and the appendix must be of one linkage.
  const std::lock_guard lock{mutex};
  if (call.is_linked()) return Op::CallLinked;
  call.method = linked.invoker;
  call.appendix = linked.appendix;
  __atomic_store_n(reinterpret_cast<u8*>(&call.handler), static_cast<u8>(Op::CallLinked), __ATOMIC_RELEASE);
  return Op::CallLinked;
}

// Each invokedynamic instruction is a call site of its own, whose outcome is kept where its profile would be.
Op link_dynamic_call(Thread& thread, Class& from, CallInsn& call) {
  auto& outcome = *reinterpret_cast<std::atomic<void*>*>(&call.profile.others);
  static_assert(offsetof(CallInsn, profile.others) % sizeof(void*) == 0);
  return use_linked_call(call, *static_cast<LinkedCall*>(resolve_once(
                                   thread, from, outcome, [&] { return &link_call_site(thread, from, call.c); })));
}

Op link_polymorphic(Thread& thread, Class& from, CallInsn& call, Method& resolved) {
  if (const Op form = basic_call_form(resolved); form != Op::Link) {
    call.method = &resolved;
    return form;
  }
  const MemberRef ref = from.pool.member_ref(call.c);
  return use_linked_call(call, link_polymorphic_call(thread, from, *resolved.holder, ref.name, ref.descriptor));
}

Op direct_call_form(const Method& target) {
  if (target.is(kAccSynchronized) || target.builtin != nullptr) return Op::CallChecked;
  const auto code = code_attribute(target.holder->pool, target.attributes);
  return code && code->bytes[0] == static_cast<u8>(Opcode::Return) ? Op::CallEmpty : Op::CallChecked;
}

Op link_call(Thread& thread, Class& from, CallInsn& call) {
  Method& resolved = resolve_method(thread, from, call.c);
  if (resolved.is_static() != (call.op == Op::InvokeStatic)) {
    const char* expected = call.op == Op::InvokeStatic    ? "Expected static"
                           : call.op == Op::InvokeVirtual ? "Expecting non-static"
                                                          : "Expected instance not static";
    raise(thread, JavaError::IncompatibleClassChange, fmt::format("{} method '{}'", expected, describe(resolved)));
  }
  if (resolved.has(kSignaturePolymorphic)) return link_polymorphic(thread, from, call, resolved);
  Class& named = resolve_class(thread, from, from.pool.first_index(call.c));
  if (call.op == Op::InvokeStatic) {
    initialize_class(thread, *resolved.holder);
    call.method = &resolved;
    return Op::CallDirect;
  }
  if (call.op == Op::InvokeSpecial) {
    call.method = &select_special(thread, from, named, resolved);
    if (!from.is_interface() || resolved.is_constructor()) return direct_call_form(*call.method);
    call.named = &from;
    return Op::CallSpecialChecked;
  }
  call.method = &resolved;
  const bool through_interface = call.op == Op::InvokeInterface || resolved.holder->is_interface();
  call.named = call.op == Op::InvokeInterface ? &named : resolved.holder;
  if (is_statically_bound(resolved)) return through_interface ? Op::CallSpecialChecked : direct_call_form(resolved);
  return through_interface ? Op::CallInterface : Op::CallVirtual;
}

Op linked_form(Thread& thread, Method& method, Insn& insn) {
  Class& from = *method.holder;
  switch (op_info(insn.op).format) {
    case Format::Constant: return link_constant(thread, from, insn.as<ConstantInsn>());
    case Format::Field:
    case Format::Static: return link_field(thread, method, insn.as<FieldInsn>());
    case Format::Type: return link_type(thread, from, insn.as<TypeInsn>());
    default: break;
  }
  auto& call = insn.as<CallInsn>();
  if (insn.op == Op::InvokeDynamic) return link_dynamic_call(thread, from, call);
  if (insn.op != Op::NewMultiArray) return link_call(thread, from, call);
  call.array_type = &resolve_class(thread, from, insn.c);
  return insn.op;
}

}  // namespace

Op basic_call_form(const Method& polymorphic) {
  if (polymorphic.name == "invokeBasic") return Op::CallBasic;
  if (!polymorphic.is_static()) return Op::Link;
  if (polymorphic.name == "linkToStatic") return Op::CallLinkToStatic;
  if (polymorphic.name == "linkToSpecial") return Op::CallLinkToSpecial;
  return polymorphic.name == "linkToNative" ? Op::Link : Op::CallLinkToVirtual;
}

void link_instruction(Thread& thread, Method& method, Insn& insn) {
  const HandleScope scope{thread};
  const Op form = linked_form(thread, method, insn);
  __atomic_store_n(reinterpret_cast<u8*>(&insn.handler), static_cast<u8>(form), __ATOMIC_RELEASE);
}

}  // namespace jarhost::vm
