// The invocation API: creating the VM, and attaching threads to it.
#include <jvmti.h>

#include <algorithm>
#include <array>
#include <optional>

#include "core/vm/base/options.hpp"
#include "core/vm/control/revocation.hpp"
#include "core/vm/jdk/java_threads.hpp"
#include "core/vm/jdk/lifecycle.hpp"
#include "core/vm/jni/jni_table.hpp"
#include "core/vm/launcher/vm_options.hpp"
#include "core/vm/runtime/frames.hpp"
#include "core/vm/runtime/stack_limits.hpp"

namespace jarhost::vm {
namespace {

// The start of JDK1_1InitArgs, which jni.h no longer declares.
struct OldInitArgs {
  jint version;
  char** properties;
  jint check_source;
  jint native_stack_size;
  jint java_stack_size;
};

std::atomic<bool> vm_was_requested = false;
std::atomic<bool> vm_is_running = false;

bool is_supported_jni_version(jint version) {
  constexpr std::array kVersions{JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6,
                                 JNI_VERSION_1_8, JNI_VERSION_9,   JNI_VERSION_10};
  return std::ranges::count(kVersions, version) != 0;
}

jint get_environment(JavaVM* /*vm*/, void** environment, jint version) {
  *environment = nullptr;
  Thread* thread = current_thread();
  if (thread == nullptr) return JNI_EDETACHED;
  if ((version & JVMTI_VERSION_MASK_INTERFACE_TYPE) == JVMTI_VERSION_INTERFACE_JVMTI)
    return new_jvmti_environment(environment, version);
  if (version == kVmControlVersion) {
    *environment = const_cast<VmControl*>(&vm_control());
    return JNI_OK;
  }
  if (!is_supported_jni_version(version)) return JNI_EVERSION;
  *environment = env_of(*thread);
  return JNI_OK;
}

template <bool kDaemon>
jint attach_current_thread(JavaVM* /*vm*/, void** environment, void* arguments) {
  *environment = current_thread();
  if (*environment != nullptr) return JNI_OK;
  Thread* thread = vm_is_running ? attach_thread() : nullptr;
  if (thread == nullptr) return JNI_ERR;
  const auto* given = static_cast<const JavaVMAttachArgs*>(arguments);
  const JavaVMAttachArgs wanted =
      given != nullptr && is_supported_jni_version(given->version) ? *given : JavaVMAttachArgs{};
  const bool created = enter_vm<bool>(env_of(*thread), [&](Thread& attached) {
    create_java_thread(attached, wanted.name == nullptr ? "" : wanted.name, handle_of(wanted.group), kDaemon);
    return true;
  });
  if (!created) {
    leave_native(*thread);
    abandon_java_thread(*thread);
    return JNI_ERR;
  }
  *environment = thread;
  return JNI_OK;
}

jint detach_current_thread(JavaVM* /*vm*/) {
  Thread* thread = current_thread();
  if (thread == nullptr) return JNI_OK;
  if (thread->top_frame != nullptr && thread->top_frame->method != nullptr) return JNI_ERR;
  leave_native(*thread);
  end_java_thread(*thread);
  return JNI_OK;
}

jint destroy_java_vm(JavaVM* vm) {
  void* environment = nullptr;
  std::string name = "DestroyJavaVM";
  JavaVMAttachArgs arguments{JNI_VERSION_10, name.data(), nullptr};
  if (!vm_is_running || attach_current_thread<false>(vm, &environment, &arguments) != JNI_OK) return JNI_ERR;
  enter_vm(static_cast<JNIEnv*>(environment), destroy_vm);
  vm_is_running = false;
  return JNI_OK;
}

constexpr JNIInvokeInterface_ kInvocationTable{nullptr,
                                               nullptr,
                                               nullptr,
                                               destroy_java_vm,
                                               attach_current_thread<false>,
                                               detach_current_thread,
                                               get_environment,
                                               attach_current_thread<true>};
JavaVM the_java_vm{&kInvocationTable};

}  // namespace

JavaVM* java_vm() { return &the_java_vm; }

extern "C" {

JNIEXPORT jint JNI_CreateJavaVM(JavaVM** vm, void** environment, void* arguments) {
  const auto& given = *static_cast<const JavaVMInitArgs*>(arguments);
  if (given.version == JNI_VERSION_1_1 || !is_supported_jni_version(given.version)) return JNI_EVERSION;
  if (vm_was_requested.exchange(true)) return JNI_EEXIST;
  const Options before = vm_options;
  if (const std::optional<std::string> problem = apply_vm_options(given)) {
    vm_options = before;  // Nothing else has begun, so the caller may try other options.
    vm_was_requested = false;
    fmt::print(stderr, "{}\n", *problem);
    return JNI_EINVAL;
  }
  vm_is_running = true;  // Libraries that load during the boot look for the VM.
  if (const std::optional<std::string> problem = create_vm()) {
    vm_is_running = false;
    fmt::print(stderr, "Error occurred during initialization of VM\n{}\n", *problem);
    return JNI_ERR;
  }
  *vm = java_vm();
  *environment = env_of(*current_thread());
  return JNI_OK;
}

JNIEXPORT jint JNI_GetCreatedJavaVMs(JavaVM** vms, jsize capacity, jsize* count) {
  const bool running = vm_is_running;
  if (count != nullptr) *count = running ? 1 : 0;
  if (running && capacity > 0) *vms = java_vm();
  return JNI_OK;
}

JNIEXPORT jint JNI_GetDefaultJavaVMInitArgs(void* arguments) {
  const jint version = static_cast<const JavaVMInitArgs*>(arguments)->version;
  // The `java` launcher asks in this form how large to make the main thread's stack, and ignores the result.
  if (version == JNI_VERSION_1_1) {
    static_cast<OldInitArgs*>(arguments)->java_stack_size =
        static_cast<jint>(vm_options.stack_size + kNativeStackReserve);
  }
  return version != JNI_VERSION_1_1 && is_supported_jni_version(version) ? JNI_OK : JNI_EVERSION;
}

JNIEXPORT jboolean JVM_IsSupportedJNIVersion(jint version) { return is_supported_jni_version(version); }
}

}  // namespace jarhost::vm
