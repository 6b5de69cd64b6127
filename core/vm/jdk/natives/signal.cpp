// jdk.internal.misc.Signal. A handler only counts the signal; a thread of its own runs the Java code.
#include <semaphore.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <thread>

#include "core/vm/base/options.hpp"
#include "core/vm/heap/global_roots.hpp"
#include "core/vm/jdk/java_threads.hpp"
#include "core/vm/jdk/natives/support.hpp"
#include "core/vm/jdk/signals.hpp"
#include "core/vm/runtime/frames.hpp"

namespace jarhost::vm {
namespace natives {
namespace {

// Signal.handle0 passes SIG_DFL, SIG_IGN, a native handler, or this for one in Java.
constexpr std::intptr_t kJavaHandler = 2;
constexpr std::intptr_t kHandlerRefused = -1;

struct PendingSignals {
  PendingSignals() { sem_init(&any, 0, 0); }
  sem_t any{};
  std::array<std::atomic<int>, NSIG> counts{};
} pending_signals;

void count_signal(int number) {
  const int saved = errno;
  ++pending_signals.counts[number];
  sem_post(&pending_signals.any);
  errno = saved;
}

int await_signal() {
  for (;;) {
    if (sem_wait(&pending_signals.any) != 0) continue;
    for (int number = 1; number < NSIG; ++number) {
      if (pending_signals.counts[number] == 0) continue;
      --pending_signals.counts[number];
      return number;
    }
  }
}

bool is_shutdown_signal(int number) { return number == SIGHUP || number == SIGINT || number == SIGTERM; }

bool is_ignored(int number) {
  struct sigaction action {};
  return sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

void print_thread_dump(Thread& thread) {
  static KnownField<Object*> name{"java/lang/Thread", "name"};
  std::string dump = "Full thread dump, jarhost 64-Bit Server VM:\n\n";
  {
    const StoppedWorld stopped{thread};
    for (Thread* other : all_threads()) {
      if (other->object() == nullptr || name.get(other->object()) == nullptr) continue;
      const Object* monitor = decode(other->blocked_on);
      dump += fmt::format("\"{}\"{} nid={}{}\n{}\n", to_utf8(name.get(other->object())), other->daemon ? " daemon" : "",
                          other->os_id, monitor == nullptr ? "" : " waiting for a " + monitor->type().java_name(),
                          describe_stack(*other));
    }
  }
  const InNative writing{thread};
  std::fputs(dump.c_str(), stdout);
  std::fflush(stdout);
}

void dispatch_signal(Thread& thread, int number, Handle group) {
  static KnownMethod dispatch{"jdk/internal/misc/Signal", "dispatch", "(I)V"};
  const InJava in_java{thread};
  const HandleScope scope{thread};
  if (number == SIGQUIT) return print_thread_dump(thread);
  try {
    if (thread.object() == nullptr) create_java_thread(thread, "Signal Dispatcher", group, true);
    call(thread, dispatch, number);
  } catch (const JavaThrow&) {
    const std::string failure = thread.take_exception()->type().java_name();
    std::fputs(fmt::format("jarhost: {} while handling signal {}\n", failure, number).c_str(), stderr);
  }
}

// It joins the VM only when the first signal comes, which keeps that out of every start.
void run_signal_dispatcher(Handle group) {
  for (Thread* thread = nullptr;;) {
    const int number = await_signal();
    if (thread == nullptr) thread = attach_thread();
    if (thread != nullptr) dispatch_signal(*thread, number, group);
  }
}

}  // namespace

JARHOST_EXPORT jint JVM_FindSignal(const char* name) {
  std::string_view wanted = name;
  if (wanted.starts_with("SIG")) wanted.remove_prefix(3);
  if (wanted == "IO") return SIGIO;
  for (int number = 1; number < NSIG; ++number) {
    const char* abbreviation = sigabbrev_np(number);
    if (abbreviation != nullptr && wanted == abbreviation) return number;
  }
  return -1;
}

// Returns the previous handler.
JARHOST_EXPORT std::intptr_t JVM_RegisterSignal(jint number, std::intptr_t handler) {
  if (number == SIGFPE || number == SIGILL || number == SIGSEGV || number == SIGBUS || number == SIGQUIT)
    return kHandlerRefused;
  if (is_shutdown_signal(number)) {
    if (vm_options.reduce_signals) return kHandlerRefused;
    // As under nohup, whose choice stands.
    if (is_ignored(number)) return reinterpret_cast<std::intptr_t>(SIG_IGN);
  }
  const sighandler_t previous =
      std::signal(number, handler == kJavaHandler ? count_signal : reinterpret_cast<sighandler_t>(handler));
  return previous == count_signal ? kJavaHandler : reinterpret_cast<std::intptr_t>(previous);
}

JARHOST_EXPORT jboolean JVM_RaiseSignal(jint number) {
  if (vm_options.reduce_signals ? is_shutdown_signal(number) || number == SIGQUIT
                                : is_shutdown_signal(number) && is_ignored(number)) {
    return JNI_FALSE;
  }
  return std::raise(number) == 0;
}

}  // namespace natives

void start_signal_dispatcher(Thread& thread) {
  static KnownField<Object*> thread_group{"java/lang/Thread", "group"};
  static KnownField<Object*> parent_group{"java/lang/ThreadGroup", "parent"};
  if (!vm_options.reduce_signals) std::signal(SIGQUIT, natives::count_signal);

  Object* group = thread_group.get(thread.object());
  while (parent_group.get(group) != nullptr) group = parent_group.get(group);
  std::thread{natives::run_signal_dispatcher, Handle{new_global_root(group)}}.detach();
}

}  // namespace jarhost::vm
