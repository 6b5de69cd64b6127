#include "core/vm/runtime/mapped_faults.hpp"

#include <ucontext.h>

#include <csetjmp>

#include "core/vm/runtime/exceptions.hpp"

namespace jarhost::vm {
namespace {

thread_local sigjmp_buf* bulk_access_exit = nullptr;

// Past the ModRM byte, and the index and displacement that it asks for.
const u8* after_memory_operand(const u8* at) {
  const unsigned mode = *at >> 6;
  unsigned base = *at++ & 7;
  if (base == 4) base = *at++ & 7;
  return at + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

// Knows the x86-64 instructions that one access is compiled to: moves, exchanges, and arithmetic with a memory
// operand. Null for any other.
const u8* after_access(const u8* at) {
  constexpr std::string_view kPrefixes = "\x66\xf0\xf2\xf3";
  bool is_16_bit = false;
  for (; kPrefixes.find(static_cast<char>(*at)) != std::string_view::npos; ++at) is_16_bit |= *at == 0x66;
  if ((*at & 0xf0) == 0x40) ++at;
  const u8 opcode = *at++;
  switch (opcode) {
    case 0x0f: return at[0] == 0x38 || at[0] == 0x3a ? nullptr : after_memory_operand(at + 1);
    case 0xc5: return after_memory_operand(at + 2);
    case 0xc4: return (at[0] & 0x1f) == 3 ? nullptr : after_memory_operand(at + 3);
    case 0x80:
    case 0x83:
    case 0xc6: return after_memory_operand(at) + 1;
    case 0x81:
    case 0xc7: return after_memory_operand(at) + (is_16_bit ? 2 : 4);
    default: break;
  }
  const bool is_known = (opcode < 0x40 && (opcode & 7) < 4) || opcode == 0x63 || (opcode >= 0x84 && opcode <= 0x8b);
  return is_known ? after_memory_operand(at) : nullptr;
}

}  // namespace

bool survive_mapped_fault(void* signal_context) {
  Thread* thread = current_thread();
  if (thread == nullptr || thread->state != ThreadState::Java) return false;
  if (bulk_access_exit != nullptr) siglongjmp(*bulk_access_exit, 1);
  greg_t& pc = static_cast<ucontext_t*>(signal_context)->uc_mcontext.gregs[REG_RIP];
  const u8* next = after_access(reinterpret_cast<const u8*>(pc));
  if (next == nullptr) return false;
  pc = reinterpret_cast<greg_t>(next);
  thread->requests |= kMappedFaultRequest;
  return true;
}

void guard_bulk_access(Thread& thread, FunctionRef<void()> access) {
  sigjmp_buf exit;
  if (sigsetjmp(exit, 0) != 0) {
    bulk_access_exit = nullptr;
    raise_mapped_fault(thread);
  }
  bulk_access_exit = &exit;
  access();
  bulk_access_exit = nullptr;
}

void raise_mapped_fault(Thread& thread) {
  thread.requests &= ~kMappedFaultRequest;
  raise(thread, JavaError::Internal, "a fault occurred in an unsafe memory access operation");
}

}  // namespace jarhost::vm
