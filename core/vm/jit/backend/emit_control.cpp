// Conditions, guards, and the ways from one block to the next.
#include "core/vm/base/text.hpp"
#include "core/vm/jit/backend/emitter.hpp"
#include "core/vm/jit/runtime/stubs.hpp"

namespace jarhost::vm::jit {
namespace {

Flags flags_of(Cond cond) {
  using enum Flags;
  constexpr Flags kByCond[]{Equal, NotEqual, Less, GreaterEq, Greater, LessEq, Below, AboveEq, Above, BelowEq};
  return kByCond[static_cast<u8>(cond)];
}

bool is_header_of_long_loop(const Block& block) {
  return block.loop != nullptr && block.loop->header == &block &&
         block.frequency >= 6 * block.predecessors[0]->frequency;
}

}  // namespace

Flags CodeEmitter::condition(const Node& node) {
  if (plan_.is_folded(node.in(0)) && node.in(0)->op == Opcode::Test) {
    const Flags is_one = condition(*node.in(0));
    return node.cond == Cond::Ne ? is_one : opposite(is_one);
  }
  if (node.cond >= Cond::Subtype) return subtype_condition(node);
  return is_floating(node.in(0)->kind) ? floating_condition(node)
                                       : integer_condition(node.in(0), node.in(1), node.cond);
}

Flags CodeEmitter::integer_condition(const Node* left, const Node* right, Cond cond) {
  if (left->is(kFloating) && !right->is(kFloating)) return integer_condition(right, left, mirrored(cond));
  const Kind kind = left->kind;
  if (plan_.is_folded(left) && left->op == Opcode::And) {
    if (is_immediate(left->in(1))) {
      test(*source(left->in(0)), static_cast<u32>(left->in(1)->value));
    } else {
      const Register mask = use(left->in(1));
      test(*source(left->in(0)), sized(mask, kind));
    }
  } else if (is_immediate(right)) {
    const Source tested = source(left);
    if (right->value == 0 && !tested.is_memory()) {
      test(*tested, (*tested).getReg());
    } else {
      cmp(*tested, static_cast<u32>(right->value));
    }
  } else if (right->op == Opcode::Object) {
    cmp(*source(left), Mover::kPlaceholder);
    mover_.ends_in_object(*right);
  } else if (plan_.is_folded(left)) {
    const Register other = use(right);
    cmp(*source(left), sized(other, kind));
  } else {
    const Register tested = use(left);
    cmp(sized(tested, kind), *source(right));
  }
  return flags_of(cond);
}

// Unordered inputs set the flags for below and for equal.
Flags CodeEmitter::floating_condition(const Node& node) {
  const Kind kind = node.in(0)->kind;
  const bool or_unordered = node.has(kOrUnordered);
  const bool is_less = node.cond == Cond::Lt || node.cond == Cond::Le;
  const bool swaps = node.cond > Cond::Ne && is_less != or_unordered;
  const Register left = use(node.in(swaps ? 1 : 0));
  const Source right = source(node.in(swaps ? 0 : 1));
  if (node.cond <= Cond::Ne && (node.cond == Cond::Ne) == or_unordered) {
    kind == Kind::Float ? vcmpeqss(xmm15, vector(left), *right) : vcmpeqsd(xmm15, vector(left), *right);
    vmovd(r11d, xmm15);
    test(r11d, r11d);
    return opposite(flags_of(node.cond));
  }
  compare_floating(kind, left, *right);
  if (node.cond <= Cond::Ne) return flags_of(node.cond);
  const bool is_strict = node.cond == Cond::Lt || node.cond == Cond::Gt;
  if (or_unordered) return is_strict ? Flags::Below : Flags::BelowEq;
  return is_strict ? Flags::Above : Flags::AboveEq;
}

Flags CodeEmitter::subtype_condition(const Node& node) {
  const Flags holds = node.cond == Cond::Subtype ? Flags::Equal : Flags::NotEqual;
  const Register type = use(node.in(0));
  const auto wanted_id = static_cast<u32>(node.in(1)->value);
  const Class* wanted = node.in(1)->is_constant() ? class_at(ClassId{wanted_id}) : nullptr;
  if (wanted != nullptr && wanted->display_index < kDisplaySize) {
    cmp(dword[wide(type) + offsetof(Class, display) + wanted->display_index * sizeof(ClassId)], wanted_id);
    return holds;
  }
  if (wanted != nullptr && wanted->is_interface() && node.in(0)->op == Opcode::ClassOf) {
    const Register entries = registers_.temporary();
    movzx(r11d, word[wide(type) + offsetof(Class, interface_hints) + wanted->interface_bucket * sizeof(u16)]);
    mov(wide(entries), qword[wide(type) + offsetof(Class, interface_entries)]);
    const Mark next = mark_here();
    sub(r11d, 1);
    const u32 exhausted = skip_if(Flags::Below);
    cmp(dword[wide(entries) + r11 * sizeof(InterfaceEntry)], wanted_id);
    jump_if(Flags::NotEqual, next);
    land(exhausted);
    return holds;
  }
  const Register super = use(node.in(1));
  cmp(narrow(type), narrow(super));
  const u32 same = skip_if(Flags::Equal);
  // An array's component is most often Object.
  std::optional<u32> is_root;
  if (wanted == nullptr) {
    mov(r11d, dword[wide(type) + offsetof(Class, display)]);
    cmp(r11d, narrow(super));
    is_root = skip_if(Flags::Equal);
  }
  mov(r11d, narrow(type));
  vmovd(xmm15, narrow(super));
  call_stub(stubs.is_subtype);
  land(same);
  if (is_root) land(*is_root);
  return holds;
}

void CodeEmitter::emit_guard(const Node& node) {
  const Flags holds = condition(node);
  const SiteRecord site = sites_.describe(node);
  if (guards_.empty() || guards_.back().second != site) guards_.emplace_back(new_mark(), site);
  jump_if(opposite(holds), guards_.back().first);
}

void CodeEmitter::emit_poll(const Node& node) {
  const Mark back = new_mark();
  cmp(thread_field(dword, offsetof(Thread, requests)), 0);
  jump_if(Flags::NotEqual, later([this, back, stub = slow_paths().poll, site = sites_.describe(node)] {
            call_stub(stub);
            sites_.place(site, here());
            jump(back);
          }));
  bind(back);
}

void CodeEmitter::start_block(const Block& block) {
  // So far, only an unlikely edge may lead here.
  if (!registers_.is_reached(block)) {
    const auto edge =
        std::ranges::find_if(waiting_edges_, [&](const Block* waiting) { return waiting->successors[0] == &block; });
    JARHOST_CHECK(edge != waiting_edges_.end());
    registers_.start_block(**edge);
    registers_.moves_to_merge(**edge, moves_);
    moves_.clear();
  }
  registers_.start_block(block);
  if (is_header_of_long_loop(block)) {
    if (const auto loop = find_vector_loop(plan_, block, registers_.free_registers())) {
      bind(std::exchange(block_marks_[block.id], new_mark()));
      emit_vector_loop(*loop);
    }
    if (is_repeatable_header(block)) {
      repeated_headers_.push_back(&block);
    } else {
      pad_to(16);
    }
  } else if (!repeated_headers_.empty() && repeated_headers_.back() == block_) {
    pad_to(16);
  }
  bind(block_marks_[block.id]);
  block_ = &block;
}

void CodeEmitter::jump_to(const Block& target) {
  if (&target != next_block_) jump(block_marks_[target.id]);
}

void CodeEmitter::emit_goto(const Block& block) {
  registers_.moves_to_merge(block, moves_);
  mover_.move_all(moves_);
  const Block& target = *block.successors[0];
  const bool repeats = 2 * block.frequency > target.frequency && std::ranges::count(repeated_headers_, &target) != 0;
  repeats ? repeat_header(target) : jump_to(target);
}

// It only polls and compares, which moves no value, and the loop's body follows it.
bool CodeEmitter::is_repeatable_header(const Block& header) {
  const Node& test = *header.terminator();
  const auto is_at_hand = [&](const Node* input) {
    const Value* value = plan_.value_of(input);
    return value != nullptr ? value->reg != kNoRegister : input == test.in(1) && is_immediate(input);
  };
  if (test.op != Opcode::Branch || test.cond >= Cond::Subtype || is_floating(test.in(0)->kind) ||
      !std::ranges::all_of(test.inputs, is_at_hand))
    return false;
  const bool body_follows = std::ranges::count(header.successors, next_block_) != 0;
  return body_follows &&
         std::ranges::all_of(header.nodes,
                             [&](const Node* node) { return node == &test || node->op == Opcode::Poll; }) &&
         next_block_->frequency > header.successors[header.successors[0] == next_block_ ? 1 : 0]->frequency;
}

// In place of the jump back to it, which saves a jump in each iteration.
void CodeEmitter::repeat_header(const Block& header) {
  registers_.start_block(header);
  for (const Node* node : header.nodes) {
    registers_.start_node(*node);
    if (node->op != Opcode::Poll) break;
    emit_poll(*node);
    registers_.finish_node();
  }
  const Flags to_first = condition(*header.terminator());
  const bool body_is_first = header.successors[0]->frequency > header.successors[1]->frequency;
  jump_if(body_is_first ? to_first : opposite(to_first), block_marks_[header.successors[body_is_first ? 0 : 1]->id]);
  jump_to(*header.successors[body_is_first ? 1 : 0]);
}

// Out of line, once every block has its place.
void CodeEmitter::emit_edge(const Block& edge) {
  registers_.start_block(edge);
  registers_.moves_to_merge(edge, moves_);
  const Mark target = block_marks_[edge.successors[0]->id];
  if (moves_.empty()) return bind_like(block_marks_[edge.id], target);
  bind(block_marks_[edge.id]);
  mover_.move_all(moves_);
  jump(target);
}

void CodeEmitter::emit_branch(const Block& block) {
  Flags to_likely = condition(*block.terminator());
  const Block* likely = block.successors[0];
  const Block* other = block.successors[1];
  if (other->frequency > likely->frequency) {
    std::swap(likely, other);
    to_likely = opposite(to_likely);
  }
  registers_.pass_to(*likely);
  registers_.pass_to(*other);
  if (plan_[*other].is_edge) waiting_edges_.push_back(other);
  if (plan_[*likely].is_edge) {
    registers_.moves_to_merge(*likely, moves_);
    likely = likely->successors[0];
  }
  if (moves_.empty() && likely != next_block_) {
    jump_if(to_likely, block_marks_[likely->id]);
    if (!plan_[*other].is_edge || other->successors[0] != next_block_) return jump_to(*other);
    waiting_edges_.pop_back();
    return emit_goto(*other);
  }
  jump_if(opposite(to_likely), block_marks_[other->id]);
  mover_.move_all(moves_);
  jump_to(*likely);
}

void CodeEmitter::emit_switch(const Block& block) {
  const Node& node = *block.terminator();
  const Register key = use(node.in(0));
  for (const Block* successor : block.successors) registers_.pass_to(*successor);
  const Mark table = new_mark();
  later([this, table, &block, &node] {
    pad_to(4);
    bind(table);
    for (i64 i = 0; i < node.value; ++i) {
      dd(0);
      ends_in_address_of(block_marks_[block.successors[node.table[i]]->id]);
    }
  });
  mov(r11d, dword[wide(key) * 4 + Mover::kPlaceholder]);
  ends_in_address_of(table);
  jmp(r11);
}

}  // namespace jarhost::vm::jit
