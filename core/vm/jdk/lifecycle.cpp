#include "core/vm/jdk/lifecycle.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "core/vm/base/memory.hpp"
#include "core/vm/base/options.hpp"
#include "core/vm/heap/heap.hpp"
#include "core/vm/heap/heap_usage.hpp"
#include "core/vm/jdk/boot_classes.hpp"
#include "core/vm/jdk/java_threads.hpp"
#include "core/vm/jdk/read_ahead.hpp"
#include "core/vm/jdk/signals.hpp"
#include "core/vm/jdk/strings.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/jni/native_calls.hpp"
#include "core/vm/loading/class_space.hpp"
#include "core/vm/loading/linking.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/runtime/calls.hpp"
#include "core/vm/runtime/crash_report.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm {
namespace {

Class& initialized(Thread& thread, const char* name) { return KnownClass{name}(thread); }

void create_main_thread(Thread& thread) {
  static KnownMethod new_system_group{"java/lang/ThreadGroup", "<init>", "()V"};
  static KnownMethod new_group{"java/lang/ThreadGroup", "<init>",
                               "(Ljava/lang/Void;Ljava/lang/ThreadGroup;Ljava/lang/String;)V"};
  const Handle system_group = thread.hold(construct(thread, new_system_group));
  const Handle name = thread.hold(new_string(thread, "main"));
  create_java_thread(thread, "main", thread.hold(construct(thread, new_group, Handle{}, system_group, name)), false);
}

// The order is the one that System's phases rely on.
bool boot_class_library(Thread& thread) {
  static KnownMethod phase1{"java/lang/System", "initPhase1", "()V"};
  static KnownMethod phase2{"java/lang/System", "initPhase2", "(ZZ)I"};
  static KnownMethod phase3{"java/lang/System", "initPhase3", "()V"};
  const HandleScope scope{thread};
  load_primordial_classes(thread);
  for (const char* name : {"java/lang/String", "java/lang/System", "java/lang/Class"}) initialized(thread, name);
  start_read_ahead();
  create_main_thread(thread);
  for (const char* name : {"java/lang/Module", "java/lang/reflect/Method", "java/lang/ref/Finalizer"})
    initialized(thread, name);
  call(thread, phase1);
  error_class(thread, JavaError::StackOverflow);
  finish_heap_setup(thread);
  start_signal_dispatcher(thread);
  stop_read_ahead(thread);
  if (call<i32>(thread, phase2, false, false) != 0) return false;  // It has printed why.
  call(thread, phase3);
  finish_boot_classes();
  jit::start(thread);  // The boot is over before compiled code could repay its cost.
  return true;
}

std::string describe_boot_failure(Object* exception) {
  static KnownField<Object*> message{"java/lang/Throwable", "detailMessage"};
  static KnownField<Object*> cause{"java/lang/Throwable", "cause"};
  std::string text = exception->type().java_name();
  if (Object* detail = message.get(exception)) text += ": " + to_utf8(detail);
  Object* next = cause.get(exception);
  return next == nullptr || next == exception ? text : text + "\nCaused by: " + describe_boot_failure(next);
}

// For monitors, compiled code and stacks, which are mapped when it is too late to refuse.
bool has_addresses_to_spare() {
  constexpr std::size_t kSpare = std::size_t{1536} << 20;
  void* spare = map_pages(kSpare);
  if (spare != nullptr) unmap_pages(spare, kSpare);
  return spare != nullptr;
}

}  // namespace

std::optional<std::string> create_vm() {
  if (auto failure = open_boot_classes()) return failure;
  if (!initialize_class_space() || !initialize_heap() || !has_addresses_to_spare()) {
    return "could not reserve enough addresses: a limit on virtual memory (ulimit -v) must be 5 GB more than the heap "
           "(-Xmx)";
  }
  if (const std::size_t wanted = std::max(vm_options.max_heap, vm_options.initial_heap);
      wanted > heap_usage().total.max) {
    return fmt::format("a heap of {} MiB is more than jarhost's JVM can address; the most is -Xmx{}m", wanted >> 20,
                       heap_usage().total.max >> 20);
  }
  if (!load_core_native_library()) return fmt::format("could not load {}/lib/libjava.so", vm_options.java_home);
  install_crash_handlers();
  jit::initialize();
  Thread* thread = attach_thread();
  if (thread == nullptr) return "could not reserve the main thread's stack";
  const InJava in_java{*thread};
  try {
    if (boot_class_library(*thread)) return std::nullopt;
    return "the module system could not be started";
  } catch (const JavaThrow&) {
    return describe_boot_failure(thread->take_exception());
  }
}

void destroy_vm(Thread& thread) {
  static KnownMethod shut_down{"java/lang/Shutdown", "shutdown", "()V"};
  wait_for_other_non_daemons(thread);
  try {
    call(thread, shut_down);
  } catch (const JavaThrow&) {
    thread.take_exception();
  }
  // Daemon threads stay stopped for good, so that none runs while the process's destructors do.
  static const auto* const final_stop = new StoppedWorld{thread};
  static_cast<void>(final_stop);
}

void halt_vm(Thread& thread, int status) {
  const StoppedWorld stopped{thread};
  if (vm_options.exit_hook != nullptr) vm_options.exit_hook(status);
  std::exit(status);
}

}  // namespace jarhost::vm
