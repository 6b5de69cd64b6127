// The operations of the IR, declared once.
//
// A value is an Int, Long, Float, Double or Reference. A reference is always the 32-bit Ref, and a class is its ClassId
// as an Int. Arithmetic has Java's meaning for the node's kind. An address is `base * 8 + (index << shift) + value`:
// `base` is a reference, which is the null constant for an absolute address, and `index`, which may be absent, is a
// Long or an Int that is not negative.
#pragma once

#include <string_view>

#include "core/vm/base/values.hpp"

namespace jarhost::vm::jit {

enum OpcodeTrait : u8 {
  kPure = 1 << 0,         // Its result depends on its inputs alone.
  kCommutative = 1 << 1,  // A constant input is the second.
  kEffect = 1 << 2,       // It stays even if its result is not used.
  kSafepoint = 1 << 3,    // It has a state, and may collect, be deoptimised lazily, or end in an exception.
  kTerminator = 1 << 4,
  kFloating = 1 << 5,  // In no block.
};

// clang-format off
#define JARHOST_IR_OPCODES(X)                                                                                          \
  X(Constant, kFloating)      /* `value` holds the bits, an Int's sign-extended. As a Reference it is null. */         \
  X(Object, kFloating)        /* The object in `cell`; never null. */                                                  \
  X(Virtual, kFloating)       /* Only in states: the VirtualObject of that state whose `identity` this is. */          \
  X(Parameter, 0)             /* Argument number `value`, or that register of the replaced frame. These come first. */ \
  X(Phi, 0)                   /* One input for each predecessor. */                                                    \
  X(Add, kPure | kCommutative) X(Sub, kPure) X(Mul, kPure | kCommutative) X(Neg, kPure)                                \
  X(Div, kPure) X(Rem, kPure) /* An integer divisor is not 0 but may be -1, or a constant. Rem is of integers only. */ \
  X(MulHigh, kPure | kCommutative) /* Of Longs, signed. */                                                             \
  X(And, kPure | kCommutative) X(Or, kPure | kCommutative) X(Xor, kPure | kCommutative)                                \
  X(Shl, kPure) X(Shr, kPure) X(Ushr, kPure) X(RotateLeft, kPure) /* The count is an Int, taken modulo the width. */   \
  X(Min, kPure | kCommutative) X(Max, kPure | kCommutative) /* Of integers only. */                                    \
  X(Abs, kPure) X(Sqrt, kPure) X(Floor, kPure) X(Ceil, kPure) X(Rint, kPure) /* Of floating point only. */             \
  X(LeadingZeros, kPure) X(TrailingZeros, kPure) X(BitCount, kPure) /* An Int, of an Int or a Long. */                 \
  X(ReverseBytes, kPure)                                                                                               \
  X(Convert, kPure)           /* From its input's kind to its own. */                                                  \
  X(Narrow, kPure)            /* An Int, cut to `access` (Byte, Char or Short) and widened again. */                   \
  X(ZeroExtend, kPure)        /* Int to Long. */                                                                       \
  X(Reinterpret, kPure)       /* Int and Float, Long and Double. */                                                    \
  X(Compare, kPure)           /* -1, 0 or 1, of Longs or floating point; `value` if they are unordered. */             \
  X(Test, kPure)              /* a, b: 1 if `cond` holds, else 0. */                                                   \
  X(Select, kPure)            /* a, b, x, y: x if `cond` holds, else y. Neither pair is floating point. */             \
  X(ClassOf, kPure) X(ArrayLength, kPure) /* Of an object that is not null. */                                         \
  X(CurrentThread, kPure)     /* The Thread*, as a Long. */                                                            \
  X(Load, 0)                  /* base, index: `access` is the kind in memory. A Boolean is a byte without sign. */     \
  X(Store, kEffect)           /* stored, base, index. Marks the card if kBarrier is set. */                            \
  X(CompareAndSwap, kEffect)  /* expected, stored, base, index: 1 or 0. These four take Int, Long or Reference. */     \
  X(CompareAndExchange, kEffect) /* The same, but gives what was there. */                                             \
  X(AtomicAdd, kEffect) X(AtomicSwap, kEffect) /* operand, base, index: what was there. */                             \
  X(Fence, kEffect)           /* Orders stores before loads if `value` is 1. Else it only binds the compiler. */       \
  X(ArrayCopy, kEffect)       /* source, from, target, to, count: checked, of `access`; may overlap. Marks cards. */   \
  X(KeepAlive, kEffect)       /* Uses its input, and does nothing. */                                                  \
  X(Count, kEffect)           /* Adds 1 to the u32 at the address `value`. */                                          \
  X(Anchor, kEffect)          /* Keeps the state before a loop for the passes. The backend never sees it. */           \
  X(New, kSafepoint)          /* Of `klass`, which is initialised and registers no instances. */                       \
  X(NewArray, kSafepoint)     /* class, length: of `access`. The length is not negative. */                            \
  X(MonitorEnter, kEffect | kSafepoint) X(MonitorExit, kEffect | kSafepoint) /* Of an object that is not null. */      \
  X(Poll, kEffect | kSafepoint)                                                                                        \
  X(Call, kEffect | kSafepoint)          /* `method` itself. A receiver, here and below, is not null. */               \
  X(CallVirtual, kEffect | kSafepoint)   /* By the vtable index of `method`. */                                        \
  X(CallInterface, kEffect | kSafepoint) /* Selects for `method`; raises if the receiver lacks its holder. */          \
  X(CallIndirect, kEffect | kSafepoint)  /* The last input is the Method*, as a Long. */                               \
  X(CallRuntime, kEffect | kSafepoint)   /* `function` is a Builtin, which may raise. Its arguments are no roots. */   \
  X(CallLeaf, kEffect)        /* `function` is plain C, takes Refs, and reaches no safepoint. At most 8 inputs. */     \
  X(Guard, kEffect)           /* a, b: deoptimises to `state` unless `cond` holds. */                                  \
  X(Catch, kEffect)           /* Starts a landing: takes the pending exception. */                                     \
  X(Goto, kTerminator)                                                                                                 \
  X(Branch, kTerminator)      /* a, b: to the first successor if `cond` holds, else to the second. */                  \
  X(Switch, kTerminator)      /* An Int below `value`, without sign: to the successor that `table` gives for it. */    \
  X(Try, kTerminator)         /* Follows a call at once: to the second successor, its landing, if that has thrown. */  \
  X(Return, kTerminator)      /* With an input unless the method is void. */                                           \
  X(Throw, kTerminator)       /* Leaves the compiled frame with an exception, which is not null. */                    \
  X(Deoptimize, kTerminator)  /* To `state`. */
// clang-format on

#define JARHOST_IR_ENUMERATOR(name, traits) name,
enum class Opcode : u8 { JARHOST_IR_OPCODES(JARHOST_IR_ENUMERATOR) };
#undef JARHOST_IR_ENUMERATOR

struct OpcodeInfo {
  std::string_view name;
  u8 traits;
};

#define JARHOST_IR_INFO(name, traits) OpcodeInfo{#name, traits},
inline constexpr OpcodeInfo kOpcodeInfo[]{JARHOST_IR_OPCODES(JARHOST_IR_INFO)};
#undef JARHOST_IR_INFO

// Of two inputs of one kind, of which a constant is the second (but for Subtype). Each is next to its opposite.
enum class Cond : u8 {
  Eq,  // Floating point takes these six. Unordered inputs fail all six, Ne too, unless the node has kOrUnordered.
  Ne,
  Lt,
  Ge,
  Gt,
  Le,
  Below,  // These four are without sign.
  AboveEq,
  Above,
  BelowEq,
  Subtype,  // Of two classes; the second is nearly always a constant. Never in a Select.
  NotSubtype,
};

constexpr Cond opposite(Cond cond) { return static_cast<Cond>(static_cast<u8>(cond) ^ 1); }
// For swapped inputs.
constexpr Cond mirrored(Cond cond) {
  using enum Cond;
  constexpr Cond kMirrored[]{Eq, Ne, Gt, Le, Lt, Ge, Above, BelowEq, Below, AboveEq};
  return kMirrored[static_cast<u8>(cond)];
}

// Why compiled code gave up.
#define JARHOST_DEOPT_REASONS(X)                                                                 \
  X(Raises)      /* The instruction will raise an exception, which the interpreter does. */      \
  X(Unreached)   /* It had never run, or the branch had never gone that way. */                  \
  X(Type)        /* The profile's classes were not all. */                                       \
  X(Null)        /* The profile had seen no null. */                                             \
  X(Intrinsic)   /* The arguments are not of the common sort. */                                 \
  X(Hoisted)     /* A check that was moved out of this loop. */                                  \
  X(Predicate)   /* A check before this loop that stands for its range checks. */                \
  X(Exception)   /* An exception came to a safepoint that has neither a landing nor kUnwinds. */ \
  X(Invalidated) /* Lazily, since the code was dropped or the thread is to be stopped. */        \
  X(Leaves)      /* Nothing was wrong: better code waits for this loop, or it is a stress test. */

#define JARHOST_REASON_ENUMERATOR(name) name,
enum class Reason : u8 { JARHOST_DEOPT_REASONS(JARHOST_REASON_ENUMERATOR) };
#undef JARHOST_REASON_ENUMERATOR

}  // namespace jarhost::vm::jit
