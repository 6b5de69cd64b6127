// Selects and writes the instructions for a graph, in one pass over its blocks. Rare paths follow at the end.
#pragma once

#include <functional>
#include <optional>

#include "core/vm/jit/backend/site_recorder.hpp"
#include "core/vm/jit/backend/vector_loop.hpp"
#include "core/vm/jit/runtime/stubs.hpp"

namespace jarhost::vm::jit {

// A register or a place in memory.
class Source {
 public:
  explicit Source(const Xbyak::Reg& reg) : reg_(reg) {}
  explicit Source(const Xbyak::Address& address) : address_(address) {}

  const Xbyak::Operand& operator*() const { return address_ ? static_cast<const Xbyak::Operand&>(*address_) : reg_; }
  [[nodiscard]] bool is_memory() const { return address_.has_value(); }

 private:
  Xbyak::Reg reg_;
  std::optional<Xbyak::Address> address_;
};

class CodeEmitter : Assembler {
 public:
  CodeEmitter(Graph& graph, MachineCode& code, std::span<u8> buffer);
  void run();

 private:
  // emitter.cpp
  void emit_block(const Block& block);
  void emit_node(const Node& node);
  void emit_rare_paths();
  // `body` is written out of line, and must not ask the allocator for anything.
  Mark later(std::function<void()> body);
  [[nodiscard]] const Stubs::SlowPaths& slow_paths() const {
    return registers_.uses_vectors() ? stubs.keeping_all : stubs.keeping_general;
  }
  Register use(const Node* input) { return registers_.use(input); }
  Source source(const Node* input);
  void copy(Register to, Register from, Kind kind) { mover_.move(Place::of(to), Place::of(from), kind); }
  static bool is_immediate(const Node* node) {
    return node->is_constant() && (!is_wide(node->kind) || fits_32_bits(node->value));
  }

  // emit_control.cpp
  Flags condition(const Node& node);
  Flags integer_condition(const Node* left, const Node* right, Cond cond);
  Flags floating_condition(const Node& node);
  Flags subtype_condition(const Node& node);
  void emit_guard(const Node& node);
  void emit_goto(const Block& block);
  bool is_repeatable_header(const Block& header);
  void repeat_header(const Block& header);
  void emit_branch(const Block& block);
  void emit_switch(const Block& block);
  void emit_edge(const Block& edge);
  void jump_to(const Block& target);
  void start_block(const Block& block);
  void emit_poll(const Node& node);

  // emit_calls.cpp
  void emit_prologue();
  void receive_parameters();
  void adjust_stack(bool grow);
  void emit_return(const Node& node);
  void emit_throw(const Node& node);
  void emit_call(const Node& node);
  void emit_leaf_call(const Node& node, const void* function);
  void take_result(const Node& node, Register from);

  // emit_arithmetic.cpp
  void emit_binary(const Node& node);
  bool try_emit_as_address(const Node& node, const Node* left, const Node* right);
  void emit_multiply_by(const Node& node, i32 factor);
  void emit_shift(const Node& node);
  void emit_division(const Node& node);
  void emit_division_by_constant(const Node& node);
  void emit_multiply_high(const Node& node);
  void emit_unary(const Node& node);
  void emit_min_max(const Node& node);
  void emit_test(const Node& node);
  void emit_select(const Node& node);
  void emit_compare(const Node& node);

  // emit_floating.cpp
  void emit_floating_binary(const Node& node);
  void emit_floating_unary(const Node& node);
  void emit_convert(const Node& node);
  void emit_truncation(const Node& node);
  void compare_floating(Kind kind, Register left, const Xbyak::Operand& right);

  // emit_memory.cpp
  // These three may use r11.
  Xbyak::RegExp address_of(const Node& access);
  Xbyak::RegExp address_of(const Node* base, const Node* index, unsigned shift, i64 offset);
  Xbyak::RegExp element_address(Register array, Register index, unsigned shift, i64 offset);
  void emit_load(const Node& node);
  void emit_store(const Node& node);
  void mark_card(const Xbyak::RegExp& address);
  void bump_allocate(Mark slow);
  void emit_compare_and_swap(const Node& node);
  void emit_atomic_update(const Node& node);
  void emit_new(const Node& node);
  void emit_new_array(const Node& node);
  void emit_monitor(const Node& node);

  // emit_vectors.cpp
  void emit_vector_loop(const VectorLoop& loop);
  void emit_vector_step(const VectorLoop& loop, const VectorLoop::Step& step);
  Xbyak::Address vector_address(const VectorLoop& loop, const Node& access);

  MachineCode& code_;
  Plan plan_;
  Mover mover_;
  RegisterAllocator registers_;
  SiteRecorder sites_;

  std::vector<Mark> block_marks_;
  const Block* block_ = nullptr;
  const Block* next_block_ = nullptr;
  const Node* null_check_ = nullptr;  // Of the node under way.
  std::vector<Move> moves_;
  std::vector<const Block*> waiting_edges_;
  std::vector<const Block*> repeated_headers_;
  std::vector<std::pair<Mark, std::function<void()>>> rare_paths_;
  std::vector<std::pair<Mark, SiteRecord>> guards_;
  std::vector<u32> frame_size_words_;
};

}  // namespace jarhost::vm::jit
