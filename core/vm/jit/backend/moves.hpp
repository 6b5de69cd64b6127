// Moves between registers, stack slots and constants, and the code's pool of constants.
#pragma once

#include <vector>

#include "core/vm/jit/backend/assembler.hpp"
#include "core/vm/jit/ir/graph.hpp"
#include "core/vm/jit/runtime/compiled_method.hpp"

namespace jarhost::vm::jit {

struct Place {
  enum Tag : u8 { kRegister, kStack, kConstant };
  Tag tag;
  u32 index = 0;
  const Node* constant = nullptr;

  static Place of(Register reg) { return {kRegister, reg}; }
  static Place stack(u32 slot) { return {kStack, slot}; }
  [[nodiscard]] Register reg() const { return static_cast<Register>(index); }
  bool operator==(const Place&) const = default;
};

struct Move {
  Place to;
  Place from;
  Kind kind;
};

// The bits as a register holds them.
inline u64 bits_of(const Node& constant) { return clean_value(constant.value, constant.kind); }

// None of these changes the flags.
class Mover {
 public:
  Mover(Assembler& as, MachineCode& code) : as_(as), code_(code) {}

  // Uses xmm15 between two slots.
  void move(Place to, Place from, Kind kind);
  // As if all at once; uses r11 too. Leaves the list empty.
  void move_all(std::vector<Move>& moves);

  [[nodiscard]] Xbyak::Address slot(u32 index, Kind kind) const {
    return as_.width_of(kind)[as_.rsp + index * sizeof(Slot)];
  }

  u32 constant_index(const Node& object);
  // The last four bytes written are to hold the object.
  void ends_in_object(const Node& object) {
    code_.compiled->embedded.push_back({as_.here() - 4, constant_index(object)});
  }
  // An immediate for that, which no instruction can shorten.
  static constexpr u32 kPlaceholder = 0x7000'0000;

  // `write` is given the address of sixteen bytes that start with `bits`, and must write an instruction that ends in
  // it.
  template <class Write>
  void with_pooled(u64 bits, Write write) {
    write(as_.ptr[Xbyak::RegExp{kPlaceholder}]);
    as_.ends_in_address_of(pooled(bits));
  }
  void write_pool();

 private:
  void load_constant(Register to, const Node& constant);
  void store_constant(u32 index, const Node& constant);
  void copy(Register to, Register from, Kind kind);
  Mark pooled(u64 bits);

  Assembler& as_;
  MachineCode& code_;
  std::vector<std::pair<u64, Mark>> pool_;
};

}  // namespace jarhost::vm::jit
