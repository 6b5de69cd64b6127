// A method's register code, with the profile that the interpreter gathers in it.
//
// Locals and stack entries are all registers of one Slot each, with the arguments first. Subroutines are copied into
// their callers, and a synchronized method has explicit MonitorEnter, MonitorExit and a handler that unlocks.
// Profiles are written without locks, so they are only roughly right.
#pragma once

#include <atomic>
#include <span>
#include <string>

#include "core/vm/base/function_ref.hpp"
#include "core/vm/interpreter/ops.hpp"
#include "core/vm/loading/class.hpp"

namespace jarhost::vm {

struct alignas(8) Insn {
  Op handler;  // What the interpreter dispatches on. Linking fills in the instruction, then stores this last.
  Op op;       // What it means; never changes.
  u16 a;
  u16 b;
  u16 c;  // The pool index, in the formats that have one.

  [[nodiscard]] bool is_linked() const {
    return __atomic_load_n(reinterpret_cast<const u8*>(&handler), __ATOMIC_ACQUIRE) != static_cast<u8>(Op::Link);
  }
  [[nodiscard]] std::size_t size() const;

  template <class T>
  [[nodiscard]] T& as() const {
    return *static_cast<T*>(const_cast<Insn*>(this));
  }
  [[nodiscard]] Insn* plus(std::ptrdiff_t bytes) const {
    return reinterpret_cast<Insn*>(const_cast<char*>(reinterpret_cast<const char*>(this)) + bytes);
  }
  [[nodiscard]] Insn* next() const { return plus(static_cast<std::ptrdiff_t>(size())); }
};

struct ImmediateInsn : Insn {
  Slot value;
};

// b is the Kind. A primitive comes from a dynamic constant, and its cell holds a box.
struct ConstantInsn : Insn {
  Ref* cell;
};

struct BranchInsn : Insn {
  i32 offset;  // In bytes, from this instruction.
  i32 immediate;
  u32 taken;  // A Goto counts nothing.
  u32 not_taken;
};

struct LoopInsn : Insn {
  i32 countdown;
  u32 iterations;  // Up to the last refill of the countdown, which counts as spent.
};

// a is the key, b the number of cases, and c is 1 if their keys are consecutive. They are sorted.
struct SwitchInsn : Insn {
  struct Case {
    i32 key;
    i32 offset;
    u32 count;
  };
  Case otherwise;

  [[nodiscard]] std::span<Case> cases() const { return {reinterpret_cast<Case*>(plus(sizeof(SwitchInsn))), b}; }
};

struct FieldInsn : Insn {
  u32 offset;
  Kind kind;  // Known before linking.
  bool is_volatile;
};

struct StaticInsn : FieldInsn {
  Class* holder;  // May still be initialising.
};

// The first two classes seen, and how often; check an id with is_live_class().
struct TypeProfile {
  ClassId types[2];
  u32 counts[2];
  u32 others;
  u32 nulls;

  void record(ClassId type) {
    if (types[0] == type) {
      ++counts[0];
    } else if (types[1] == type) {
      ++counts[1];
    } else if (types[1] == ClassId::None) {
      const int place = types[0] == ClassId::None ? 0 : 1;
      types[place] = type;
      counts[place] = 1;
    } else {
      ++others;
    }
  }
};

// For NewArray, `type` is the array class. CheckCast and InstanceOf link only when they meet an object.
struct TypeInsn : Insn {
  Class* type;
  TypeProfile profile;
};

// a takes the result, and b counts the arguments, with the receiver. Their registers follow, padded to a multiple of 4.
struct CallInsn : Insn {
  union {
    Method* method;  // The resolved method, or as the quick form says.
    Class* array_type;
  };
  union {
    Class* named;
    Ref* appendix;
  };
  TypeProfile profile;  // Of the receiver, where the call selects by it.
  u32 count;
  u16 byte_size;
  Kind result;  // Known before linking, and widened.

  [[nodiscard]] std::span<u16> arguments() const {
    return {reinterpret_cast<u16*>(const_cast<CallInsn*>(this) + 1), b};
  }
};

// Offsets are in bytes from the first instruction. The first entry that covers an instruction and fits wins.
struct CatchEntry {
  u32 start;
  u32 end;
  u32 landing;
  u16 catch_type;     // A pool index, or 0 for all.
  bool only_unlocks;  // It leaves a monitor and throws again.
};

struct SourcePosition {
  u32 offset;
  u32 bci;
};

struct Code {
  Method* method;
  Insn* first;
  u32 size;
  u32 register_count;
  u32 bytecode_size;
  u32 invocations;  // Up to the last refill of Method::countdown, which counts as spent.
  std::span<const CatchEntry> catches;
  std::span<const SourcePosition> positions;
  std::span<const u16> kept_locals;   // Sorted registers that keep their objects alive even if they are not read again.
  std::atomic<const void*> liveness;  // See liveness.hpp.
  void* jit_state;                    // The JIT's.

  [[nodiscard]] Insn* at(u32 offset) const { return first->plus(offset); }
  [[nodiscard]] Insn* end() const { return at(size); }
  [[nodiscard]] u32 offset_of(const Insn* insn) const {
    return static_cast<u32>(reinterpret_cast<const char*>(insn) - reinterpret_cast<const char*>(first));
  }
  [[nodiscard]] u32 bci_of(const Insn* insn) const;
};

// Translates the method at first use. It must have bytecode, and its class must be linked. Reaches no safepoint.
// Null if the code needs more registers than there are.
Code* code_of(Method& method);

// The registers that an instruction reads, with their widened kinds.
void for_each_use(const Code& code, const Insn& insn, FunctionRef<void(u16, Kind)> visit);
// The kind that it writes to register a, or Void.
Kind defined_kind(const Insn& insn);
// Its explicit targets: not the next instruction, and not landings.
void for_each_target(const Insn& insn, FunctionRef<void(Insn*)> visit);

std::string disassemble(const Code& code, const Insn& insn);

}  // namespace jarhost::vm
