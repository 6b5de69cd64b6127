#include "core/vm/jit/backend/emitter.hpp"

#include "core/vm/base/text.hpp"
#include "core/vm/jit/routines/routines.hpp"
#include "core/vm/jit/runtime/stubs.hpp"

namespace jarhost::vm::jit {

CodeEmitter::CodeEmitter(Graph& graph, MachineCode& code, std::span<u8> buffer)
    : Assembler(buffer),
      code_(code),
      plan_(graph),
      mover_(*this, code),
      registers_(plan_, mover_),
      sites_(plan_, registers_, mover_, *code.compiled) {
  block_marks_.resize(graph.blocks.size());
  for (Mark& mark : block_marks_) mark = new_mark();
}

void CodeEmitter::run() {
  emit_prologue();
  for (u32 i = 0; i < plan_.layout.size(); ++i) {
    next_block_ = i + 1 < plan_.layout.size() ? plan_.layout[i + 1] : nullptr;
    emit_block(*plan_.layout[i]);
  }
  emit_rare_paths();

  const u32 slots = registers_.slot_count();
  // With the return address, a frame that calls is a multiple of sixteen bytes.
  code_.compiled->frame_size = (plan_.calls_out ? slots | 1 : slots) * sizeof(Slot);
  for (const u32 offset : frame_size_words_) {
    patch(offset, code_.compiled->frame_size);
    // Turns the whole instruction into a nop of the same length, whose last four bytes are zero too.
    if (code_.compiled->frame_size == 0) patch(offset - 3, 0x801f0f);
  }
  sites_.finish(*this);
  code_.own_addresses = resolve_marks();
  code_.stub_distances = std::move(stub_distances);
  code_.bytes.assign(getCode(), getCode() + here());
  code_.compiled->embedded.shrink_to_fit();
}

void CodeEmitter::emit_block(const Block& block) {
  start_block(block);
  if (block.id == 0) receive_parameters();
  for (const Node* node : block.nodes) {
    if (node->op == Opcode::Parameter || !plan_.emits(*node)) continue;
    registers_.start_node(*node);
    null_check_ = plan_[*node].null_check;
    emit_node(*node);
    if (!node->is(kTerminator)) registers_.finish_node();
  }
}

void CodeEmitter::emit_rare_paths() {
  for (const Block* edge : waiting_edges_) emit_edge(*edge);
  for (const auto& [mark, body] : rare_paths_) {
    bind(mark);
    body();
  }
  for (const auto& [mark, site] : guards_) {
    bind(mark);
    call_stub(stubs.deoptimize);
    sites_.place(site, here());
  }
  mover_.write_pool();
}

Mark CodeEmitter::later(std::function<void()> body) {
  return rare_paths_.emplace_back(new_mark(), std::move(body)).first;
}

Source CodeEmitter::source(const Node* input) {
  if (plan_.is_folded(input)) return Source{width_of(input->kind)[address_of(*input)]};
  if (registers_.stays_in_memory(input)) return Source{mover_.slot(registers_.place_of(input).index, input->kind)};
  const Register reg = use(input);
  return is_vector(reg) ? Source{vector(reg)} : Source{sized(reg, input->kind)};
}

void CodeEmitter::emit_node(const Node& node) {
  using enum Opcode;
  switch (node.op) {
    case Add:
    case Sub:
    case Mul:
    case And:
    case Or:
    case Xor: return is_floating(node.kind) ? emit_floating_binary(node) : emit_binary(node);
    case Div:
    case Rem: return is_floating(node.kind) ? emit_floating_binary(node) : emit_division(node);
    case MulHigh: return emit_multiply_high(node);
    case Shl:
    case Shr:
    case Ushr:
    case RotateLeft: return emit_shift(node);
    case Min:
    case Max: return emit_min_max(node);
    case Neg:
    case Abs:
    case Sqrt:
    case Floor:
    case Ceil:
    case Rint: return is_floating(node.kind) ? emit_floating_unary(node) : emit_unary(node);
    case LeadingZeros:
    case TrailingZeros:
    case BitCount:
    case ReverseBytes:
    case Narrow:
    case ZeroExtend:
    case Reinterpret: return emit_unary(node);
    case Convert: return emit_convert(node);
    case Compare: return emit_compare(node);
    case Test: return emit_test(node);
    case Select: return emit_select(node);
    case CurrentThread: return mov(wide(registers_.result()), r15);
    case ClassOf:
    case ArrayLength:
    case Load: return emit_load(node);
    case Store: return emit_store(node);
    case CompareAndSwap:
    case CompareAndExchange: return emit_compare_and_swap(node);
    case AtomicAdd:
    case AtomicSwap: return emit_atomic_update(node);
    case Fence:
      if (node.value != 1) return;
      // Cheaper than mfence. The word is unused, and away from those that were just written.
      lock();
      return add(dword[rsp - 64], 0);
    case ArrayCopy: return emit_leaf_call(node, element_copier(node.access));
    case Count: load_bits(kR11, node.value); return inc(dword[r11]);
    case Anchor:
    case KeepAlive: return;
    case New: return emit_new(node);
    case NewArray: return emit_new_array(node);
    case MonitorEnter:
    case MonitorExit: return emit_monitor(node);
    case Poll: return emit_poll(node);
    case Call:
    case CallVirtual:
    case CallInterface:
    case CallIndirect:
    case CallRuntime: return emit_call(node);
    case CallLeaf: return emit_leaf_call(node, node.function);
    case Guard: return emit_guard(node);
    case Catch:
      mov(narrow(registers_.result()), thread_field(dword, offsetof(Thread, exception)));
      return mov(thread_field(dword, offsetof(Thread, exception)), 0);
    case Goto: return emit_goto(*block_);
    case Branch: return emit_branch(*block_);
    case Switch: return emit_switch(*block_);
    case Try:
      for (const Block* successor : block_->successors) registers_.pass_to(*successor);
      return jump_to(*block_->successors[0]);
    case Return: return emit_return(node);
    case Throw: return emit_throw(node);
    case Deoptimize: {
      const SiteRecord site = sites_.describe(node);
      call_stub(stubs.deoptimize);
      return sites_.place(site, here());
    }
    case Constant:
    case Object:
    case Virtual:
    case Parameter:
    case Phi: break;
  }
  fatal("A node is where it cannot be");
}

}  // namespace jarhost::vm::jit
