// Method.invoke and Constructor.newInstance.

#include <vector>

#include "core/vm/jdk/boxes.hpp"
#include "core/vm/jdk/natives/support.hpp"
#include "core/vm/jdk/reflection.hpp"
#include "core/vm/loading/lookup.hpp"

namespace jarhost::vm::natives {
namespace {

KnownField<Array*> method_parameter_types{"java/lang/reflect/Method", "parameterTypes"};
KnownField<Array*> constructor_parameter_types{"java/lang/reflect/Constructor", "parameterTypes"};

Slot invoke_reflectively(Thread& thread, Method& method, Object* receiver, Array* types, Array* arguments) {
  if ((arguments == nullptr ? 0 : arguments->length) != types->length) {
    raise(thread, JavaError::IllegalArgument, "wrong number of arguments");
  }
  std::vector<Slot> slots;
  slots.reserve(types->length + 1);
  if (!method.is_static()) slots.push_back(to_slot(receiver));
  for (i32 i = 0; i < types->length; ++i) {
    slots.push_back(unbox_as(thread, arguments->get(i), class_of_mirror(types->get(i))));
  }
  try {
    return method.is_static() || method.is_constructor() ? invoke(thread, method, slots.data())
                                                         : invoke_virtual(thread, method, slots.data());
  } catch (const JavaThrow&) {
    static KnownMethod wrapper{"java/lang/reflect/InvocationTargetException", "<init>", "(Ljava/lang/Throwable;)V"};
    raise(thread, construct(thread, wrapper, thread.hold(thread.take_exception())));
  }
}

}  // namespace

JARHOST_EXPORT jobject JVM_InvokeMethod(JNIEnv* env, jobject reflected, jobject receiver, jobjectArray arguments) {
  return enter_vm<jobject>(env, [&](Thread& thread) {
    Method& method = method_of_reflected(thread, object_of(reflected));
    const Kind result = kind_of(return_descriptor(method.descriptor)[0]);
    initialize_class(thread, *method.holder);
    if (!method.is_static() && !non_null(thread, object_of(receiver))->type().is_subtype_of(*method.holder)) {
      raise(thread, JavaError::IllegalArgument, "object is not an instance of declaring class");
    }
    return box(thread, result,
               invoke_reflectively(thread, method, object_of(receiver),
                                   method_parameter_types.get(object_of(reflected)), handle_of(arguments).array()));
  });
}

JARHOST_EXPORT jobject JVM_NewInstanceFromConstructor(JNIEnv* env, jobject reflected, jobjectArray arguments) {
  return enter_vm<jobject>(env, [&](Thread& thread) {
    Method& constructor = method_of_reflected(thread, object_of(reflected));
    const Handle object = thread.hold(new_blank_instance(thread, *constructor.holder));
    invoke_reflectively(thread, constructor, object.get(), constructor_parameter_types.get(object_of(reflected)),
                        handle_of(arguments).array());
    return object.get();
  });
}

}  // namespace jarhost::vm::natives
