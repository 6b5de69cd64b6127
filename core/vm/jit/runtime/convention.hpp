// How compiled code uses the machine.
//
// r15 is the Thread, and r11 and xmm15 are scratch. No other register survives a call. Arguments and results of every
// kind travel in general registers, so no bridge needs a signature; rax names the Method when Method::entry is called.
// A 32-bit value in a register, a reference too, is always zero-extended.
//
// A frame has a fixed size and no frame pointer. Upwards from rsp, in slots of eight bytes: outgoing arguments, spills,
// the return address, and incoming arguments, which belong to the callee.
#pragma once

#include <array>

#include "core/vm/base/values.hpp"

namespace jarhost::vm::jit {

// The processor's own numbers, with the vector registers after the general ones.
enum Register : u8 {
  // clang-format off
  kRax, kRcx, kRdx, kRbx, kRsp, kRbp, kRsi, kRdi, kR8, kR9, kR10, kR11, kR12, kR13, kR14, kR15,
  kXmm0, kXmm15 = kXmm0 + 15,
  // clang-format on
  kRegisterCount,
  kNoRegister = kRegisterCount,
};

// The same as C's, so that routines are called like methods.
inline constexpr std::array kArgumentRegisters{kRdi, kRsi, kRdx, kRcx, kR8, kR9};

constexpr bool is_wide(Kind kind) { return kind == Kind::Long || kind == Kind::Double; }
constexpr bool is_floating(Kind kind) { return kind == Kind::Float || kind == Kind::Double; }
// From the interpreter, which does not care for the high half.
constexpr Slot clean_value(Slot value, Kind kind) { return is_wide(kind) ? value : static_cast<u32>(value); }

// What a slow path or a deoptimisation leaves just below the return address.
struct SavedRegisters {
  Slot values[kRegisterCount];
};

}  // namespace jarhost::vm::jit
