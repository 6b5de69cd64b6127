#include "core/vm/runtime/crash_report.hpp"

#include <execinfo.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "core/vm/base/options.hpp"
#include "core/vm/base/text.hpp"
#include "core/vm/runtime/frames.hpp"
#include "core/vm/runtime/mapped_faults.hpp"

namespace jarhost::vm {
namespace {

constexpr std::array kCrashSignals{SIGSEGV, SIGBUS, SIGILL, SIGFPE};

void on_crash_signal(int number, siginfo_t* info, void* context) {
  if (number == SIGBUS && info->si_code == BUS_ADRERR && survive_mapped_fault(context)) return;
  fatal(fmt::format("SIG{} at address {}", sigabbrev_np(number), info->si_addr));
}

}  // namespace

void fatal(std::string_view message) {
  // A fault while reporting ends the process by the default action, and a hang by the alarm.
  constexpr unsigned kSecondsToReport = 10;
  for (const int number : kCrashSignals) std::signal(number, SIG_DFL);
  alarm(kSecondsToReport);
  fmt::print(stderr, "#\n# jarhost's JVM has failed: {}\n#\nNative stack:\n", message);
  std::array<void*, 48> addresses{};
  backtrace_symbols_fd(addresses.data(), backtrace(addresses.data(), addresses.size()), STDERR_FILENO);
  if (Thread* thread = current_thread()) fmt::print(stderr, "Java stack:\n{}", describe_stack(*thread));
  if (vm_options.abort_hook != nullptr) vm_options.abort_hook();
  std::abort();
}

void install_crash_handlers() {
  struct sigaction action {};
  action.sa_sigaction = on_crash_signal;
  action.sa_flags = SA_SIGINFO | SA_NODEFER;  // The handler may be left by a jump.
  for (const int number : kCrashSignals) sigaction(number, &action, nullptr);
  // A handler, since an ignored signal would stay ignored in child processes.
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, [](int) {});
}

}  // namespace jarhost::vm
