// Entering and leaving the method, and its calls.
#include "core/vm/jit/backend/emitter.hpp"
#include "core/vm/jit/runtime/stubs.hpp"

namespace jarhost::vm::jit {

// The frame's size is known only at the end.
void CodeEmitter::adjust_stack(bool grow) {
  grow ? sub(rsp, Mover::kPlaceholder) : add(rsp, Mover::kPlaceholder);
  frame_size_words_.push_back(here() - 4);
}

void CodeEmitter::emit_prologue() {
  const CompiledMethod& compiled = *code_.compiled;
  if (compiled.loop != nullptr) {
    mov(r11, rax);
    return adjust_stack(true);
  }
  compiled.root->method->for_each_argument([&](unsigned position, Kind kind) {
    if (position < kArgumentRegisters.size() && !is_wide(kind))
      mov(narrow(kArgumentRegisters[position]), narrow(kArgumentRegisters[position]));
  });
  nop(CompiledMethod::kEntryOffset - here());
  // Without a call there is no recursion, and the frame fits in the room below the limit.
  if (plan_.calls_java) {
    const Mark check = later([this] { jump_to_stub(stubs.entry_check); });
    cmp(rsp, thread_field(qword, offsetof(Thread, native_stack_limit)));
    jump_if(Flags::Below, check);
    cmp(thread_field(dword, offsetof(Thread, requests)), 0);
    jump_if(Flags::NotEqual, check);
  }
  if (compiled.root->method->argument_count > kArgumentRegisters.size())
    lea(r11, ptr[rsp + 8 - kArgumentRegisters.size() * sizeof(Slot)]);
  adjust_stack(true);
}

// Those that are not in registers are in an array at r11.
void CodeEmitter::receive_parameters() {
  const std::size_t in_registers = code_.compiled->loop != nullptr ? 0 : kArgumentRegisters.size();
  for (const bool from_memory : {false, true}) {
    for (const Node* node : block_->nodes) {
      if (node->op != Opcode::Parameter || !plan_.emits(*node)) continue;
      const auto index = static_cast<std::size_t>(node->value);
      if ((index >= in_registers) != from_memory) continue;
      registers_.start_node(*node);
      if (!from_memory) {
        take_result(*node, kArgumentRegisters[index]);
      } else if (registers_.has_free_register(node->kind)) {
        const Register reg = registers_.result();
        is_vector(reg) ? vmovq(vector(reg), qword[r11 + index * sizeof(Slot)])
                       : mov(sized(reg, node->kind), ptr[r11 + index * sizeof(Slot)]);
      } else {
        vmovq(xmm15, qword[r11 + index * sizeof(Slot)]);
        mover_.move(Place::stack(registers_.slot_of(*plan_[*node].value)), Place::of(kXmm15), node->kind);
      }
      registers_.finish_node();
    }
  }
}

void CodeEmitter::take_result(const Node& node, Register from) {
  if (node.kind == Kind::Void) return;
  if (is_floating(node.kind) == is_vector(from)) return registers_.result_is(from);
  copy(registers_.result(), from, node.kind);
}

void CodeEmitter::emit_return(const Node& node) {
  if (!node.inputs.empty()) mover_.move(Place::of(kRax), registers_.place_of(node.in(0)), node.in(0)->kind);
  adjust_stack(false);
  ret();
}

void CodeEmitter::emit_throw(const Node& node) {
  mov(thread_field(dword, offsetof(Thread, exception)), narrow(use(node.in(0))));
  adjust_stack(false);
  jump_to_stub(stubs.unwind);
}

void CodeEmitter::emit_call(const Node& node) {
  const std::size_t in_registers = node.op == Opcode::CallRuntime ? 0 : kArgumentRegisters.size();
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const bool is_callee = node.op == Opcode::CallIndirect && i + 1 == node.inputs.size();
    const Place to = is_callee          ? Place::of(kRax)
                     : i < in_registers ? Place::of(kArgumentRegisters[i])
                                        : Place::stack(i - in_registers);
    moves_.push_back({to, registers_.place_of(node.in(i)), node.in(i)->kind});
  }
  registers_.prepare_call(0);
  mover_.move_all(moves_);

  if (node.op == Opcode::CallVirtual) {
    mov(eax, dword[rdi * 8 + offsetof(Object, class_id)]);
    mov(rax, qword[rax + sizeof(Class) + node.method->vtable_index * sizeof(void*)]);
  } else if (node.op != Opcode::CallIndirect) {
    load_bits(kRax, node.value);
  }
  if (node.op == Opcode::CallRuntime || node.op == Opcode::CallInterface) {
    call_stub(node.op == Opcode::CallRuntime ? stubs.runtime_call : stubs.interface_call);
  } else {
    call(qword[rax + offsetof(Method, entry)]);
  }

  SiteRecord site = sites_.describe(node);
  if (block_->terminator()->op == Opcode::Try && block_->nodes[block_->nodes.size() - 2] == &node) {
    site.unwinding = Unwinding::Land;
    site.landing = static_cast<u32>(block_marks_[block_->successors[1]->id]);
  }
  sites_.place(site, here());
  if (node.op == Opcode::CallRuntime && !is_wide(node.kind)) mov(eax, eax);
  take_result(node, kRax);
}

void CodeEmitter::emit_leaf_call(const Node& node, const void* function) {
  std::size_t general = 0;
  u8 floating = kXmm0;
  for (const Node* input : node.inputs) {
    Place to = Place::of(static_cast<Register>(floating));
    if (is_floating(input->kind)) {
      ++floating;
    } else {
      to = general < kArgumentRegisters.size() ? Place::of(kArgumentRegisters[general])
                                               : Place::stack(general - kArgumentRegisters.size());
      ++general;
    }
    moves_.push_back({to, registers_.place_of(input), input->kind});
  }
  registers_.prepare_call(kKeptByC);
  mover_.move_all(moves_);
  load_bits(kRax, reinterpret_cast<std::uintptr_t>(function));
  call(rax);
  if (node.kind == Kind::Int || node.kind == Kind::Reference) mov(eax, eax);
  take_result(node, is_floating(node.kind) ? kXmm0 : kRax);
}

}  // namespace jarhost::vm::jit
