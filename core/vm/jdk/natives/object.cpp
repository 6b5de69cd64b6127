// java.lang.Object and java.lang.String.

#include <array>

#include "core/vm/heap/string_table.hpp"
#include "core/vm/jdk/natives/support.hpp"
#include "core/vm/runtime/monitors.hpp"

namespace jarhost::vm::natives {
namespace {

Object* mirror_of_object(Thread& /*thread*/, Object* object) { return object->type().mirror(); }

Object* checked_clone(Thread& thread, Handle object) {
  const Class& type = object->type();
  // The collector could not tell that a copy of a Reference is on one of its lists.
  const bool is_reference = type.layout >= Layout::SoftReference && type.layout <= Layout::PhantomReference;
  if (!type.is_array() && (!type.has(kCloneable) || is_reference)) {
    raise(thread, JavaError::CloneNotSupported, type.java_name());
  }
  return clone_object(thread, object);
}

template <bool All>
void notify_waiters(Thread& thread, Object* object) {
  notify_monitor(thread, object, All);
}

Object* interned(Thread& /*thread*/, Object* string) { return intern_string(string); }

}  // namespace

Builtins object_builtins() {
  static constexpr std::array kTable{
      bind<mirror_of_object>("getClass", "()Ljava/lang/Class;"),
      bind<identity_hash>("hashCode", "()I"),
      bind<checked_clone>("clone", "()Ljava/lang/Object;"),
      bind<wait_on_monitor>("wait", "(J)V"),
      bind<notify_waiters<false>>("notify", "()V"),
      bind<notify_waiters<true>>("notifyAll", "()V"),
  };
  return kTable;
}

Builtins string_builtins() {
  static constexpr std::array kTable{bind<interned>("intern", "()Ljava/lang/String;")};
  return kTable;
}

JARHOST_EXPORT jstring JVM_InternString(JNIEnv* env, jstring string) {
  return enter_vm<jstring>(env, [&](Thread&) { return intern_string(object_of(string)); });
}

}  // namespace jarhost::vm::natives
