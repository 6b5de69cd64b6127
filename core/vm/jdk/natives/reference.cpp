// java.lang.ref.Reference and PhantomReference.

#include <array>

#include "core/vm/heap/references.hpp"
#include "core/vm/jdk/natives/support.hpp"

namespace jarhost::vm::natives {
namespace {

bool refers_to(Thread& /*thread*/, Object* reference, Object* object) {
  return reference_referent.get(reference) == object;
}
void clear_referent(Thread& /*thread*/, Object* reference) { reference_referent.set(reference, nullptr); }

}  // namespace

Builtins reference_builtins() {
  static constexpr std::array kTable{
      bind<refers_to>("refersTo0", "(Ljava/lang/Object;)Z"),
      bind<clear_referent>("clear0", "()V"),
  };
  return kTable;
}

JARHOST_EXPORT jboolean JVM_ReferenceRefersTo(JNIEnv* env, jobject reference, jobject object) {
  return enter_vm<jboolean>(env,
                            [&](Thread& thread) { return refers_to(thread, object_of(reference), object_of(object)); });
}

JARHOST_EXPORT jboolean JVM_PhantomReferenceRefersTo(JNIEnv* env, jobject reference, jobject object) {
  return JVM_ReferenceRefersTo(env, reference, object);
}

JARHOST_EXPORT void JVM_ReferenceClear(JNIEnv* env, jobject reference) {
  enter_vm(env, [&](Thread& thread) { clear_referent(thread, object_of(reference)); });
}

JARHOST_EXPORT jboolean JVM_HasReferencePendingList(JNIEnv* env) {
  return enter_vm<jboolean>(env, [](Thread&) { return has_pending_references(); });
}

JARHOST_EXPORT jobject JVM_GetAndClearReferencePendingList(JNIEnv* env) {
  return enter_vm<jobject>(env, [](Thread&) { return take_pending_references(); });
}

JARHOST_EXPORT void JVM_WaitForReferencePendingList(JNIEnv* env) { enter_vm(env, wait_for_pending_references); }

}  // namespace jarhost::vm::natives
