// Hands the control table to driver.Plugin.
#include <vector>

#include "core/vm/include/vm_control.hpp"

using jarhost::vm::Owner;

namespace {

const jarhost::vm::VmControl* control = nullptr;

Owner* owner_at(jlong address) { return reinterpret_cast<Owner*>(address); }

template <class... Number>
jlongArray long_array(JNIEnv* env, Number... numbers) {
  const std::vector<jlong> values{static_cast<jlong>(numbers)...};
  jlongArray array = env->NewLongArray(sizeof...(numbers));
  env->SetLongArrayRegion(array, 0, sizeof...(numbers), values.data());
  return array;
}

}  // namespace

extern "C" {

JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  void* table = nullptr;
  if (vm->GetEnv(&table, jarhost::vm::kVmControlVersion) != JNI_OK) return JNI_ERR;
  control = static_cast<const jarhost::vm::VmControl*>(table);
  return JNI_VERSION_10;
}

JNIEXPORT jlong Java_driver_Plugin_own(JNIEnv* env, jclass /*type*/, jobject loader, jlong memory, jint threads) {
  return reinterpret_cast<jlong>(
      control->own(env, loader, "test", {static_cast<std::uint64_t>(memory), static_cast<std::uint32_t>(threads)}));
}

JNIEXPORT void Java_driver_Plugin_release(JNIEnv* /*env*/, jclass /*type*/, jlong owner) {
  control->release(owner_at(owner));
}

JNIEXPORT jint Java_driver_Plugin_stopReason(JNIEnv* /*env*/, jclass /*type*/, jlong owner) {
  return static_cast<jint>(control->stop_reason(owner_at(owner)));
}

JNIEXPORT jlongArray Java_driver_Plugin_account(JNIEnv* env, jclass /*type*/, jlong owner) {
  const auto account = control->account(env, owner_at(owner));
  return long_array(env, account.cpu_nanos, account.allocated_bytes, account.live_bytes, account.metadata_bytes,
                    account.classes, account.loaders, account.threads);
}

JNIEXPORT jlongArray Java_driver_Plugin_revoke(JNIEnv* env, jclass /*type*/, jlong owner, jint patience) {
  const auto result = control->revoke(env, owner_at(owner), patience);
  return long_array(env, result.complete, result.threads_stopped, result.resources_closed, result.libraries_unloaded);
}
}
