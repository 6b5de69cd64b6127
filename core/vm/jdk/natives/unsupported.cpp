// HotSpot's class-data sharing and attach mechanism, which this VM does not have. The JDK asks first, and then keeps
// away from the entries that raise.
#include "core/vm/jdk/natives/support.hpp"

namespace jarhost::vm::natives {
namespace {

jobject raise_unsupported(JNIEnv* env, const char* entry) {
  enter_vm(env, [&](Thread& thread) {
    raise(thread, JavaError::UnsupportedOperation, fmt::format("{} is not supported by jarhost's JVM", entry));
  });
  return nullptr;
}

}  // namespace

JARHOST_EXPORT jboolean JVM_IsCDSDumpingEnabled(JNIEnv*) { return JNI_FALSE; }
JARHOST_EXPORT jboolean JVM_IsSharingEnabled(JNIEnv*) { return JNI_FALSE; }
JARHOST_EXPORT jboolean JVM_IsDumpingClassList(JNIEnv*) { return JNI_FALSE; }
// Zero says that no archive is being dumped.
JARHOST_EXPORT jlong JVM_GetRandomSeedForDumping() { return 0; }
// Leaving the class's fields null says that the archive has nothing for it.
JARHOST_EXPORT void JVM_InitializeFromArchive(JNIEnv*, jclass) {}

JARHOST_EXPORT void JVM_DefineArchivedModules(JNIEnv* env) { raise_unsupported(env, __func__); }
JARHOST_EXPORT void JVM_DumpClassListToFile(JNIEnv* env) { raise_unsupported(env, __func__); }
JARHOST_EXPORT void JVM_DumpDynamicArchive(JNIEnv* env) { raise_unsupported(env, __func__); }
JARHOST_EXPORT void JVM_LogLambdaFormInvoker(JNIEnv* env) { raise_unsupported(env, __func__); }
JARHOST_EXPORT void JVM_RegisterLambdaProxyClassForArchiving(JNIEnv* env) { raise_unsupported(env, __func__); }
JARHOST_EXPORT jobject JVM_LookupLambdaProxyClassFromArchive(JNIEnv* env) { return raise_unsupported(env, __func__); }
JARHOST_EXPORT jobject JVM_InitAgentProperties(JNIEnv* env) { return raise_unsupported(env, __func__); }

}  // namespace jarhost::vm::natives
