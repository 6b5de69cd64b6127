#include "core/vm/jit/backend/assembler.hpp"

#include "core/vm/base/text.hpp"

namespace jarhost::vm::jit {

void Assembler::write_distance(Mark target) {
  jumps_.push_back({here(), target});
  dd(0);
}

void Assembler::jump(Mark target) {
  if (is_near(target)) {
    db(0xeb);
    db(static_cast<u8>(offset_of(target) - here() - 1));
  } else {
    db(0xe9);
    write_distance(target);
  }
}

void Assembler::jump_if(Flags flags, Mark target) {
  if (is_near(target)) {
    db(0x70 | static_cast<u8>(flags));
    db(static_cast<u8>(offset_of(target) - here() - 1));
  } else {
    db(0x0f);
    db(0x80 | static_cast<u8>(flags));
    write_distance(target);
  }
}

u32 Assembler::skip_if(Flags flags) {
  db(0x70 | static_cast<u8>(flags));
  db(0);
  return here();
}

u32 Assembler::skip() {
  db(0xeb);
  db(0);
  return here();
}

void Assembler::land(u32 skip) {
  JARHOST_CHECK(here() - skip < 128);
  buffer_[skip - 1] = static_cast<u8>(here() - skip);
}

void Assembler::reach_stub(u8 opcode, CodeAddress stub) {
  db(opcode);
  stub_distances.push_back(here());
  dd(stub - (here() + 4));
}

void Assembler::set_if(Flags flags, Register reg) {
  if (reg >= kRsp) db(0x40 | reg >> 3);
  db(0x0f);
  db(0x90 | static_cast<u8>(flags));
  db(0xc0 | (reg & 7));
}

void Assembler::move_if(Flags flags, Kind kind, Register to, Register from) {
  const int prefix = (is_wide(kind) ? 8 : 0) | (to >> 3) << 2 | from >> 3;
  if (prefix != 0) db(0x40 | prefix);
  db(0x0f);
  db(0x40 | static_cast<u8>(flags));
  db(0xc0 | (to & 7) << 3 | (from & 7));
}

void Assembler::load_bits(Register reg, u64 bits) {
  if (bits >> 32 == 0) {
    mov(narrow(reg), static_cast<u32>(bits));
  } else {
    mov(wide(reg), bits);
  }
}

void Assembler::pad_to(u32 alignment) {
  if (here() % alignment != 0) nop(alignment - here() % alignment);
}

std::vector<u32> Assembler::resolve_marks() {
  for (const auto [offset, mark] : jumps_) {
    JARHOST_CHECK(offset_of(mark) != kUnbound);
    patch(offset, offset_of(mark) - (offset + 4));
  }
  std::vector<u32> offsets;
  offsets.reserve(addresses_.size());
  for (const auto [offset, mark] : addresses_) {
    patch(offset, offset_of(mark));
    offsets.push_back(offset);
  }
  return offsets;
}

const Xbyak::AddressFrame& Assembler::width_of(Kind kind) const {
  switch (size_of(kind)) {
    case 1: return byte;
    case 2: return word;
    case 4: return dword;
    default: return qword;
  }
}

}  // namespace jarhost::vm::jit
