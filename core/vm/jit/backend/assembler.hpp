// Xbyak, with labels and relocations that cost no hashing.
#pragma once

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

#include "core/vm/jit/runtime/code_cache.hpp"
#include "core/vm/jit/runtime/convention.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm::jit {

// The processor's condition codes. Each is next to its opposite.
enum class Flags : u8 {
  // clang-format off
  Overflow, NoOverflow, Below, AboveEq, Equal, NotEqual, BelowEq, Above,
  Sign, NoSign, Parity, NoParity, Less, GreaterEq, LessEq, Greater,
  // clang-format on
};
constexpr Flags opposite(Flags flags) { return static_cast<Flags>(static_cast<u8>(flags) ^ 1); }

// A place in the code that is being written.
enum class Mark : u32 {};

inline Xbyak::Reg64 wide(Register reg) { return Xbyak::Reg64{reg}; }
inline Xbyak::Reg32 narrow(Register reg) { return Xbyak::Reg32{reg}; }
inline Xbyak::Reg32e sized(Register reg, Kind kind) { return Xbyak::Reg32e{reg, is_wide(kind) ? 64 : 32}; }
inline Xbyak::Xmm vector(Register reg) { return Xbyak::Xmm{reg - kXmm0}; }
constexpr bool is_vector(Register reg) { return reg >= kXmm0; }
constexpr bool fits_32_bits(i64 value) { return value == static_cast<i32>(value); }

// Throws Xbyak::Error when the buffer is full.
class Assembler : public Xbyak::CodeGenerator {
 public:
  explicit Assembler(std::span<u8> buffer) : CodeGenerator(buffer.size(), buffer.data()), buffer_(buffer.data()) {}

  [[nodiscard]] u32 here() const { return getSize(); }
  [[nodiscard]] u32 offset_of(Mark mark) const { return marks_[static_cast<u32>(mark)]; }

  Mark new_mark() {
    marks_.push_back(kUnbound);
    return static_cast<Mark>(marks_.size() - 1);
  }
  void bind(Mark mark) { marks_[static_cast<u32>(mark)] = here(); }
  void bind_like(Mark mark, Mark bound) { marks_[static_cast<u32>(mark)] = offset_of(bound); }
  Mark mark_here() {
    const Mark mark = new_mark();
    bind(mark);
    return mark;
  }

  void jump(Mark target);
  void jump_if(Flags flags, Mark target);
  // Over a few instructions, up to the matching land().
  [[nodiscard]] u32 skip_if(Flags flags);
  [[nodiscard]] u32 skip();
  void land(u32 skip);

  void call_stub(CodeAddress stub) { reach_stub(0xe8, stub); }
  void jump_to_stub(CodeAddress stub) { reach_stub(0xe9, stub); }

  void set_if(Flags flags, Register reg);
  void move_if(Flags flags, Kind kind, Register to, Register from);
  // Leaves the flags alone.
  void load_bits(Register reg, u64 bits);
  void pad_to(u32 alignment);

  // The last four bytes written are to hold the mark's address.
  void ends_in_address_of(Mark mark) { addresses_.push_back({here() - 4, mark}); }
  void patch(u32 offset, u32 word) { std::memcpy(buffer_ + offset, &word, sizeof word); }
  // Fills in all jumps, and returns the offsets of the words that hold addresses.
  std::vector<u32> resolve_marks();

  [[nodiscard]] Xbyak::Address thread_field(const Xbyak::AddressFrame& width, std::size_t offset) const {
    return width[r15 + offset];
  }
  [[nodiscard]] const Xbyak::AddressFrame& width_of(Kind kind) const;

  // The offsets of the words that hold the distance to a stub, from code at address 0.
  std::vector<u32> stub_distances;

 private:
  struct Reference {
    u32 offset;
    Mark mark;
  };
  static constexpr u32 kUnbound = ~0U;

  [[nodiscard]] bool is_near(Mark target) const {
    return offset_of(target) != kUnbound && here() + 2 - offset_of(target) <= 128;
  }
  void write_distance(Mark target);
  void reach_stub(u8 opcode, CodeAddress stub);

  u8* buffer_;
  std::vector<u32> marks_;
  std::vector<Reference> jumps_;
  std::vector<Reference> addresses_;
};

void generate_stubs();

}  // namespace jarhost::vm::jit
