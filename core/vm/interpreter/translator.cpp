// Turns a method's bytecode into register code: its blocks, branches, subroutines and handlers.
#include <algorithm>
#include <mutex>
#include <queue>

#include "core/vm/interpreter/operations.hpp"
#include "core/vm/loading/loader.hpp"
#include "core/vm/runtime/frames.hpp"

namespace jarhost::vm {
namespace {

constexpr u32 kNotYet = ~0U;
// Nested subroutines multiply the code; no compiler's output comes near these.
constexpr u32 kLargestCode = 64 << 20;
constexpr std::size_t kMostCopies = 4096;

// One copy of the bytecode: the method's own, or a subroutine's for one caller.
struct Copy {
  u32 parent = 0;
  u32 subroutine_bci = kNotYet;
  u32 return_bci = 0;
  u32 address_slot = kNotYet;  // The local that the return address went to.
  std::vector<u32> labels;     // By block number, and then landings by handler number.
};

struct Label {
  u32 copy;
  u32 bci;
  bool is_landing;
  std::vector<Kind> entry_stack;
  u32 offset = kNotYet;
};

struct Jump {
  u32 insn;   // Offsets of the instruction,
  u32 field;  // and of the i32 in it to fill in.
  u32 label;
};

struct OpenCatch {
  u32 handler;
  u32 start;
  u32 end;
  u32 label;
};

bool only_unlocks(std::span<const u8> bytes, u32 bci) {
  bool unlocks = false;
  for (;;) {
    const Instruction instruction = decode_instruction(bytes, bci);
    if (instruction.opcode == Opcode::Athrow) return unlocks;
    unlocks |= instruction.opcode == Opcode::Monitorexit;
    if (instruction.opcode != Opcode::Monitorexit && !instruction.info().has(kLoadsLocal | kStoresLocal)) return false;
    bci = instruction.next_bci();
  }
}

class Translator {
 public:
  Translator(Method& method, const CodeAttribute& source)
      : method_(method),
        pool_(method.holder->pool),
        source_(source),
        writer_(method, source),
        last_catch_(source.handlers.size(), kNotYet) {}

  Code* run() {
    find_blocks();
    add_copy({});
    if (method_.is(kAccSynchronized)) lock_on_entry();
    const u32 body_start = writer_.offset();
    translate_from(0);
    while (!queue_.empty()) {
      if (writer_.offset() > kLargestCode || copies_.size() > kMostCopies) return nullptr;
      const u32 label = queue_.top().second;
      queue_.pop();
      if (labels_[label].offset == kNotYet) translate_label(label);
    }
    std::vector<CatchEntry> catches = finish_catches();
    if (method_.is(kAccSynchronized)) catches.push_back(unlock_on_throw(body_start));
    finish_jumps();
    return writer_.register_count() > UINT16_MAX ? nullptr : &publish(catches);
  }

 private:
  struct Place {
    u16 block = 0;  // From 1, where something jumps here.
    bool is_loop = false;
  };

  void find_blocks() {
    places_.resize(source_.bytes.size() + 1);
    const auto mark = [&](u32 bci) {
      if (places_[bci].block == 0) places_[bci].block = static_cast<u16>(++block_count_);
    };
    for (const ExceptionHandler handler : source_.handlers) mark(handler.handler_pc);
    for (u32 bci = 0; bci < source_.bytes.size();) {
      const Instruction instruction = decode_instruction(source_.bytes, bci);
      instruction.for_each_target([&](i32 target) {
        mark(target);
        places_[target].is_loop |= static_cast<u32>(target) <= bci;
      });
      bci = instruction.next_bci();
      if (instruction.opcode == Opcode::Jsr || instruction.opcode == Opcode::JsrW) mark(bci);
    }
  }

  u32 add_copy(Copy copy) {
    copy.labels.assign(block_count_ + 1 + source_.handlers.size(), kNotYet);
    copies_.push_back(std::move(copy));
    return static_cast<u32>(copies_.size() - 1);
  }

  u32 label_at(std::size_t position, u32 bci, bool is_landing) {
    u32& label = copies_[copy_].labels[position];
    if (label != kNotYet) return label;
    label = static_cast<u32>(labels_.size());
    labels_.push_back({copy_, bci, is_landing, {}});
    queue_.emplace(u64{copy_} << 32 | bci, label);
    return label;
  }

  // The stack is settled.
  u32 block_label(u32 bci) {
    const std::size_t known = labels_.size();
    const u32 label = label_at(places_[bci].block, bci, false);
    if (label == known) {
      for (const StackValue& value : writer_.stack) labels_[label].entry_stack.push_back(value.kind);
    }
    return label;
  }

  void jump_from(u32 insn, const i32& field, u32 bci) {
    const auto position = static_cast<u32>(reinterpret_cast<const u8*>(&field) - writer_.bytes().data());
    jumps_.push_back({insn, position, block_label(bci)});
  }

  BranchInsn& emit_branch(Op op, u32 bci, u32 a = 0, u32 b = 0) {
    const u32 offset = writer_.offset();
    auto& branch = writer_.emit<BranchInsn>(op, a, b);
    jump_from(offset, branch.offset, bci);
    return branch;
  }

  void translate_label(u32 label) {
    copy_ = labels_[label].copy;
    writer_.start_block(labels_[label].entry_stack);
    if (labels_[label].is_landing) {
      labels_[label].offset = writer_.offset();
      positions_.push_back({writer_.offset(), labels_[label].bci});
      writer_.emit_result(Kind::Reference, Op::Catch);
      last_covered_end_ = kNotYet;
    }
    translate_from(labels_[label].bci);
  }

  // False if the block has been written before, and so is jumped to.
  bool enter_block(u32 bci) {
    writer_.settle();
    const u32 label = block_label(bci);
    if (labels_[label].offset != kNotYet) {
      emit_branch(Op::Goto, bci);
      return false;
    }
    labels_[label].offset = writer_.offset();
    writer_.start_block(labels_[label].entry_stack);
    if (places_[bci].is_loop) {
      writer_.emit<LoopInsn>(Op::Loop);
      note_origin(labels_[label].offset, bci);
    }
    return true;
  }

  void translate_from(u32 bci) {
    while (places_[bci].block == 0 || enter_block(bci)) {
      const Instruction instruction = decode_instruction(source_.bytes, bci);
      const u32 start = writer_.offset();
      translate(instruction);
      if (instruction.info().has(kMayThrow) && writer_.offset() != start) note_origin(start, bci);
      if (instruction.info().has(kEndsFlow)) return;
      bci = instruction.next_bci();
    }
  }

  // For what was just written, which may throw: where it comes from, and which handlers cover it.
  void note_origin(u32 start, u32 bci) {
    positions_.push_back({start, bci});
    for (u32 i = 0; i < source_.handlers.size(); ++i) {
      const ExceptionHandler handler = source_.handlers[i];
      if (bci < handler.start_pc || bci >= handler.end_pc) continue;
      const u32 label = label_at(block_count_ + 1 + i, handler.handler_pc, true);
      const u32 last = last_catch_[i];
      if (last != kNotYet && catches_[last].end == last_covered_end_ && catches_[last].label == label) {
        catches_[last].end = writer_.offset();
      } else {
        last_catch_[i] = static_cast<u32>(catches_.size());
        catches_.push_back({i, start, writer_.offset(), label});
      }
    }
    last_covered_end_ = writer_.offset();
  }

  void translate(const Instruction& instruction) {
    const OpcodeInfo& info = instruction.info();
    if (info.has(kReturns)) return translate_return(instruction);
    if (instruction.is_switch()) return translate_switch(instruction);
    if (instruction.opcode == Opcode::Jsr || instruction.opcode == Opcode::JsrW) return call_subroutine(instruction);
    if (instruction.opcode == Opcode::Ret) return leave_subroutine(instruction.index);
    if (info.has(kBranches)) return translate_branch(instruction);
    if (info.has(kStoresLocal) && writer_.stack.back().kind == Kind::Void) {
      copies_[copy_].address_slot = instruction.index;
      return writer_.stack.pop_back();
    }
    translate_operation(writer_, pool_, instruction);
  }

  void go_to(u32 bci) {
    writer_.settle();
    emit_branch(Op::Goto, bci);
  }

  void translate_branch(const Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    if (instruction.info().has(kEndsFlow)) return go_to(instruction.target);
    const auto shifted = [&](Op first, Opcode first_opcode) {
      return static_cast<Op>(static_cast<int>(first) + static_cast<int>(opcode) - static_cast<int>(first_opcode));
    };
    Op op = opcode >= Opcode::Ifnull     ? shifted(Op::IfNull, Opcode::Ifnull)
            : opcode >= Opcode::IfAcmpeq ? shifted(Op::IfSame, Opcode::IfAcmpeq)
            : opcode >= Opcode::IfIcmpeq ? shifted(Op::IfEq, Opcode::IfIcmpeq)
                                         : shifted(Op::IfEqImm, Opcode::Ifeq);
    std::size_t operands = instruction.info().pops.size();
    i32 immediate = 0;
    if (op <= Op::IfLe && writer_.stack.back().is_constant) {
      op = shifted(Op::IfEqImm, Opcode::IfIcmpeq);
      immediate = from_slot<i32>(writer_.stack.back().constant);
      writer_.stack.pop_back();
      operands = 1;
    }
    writer_.load_operands(operands);
    writer_.settle(operands);
    const u32 b = operands == 2 ? writer_.pop() : 0;
    const u32 a = writer_.pop();
    emit_branch(op, instruction.target, a, b).immediate = immediate;
  }

  void translate_switch(const Instruction& instruction) {
    writer_.load_operands(1);
    writer_.settle(1);
    const u32 count = instruction.case_count;
    const bool is_dense =
        count > 0 && i64{instruction.switch_case(count - 1).key} - instruction.switch_case(0).key == count - 1;
    const u32 offset = writer_.offset();
    auto& insn =
        writer_.emit<SwitchInsn>(Op::Switch, writer_.pop(), count, is_dense ? 1 : 0,
                                 align_up(sizeof(SwitchInsn) + count * sizeof(SwitchInsn::Case), alignof(Insn)));
    jump_from(offset, insn.otherwise.offset, instruction.target);
    for (u32 i = 0; i < count; ++i) {
      insn.cases()[i].key = instruction.switch_case(i).key;
      jump_from(offset, insn.cases()[i].offset, instruction.switch_case(i).target);
    }
  }

  void call_subroutine(const Instruction& instruction) {
    // Code that left a subroutine by a jump or a throw is still in its copy, and may call it again.
    u32 parent = copy_;
    for (u32 copy = copy_; copy != 0; copy = copies_[copy].parent) {
      if (copies_[copy].subroutine_bci == static_cast<u32>(instruction.target)) parent = copies_[copy].parent;
    }
    const auto same = std::ranges::find_if(
        copies_, [&](const Copy& copy) { return copy.parent == parent && copy.return_bci == instruction.next_bci(); });
    copy_ = same != copies_.end()
                ? static_cast<u32>(same - copies_.begin())
                : add_copy({parent, static_cast<u32>(instruction.target), instruction.next_bci(), kNotYet, {}});
    writer_.push_constant(Kind::Void, 0);
    go_to(instruction.target);
  }

  void leave_subroutine(u16 address_slot) {
    u32 left = copy_;
    while (left != 0 && copies_[left].address_slot != address_slot) left = copies_[left].parent;
    if (left == 0) left = copy_;
    copy_ = copies_[left].parent;
    go_to(copies_[left].return_bci);
  }

  // JVMS's ireturn narrows the value. A compiler never needs that, so the JDK's own code is spared it.
  void narrow_result() {
    if (method_.result >= Kind::Int || method_.holder->has(kTrustedClass)) return;
    writer_.load_operands(1);
    if (method_.result == Kind::Boolean) {
      writer_.emit_result<ImmediateInsn>(Kind::Int, Op::IAndImm, writer_.pop()).value = 1;
    } else {
      const Op op = method_.result == Kind::Byte ? Op::I2B : method_.result == Kind::Char ? Op::I2C : Op::I2S;
      writer_.emit_result(Kind::Int, op, writer_.pop());
    }
  }

  void translate_return(const Instruction& instruction) {
    const bool has_value = instruction.opcode != Opcode::Return;
    if (has_value) narrow_result();
    writer_.load_operands(has_value ? 1 : 0);
    if (method_.is(kAccSynchronized)) {
      positions_.push_back({writer_.offset(), instruction.bci});
      writer_.emit(Op::MonitorExit, lock_);
      last_covered_end_ = kNotYet;
    }
    writer_.emit(has_value ? op_for_kind(Op::ReturnI, widened(method_.result)) : Op::ReturnVoid,
                 has_value ? writer_.pop() : 0);
  }

  void lock_on_entry() {
    lock_ = writer_.new_register();
    if (method_.is_static()) {
      const auto kind = static_cast<u32>(Kind::Reference);
      writer_.emit<ConstantInsn>(Op::LoadConstant, lock_, kind, method_.holder->this_class_index).handler = Op::Link;
    } else {
      writer_.emit(Op::MoveA, lock_, 0);
    }
    writer_.emit(Op::MonitorEnter, lock_);
  }

  CatchEntry unlock_on_throw(u32 body_start) {
    const u32 landing = writer_.offset();
    writer_.start_block({});
    writer_.emit_result(Kind::Reference, Op::Catch);
    writer_.emit(Op::MonitorExit, lock_);
    writer_.emit(Op::Throw, writer_.pop());
    return {body_start, landing, landing, 0, true};
  }

  std::vector<CatchEntry> finish_catches() {
    std::ranges::stable_sort(catches_, {}, &OpenCatch::handler);
    std::vector<CatchEntry> entries;
    for (const OpenCatch& open : catches_) {
      const ExceptionHandler handler = source_.handlers[open.handler];
      entries.push_back({open.start, open.end, labels_[open.label].offset, handler.catch_type,
                         handler.catch_type == 0 && only_unlocks(source_.bytes, handler.handler_pc)});
    }
    return entries;
  }

  void finish_jumps() {
    for (const Jump& jump : jumps_) {
      const u32 target = labels_[jump.label].offset;
      writer_.at<i32>(jump.field) = static_cast<i32>(target - jump.insn);
      Insn& insn = writer_.at(jump.insn);
      if (insn.op == Op::Goto && writer_.at(target).op == Op::Loop) insn.handler = Op::GotoLoop;
    }
  }

  Code& publish(std::span<const CatchEntry> catches) {
    Arena& arena = method_.holder->home->arena;
    Code& code = arena.make<Code>();
    code.method = &method_;
    code.first = reinterpret_cast<Insn*>(arena.copy(writer_.bytes()).data());
    code.size = writer_.offset();
    code.register_count = writer_.register_count();
    code.bytecode_size = static_cast<u32>(source_.bytes.size());
    code.catches = arena.copy(catches);
    code.positions = arena.copy<SourcePosition>(positions_);
    // Programs count on `main` keeping a lock file or a timer in a variable, as HotSpot's interpreter lets it.
    if (!method_.holder->has(kTrustedClass)) code.kept_locals = arena.copy<u16>(writer_.sorted_local_registers());
    return code;
  }

  Method& method_;
  const ConstantPoolView& pool_;
  const CodeAttribute& source_;
  CodeWriter writer_;
  std::vector<Place> places_;
  u32 block_count_ = 0;
  std::vector<Copy> copies_;
  u32 copy_ = 0;
  std::vector<Label> labels_;
  std::priority_queue<std::pair<u64, u32>, std::vector<std::pair<u64, u32>>, std::greater<>> queue_;
  std::vector<Jump> jumps_;
  std::vector<SourcePosition> positions_;
  std::vector<OpenCatch> catches_;
  std::vector<u32> last_catch_;  // By handler number.
  u32 last_covered_end_ = kNotYet;
  u32 lock_ = 0;
};

}  // namespace

Code* code_of(Method& method) {
  if (Code* code = method.code.load(std::memory_order_acquire)) return code;
  const CodeAttribute source = *code_attribute(method.holder->pool, method.attributes);
  Code* code = Translator{method, source}.run();
  if (code == nullptr) return nullptr;
  static std::mutex publishing;
  const std::lock_guard lock{publishing};
  if (method.code.load() == nullptr) {
    method.frame_size = static_cast<u32>(sizeof(Frame) + code->register_count * sizeof(Slot));
    method.start = code->first;
    method.code.store(code, std::memory_order_release);
  }
  return method.code.load();
}

}  // namespace jarhost::vm
