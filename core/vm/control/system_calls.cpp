// The JDK repeats a call that a signal has interrupted, so the signal's handler must make it fail for another reason.
// The kernel restarts a call by stepping back to its instruction with its number in place, which is what the handler
// looks for. A call that has not begun yet looks the same, and can fail just as well.
#include "core/vm/control/system_calls.hpp"

#include <sys/syscall.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

namespace jarhost::vm {
namespace {

void fail_restarted_call(int /*signal*/, siginfo_t* /*info*/, [[maybe_unused]] void* context) {
#ifdef __x86_64__
  constexpr std::array<greg_t, 6> kCancellable{SYS_read, SYS_readv, SYS_recvfrom, SYS_openat, SYS_flock, SYS_fcntl};
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  const auto* instruction = reinterpret_cast<const u8*>(registers[REG_RIP]);
  if (instruction[0] != 0x0f || instruction[1] != 0x05 || std::ranges::count(kCancellable, registers[REG_RAX]) == 0)
    return;
  registers[REG_RIP] += 2;
  registers[REG_RAX] = -ECANCELED;
#endif
}

int install_cancel_signal() {
  const int number = SIGRTMAX - 3;  // The JDK's channels use the one above.
  struct sigaction action {};
  action.sa_sigaction = fail_restarted_call;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(number, &action, nullptr);
  return number;
}

}  // namespace

void cancel_system_call(const Thread& blocked) {
  static const int cancel_signal = install_cancel_signal();
  pthread_kill(blocked.os_thread, cancel_signal);
}

}  // namespace jarhost::vm
