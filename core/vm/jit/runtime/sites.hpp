// What is known about each place where compiled code calls out: which of its slots hold references, where an exception
// lands, and how the interpreter's frames are rebuilt.
//
// A site is a run of variable-length numbers. It points at records that equal sites share:
//   frame       caller's frame, method, instruction, count, (register, location)...
//   objects     count, (class, length, locks, count, (offset, kind, location)...)...
//   references  mask of registers, count, slot...
#pragma once

#include <span>
#include <vector>

#include "core/vm/base/values.hpp"

namespace jarhost::vm::jit {

// Where the interpreter goes on, unless an exception is pending.
enum class Resumption : u8 {
  Repeat,  // At the instruction.
  After,   // Behind it; its result is in rax.
};

// What an exception does to the frame.
enum class Unwinding : u8 {
  Pop,
  Land,
  Deoptimize,
  Fault,  // There is no call: the access just after the site stands in for a null check.
};

struct ValueLocation {
  enum Tag : u8 {
    kRegister,
    kStack,          // In slots from rsp.
    kBits,           // The value itself.
    kWideBits,       // Which follow.
    kConstantIndex,  // Into CompiledMethod::constants.
    kVirtualIndex,   // Into the site's objects.
  };
  Tag tag;
  u64 value;
};

class SiteWriter {
 public:
  void put(u64 number) {
    for (; number >= 128; number >>= 7) bytes.push_back(static_cast<u8>(number | 128));
    bytes.push_back(static_cast<u8>(number));
  }
  void put(ValueLocation location) {
    if (location.tag == ValueLocation::kBits && location.value >> 32 != 0) {
      put(ValueLocation::kWideBits);
      put(location.value);
    } else {
      put(location.value << 3 | location.tag);
    }
  }

  std::vector<u8> bytes;
};

class SiteReader {
 public:
  explicit SiteReader(const u8* bytes) : next_(bytes) {}

  u64 number() {
    u64 result = 0;
    for (unsigned shift = 0;; shift += 7) {
      const u8 byte = *next_++;
      result |= u64{byte & 127U} << shift;
      if (byte < 128) return result;
    }
  }
  ValueLocation location() {
    const u64 word = number();
    const auto tag = static_cast<ValueLocation::Tag>(word & 7);
    if (tag == ValueLocation::kWideBits) return {ValueLocation::kBits, number()};
    return {tag, word >> 3};
  }

 private:
  const u8* next_;
};

struct SiteIndex {
  u32 return_offset;  // From the start of the code.
  u32 record;
};

// Records are named by their offset, and 0 is none.
struct SiteRecord {
  Resumption resumption = Resumption::Repeat;
  Unwinding unwinding = Unwinding::Pop;
  u32 landing = 0;
  u32 frame = 0;
  u32 objects = 0;
  u32 references = 0;
  // Of a guard: the Reason plus one, and the method and instruction that are to blame.
  u32 reason = 0;
  u32 blamed_method = 0;
  u32 blamed_insn = 0;

  bool operator==(const SiteRecord&) const = default;

  void write(SiteWriter& out) const {
    out.put(reason << 3 | static_cast<u32>(unwinding) << 1 | static_cast<u32>(resumption));
    out.put(frame);
    out.put(objects);
    out.put(references);
    if (unwinding == Unwinding::Land) out.put(landing);
    if (reason == 0) return;
    out.put(blamed_method);
    out.put(blamed_insn);
  }
  static SiteRecord read(SiteReader in) {
    const auto head = static_cast<u32>(in.number());
    SiteRecord site{static_cast<Resumption>(head & 1), static_cast<Unwinding>(head >> 1 & 3)};
    site.frame = in.number();
    site.objects = in.number();
    site.references = in.number();
    if (site.unwinding == Unwinding::Land) site.landing = in.number();
    site.reason = head >> 3;
    if (site.reason == 0) return site;
    site.blamed_method = in.number();
    site.blamed_insn = in.number();
    return site;
  }
};

}  // namespace jarhost::vm::jit
