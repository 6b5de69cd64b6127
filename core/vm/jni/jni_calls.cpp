// Call…Method and NewObject. All 93 functions go through one routine, which gives its result as a jvalue.
#include <array>
#include <cstdarg>

#include "core/vm/heap/heap.hpp"
#include "core/vm/jni/jni_table.hpp"
#include "core/vm/jni/member_ids.hpp"
#include "core/vm/loading/linking.hpp"
#include "core/vm/loading/lookup.hpp"
#include "core/vm/runtime/calls.hpp"

namespace jarhost::vm {
namespace {

enum class JniCall : u8 { Virtual, Nonvirtual, Static, Construct };

// An array of jvalues, or else C's variable arguments.
struct JniArguments {
  const jvalue* values;
  std::va_list* list;

  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in the type that va_arg reads.
  jvalue next(Kind kind) {
    if (list == nullptr) return *values++;
    jvalue value{};
    switch (kind) {
      case Kind::Reference: value.l = va_arg(*list, jobject); break;
      case Kind::Long: value.j = va_arg(*list, jlong); break;
      case Kind::Float: value.f = static_cast<jfloat>(va_arg(*list, jdouble)); break;
      case Kind::Double: value.d = va_arg(*list, jdouble); break;
      default: value.i = va_arg(*list, jint); break;  // Little-endian, so the narrower members are set too.
    }
    return value;
  }
  // NOLINTEND(bugprone-branch-clone)
};
static_assert(std::endian::native == std::endian::little);

Slot call_for_jni(Thread& thread, JniCall how, jobject target, jmethodID id, JniArguments arguments) {
  const Handle created = thread.hold(
      how == JniCall::Construct ? instantiate_for_jni(thread, class_of_mirror(object_of(target))) : nullptr);
  Method& method = method_of(thread, id);
  std::array<Slot, 256> slots;
  Slot* slot = slots.data();
  if (!method.is_static()) *slot++ = to_slot(created ? created.get() : non_null(thread, object_of(target)));
  for (const std::string_view parameter : Parameters{method.descriptor}) {
    const Kind kind = kind_of(parameter[0]);
    *slot++ = slot_of_native(kind, std::bit_cast<u64>(arguments.next(kind)));
  }
  const bool selects = how == JniCall::Virtual && !is_statically_bound(method);
  const Slot result = selects ? invoke_virtual(thread, method, slots.data()) : invoke(thread, method, slots.data());
  return created ? to_slot(created) : result;
}

template <class Result>
Result call_with(JNIEnv* env, JniCall how, jobject target, jmethodID id, JniArguments arguments) {
  return enter_vm<Result>(env, [&](Thread& thread) {
    [[maybe_unused]] const Slot result = call_for_jni(thread, how, target, id, arguments);
    if constexpr (!std::is_void_v<Result>)
      return from_slot<std::conditional_t<std::is_pointer_v<Result>, Object*, Result>>(result);
  });
}

struct EndList {
  std::va_list& list;
  ~EndList() { va_end(list); }
};

// The three forms of one function. `Target` is a jobject or a jclass; a nonvirtual call has a jclass too.
template <class Result, JniCall kHow, class Target, class... Extra>
struct CallForms {
  static Result with_array(JNIEnv* env, Target target, Extra... /*type*/, jmethodID id, const jvalue* values) {
    return call_with<Result>(env, kHow, target, id, {values, nullptr});
  }
  static Result with_list(JNIEnv* env, Target target, Extra... /*type*/, jmethodID id, std::va_list given) {
    std::va_list list;
    va_copy(list, given);
    const EndList end{list};
    return call_with<Result>(env, kHow, target, id, {nullptr, &list});
  }
  static Result with_dots(JNIEnv* env, Target target, Extra... /*type*/, jmethodID id, ...) {
    std::va_list list;
    va_start(list, id);
    const EndList end{list};
    return call_with<Result>(env, kHow, target, id, {nullptr, &list});
  }
  static void install(auto& dots, auto& list, auto& array) {
    dots = with_dots;
    list = with_list;
    array = with_array;
  }
};

}  // namespace

Object* instantiate_for_jni(Thread& thread, Class& type) {
  if (type.is_revoked()) raise_revoked(thread, type);
  if (type.is(kAccAbstract | kAccInterface) || type.is_array() || type.layout == Layout::Mirror) {
    raise(thread, JavaError::InstantiationException, type.java_name());
  }
  initialize_class(thread, type);
  return new_object(thread, type);
}

void add_call_functions(JNINativeInterface_& table) {
  table.AllocObject = [](JNIEnv* env, jclass mirror) {
    return enter_vm<jobject>(env, [&](Thread& thread) { return instantiate_for_jni(thread, class_of(mirror)); });
  };
#define JARHOST_FORMS(name) table.name, table.name##V, table.name##A
#define JARHOST_ADD_CALLS(Name, Type)                                                                          \
  CallForms<Type, JniCall::Virtual, jobject>::install(JARHOST_FORMS(Call##Name##Method));                      \
  CallForms<Type, JniCall::Nonvirtual, jobject, jclass>::install(JARHOST_FORMS(CallNonvirtual##Name##Method)); \
  CallForms<Type, JniCall::Static, jclass>::install(JARHOST_FORMS(CallStatic##Name##Method));
  JARHOST_JNI_PRIMITIVES(JARHOST_ADD_CALLS)
  JARHOST_ADD_CALLS(Object, jobject)
  JARHOST_ADD_CALLS(Void, void)
  CallForms<jobject, JniCall::Construct, jclass>::install(JARHOST_FORMS(NewObject));
#undef JARHOST_ADD_CALLS
#undef JARHOST_FORMS
}

}  // namespace jarhost::vm
