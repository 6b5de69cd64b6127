// java.lang.Runtime and Shutdown. These entries get no JNIEnv.
#include "core/vm/base/machine.hpp"
#include "core/vm/base/options.hpp"
#include "core/vm/heap/heap_usage.hpp"
#include "core/vm/jdk/lifecycle.hpp"
#include "core/vm/jdk/natives/support.hpp"

namespace jarhost::vm::natives {
namespace {

JNIEnv* current_env() { return env_of(*current_thread()); }

HeapUsage current_heap_usage() {
  const InJava in_java{*current_thread()};
  return heap_usage();
}

}  // namespace

JARHOST_EXPORT jint JVM_ActiveProcessorCount() { return usable_processors(); }

JARHOST_EXPORT jboolean JVM_IsUseContainerSupport() { return JNI_TRUE; }

JARHOST_EXPORT void JVM_GC() {
  if (vm_options.explicit_gc) enter_vm(current_env(), [](Thread& thread) { collect_fully(thread, "System.gc()"); });
}

JARHOST_EXPORT jlong JVM_TotalMemory() { return static_cast<jlong>(current_heap_usage().total.committed); }
JARHOST_EXPORT jlong JVM_MaxMemory() { return static_cast<jlong>(current_heap_usage().total.max); }
JARHOST_EXPORT jlong JVM_FreeMemory() {
  const SpaceUsage total = current_heap_usage().total;
  return static_cast<jlong>(total.committed - total.used);
}

JARHOST_EXPORT jlong JVM_MaxObjectInspectionAge() {
  return static_cast<jlong>((uptime_seconds() - current_heap_usage().last_full_uptime) * 1000);
}

// A notice that the shutdown hooks are about to run, for which this VM has no use.
JARHOST_EXPORT void JVM_BeforeHalt() {}

JARHOST_EXPORT void JVM_Halt(jint status) {
  enter_vm(current_env(), [&](Thread& thread) { halt_vm(thread, status); });
}

}  // namespace jarhost::vm::natives
