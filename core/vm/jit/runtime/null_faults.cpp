#include <ucontext.h>

#include <algorithm>
#include <csignal>

#include "core/vm/base/memory.hpp"
#include "core/vm/jit/runtime/compiled_frames.hpp"
#include "core/vm/jit/runtime/stubs.hpp"

namespace jarhost::vm::jit {
namespace {

struct sigaction earlier_fault_action;

// Makes it seem that the site has called the stub, as an explicit guard would have.
bool divert_to_deoptimization(mcontext_t& machine) {
  const auto pc = static_cast<std::uintptr_t>(machine.gregs[REG_RIP]);
  if (pc < kCodeBase + kStubSpace || pc >= kCodeBase + kCodeCapacity) return false;
  const CompiledMethod& code = owner_of_code(pc);
  auto site = std::ranges::upper_bound(code.sites, pc + 1 - code.start, {}, &SiteIndex::return_offset);
  if (site == code.sites.begin() || SiteRecord::read(code.record((--site)->record)).unwinding != Unwinding::Fault)
    return false;
  // At most a spill lies between a site and its access. Any other fault is a crash, and must not run code twice.
  constexpr u32 kFarthestAccess = 16;
  if (pc + 1 - code.start - site->return_offset > kFarthestAccess) return false;
  machine.gregs[REG_RSP] -= sizeof(Slot);
  *reinterpret_cast<Slot*>(machine.gregs[REG_RSP]) = code.start + site->return_offset;
  machine.gregs[REG_RIP] = stubs.deoptimize;
  return true;
}

void on_fault(int number, siginfo_t* info, void* context) {
  const bool is_near_null =
      info->si_code == SEGV_MAPERR && reinterpret_cast<std::uintptr_t>(info->si_addr) < 2 * kPageSize;
  if (is_near_null && divert_to_deoptimization(static_cast<ucontext_t*>(context)->uc_mcontext)) return;
  if ((earlier_fault_action.sa_flags & SA_SIGINFO) != 0)
    return earlier_fault_action.sa_sigaction(number, info, context);
  sigaction(number, &earlier_fault_action, nullptr);  // The fault comes again.
}

}  // namespace

void handle_null_faults() {
  struct sigaction action {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, &earlier_fault_action);
}

}  // namespace jarhost::vm::jit
