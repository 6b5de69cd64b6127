// Writes the stubs of runtime/stubs.hpp.
#include "core/vm/jit/backend/assembler.hpp"
#include "core/vm/jit/runtime/stubs.hpp"

namespace jarhost::vm::jit {
namespace {

class StubGenerator : Assembler {
 public:
  explicit StubGenerator(std::span<u8> buffer) : Assembler(buffer), unwind_(new_mark()) {}

  void generate() {
    stub("bridge to the interpreter", [&] { bridge(&call_from_compiled); });
    stubs.entry_check = stub("entry check", [&] { bridge(&check_and_call); });
    stubs.interface_call = stub("interface call", [&] { interface_call(); });
    stubs.runtime_call = stub("runtime call", [&] { runtime_call(); });
    stubs.enter_few = reinterpret_cast<Stubs::Enter>(stub("enter", [&] { enter(kFewStackArguments); }));
    stubs.enter_many =
        reinterpret_cast<Stubs::Enter>(stub("enter with many", [&] { enter(256 - kArgumentRegisters.size()); }));
    stubs.unwind = stub("unwind", [&] { unwind(); });
    stubs.deoptimize = stub("deoptimize", [&] { deoptimize(); });
    stubs.deoptimize_on_return = stub("deoptimize on return", [&] {
      sub(rsp, 8);
      deoptimize();
    });
    stubs.keeping_all = slow_paths(kXmm15);
    stubs.keeping_general = slow_paths(kXmm0);
    stubs.is_subtype = stub("is subtype", [&] { is_subtype(); });
    resolve_marks();
    write_code(kCodeBase, getCode(), here());
  }

 private:
  std::uintptr_t stub(std::string_view name, FunctionRef<void()> body) {
    pad_to(32);
    const u32 start = here();
    body();
    name_code(kCodeBase + start, here() - start, name);
    return kCodeBase + start;
  }

  // They keep the registers below `end`.
  Stubs::SlowPaths slow_paths(Register end) {
    const auto make = [&](std::string_view name, auto* function, int recursions = 0) {
      return static_cast<CodeAddress>(stub(name, [&] {
        if (recursions != 0) try_recount_lock(recursions);
        slow_path(function, end);
      }));
    };
    return {make("poll", &poll_slowly), make("new object", &new_object_slowly), make("new array", &new_array_slowly),
            make("monitor enter", &enter_monitor_slowly, 1), make("monitor exit", &exit_monitor_slowly, -1)};
  }

  // Returns if the thread holds the thin lock, and only its count changes. rax is free at these sites.
  void try_recount_lock(int change) {
    const Mark failed = new_mark();
    push(rcx);
    mov(eax, dword[r11 * 8]);
    mov(ecx, eax);
    and_(ecx, ~(mark::kAgeMask | mark::kRecursionMask));
    cmp(ecx, thread_field(dword, offsetof(Thread, lock_word)));
    jump_if(Flags::NotEqual, failed);
    lea(ecx, ptr[rax + change * static_cast<int>(mark::kRecursion)]);
    test(change > 0 ? ecx : eax, mark::kRecursionMask);
    jump_if(Flags::Equal, failed);
    lock();
    cmpxchg(dword[r11 * 8], ecx);
    jump_if(Flags::NotEqual, failed);
    pop(rcx);
    ret();
    bind(failed);
    pop(rcx);
  }

  Xbyak::Address exit_field() { return thread_field(qword, offsetof(Thread, compiled_exit)); }

  template <class Function>
  void call_with_thread(Function* function) {
    mov(rdi, r15);
    mov(rax, reinterpret_cast<std::uintptr_t>(function));
    call(rax);
  }

  void return_or_unwind() {
    mov(exit_field(), 0);
    cmp(thread_field(dword, offsetof(Thread, exception)), 0);
    jump_if(Flags::NotEqual, unwind_);
    ret();
  }

  void bridge(Slot (*function)(Thread&, Method&, Slot*)) {
    mov(exit_field(), rsp);
    for (std::size_t i = kArgumentRegisters.size(); i-- != 0;) push(wide(kArgumentRegisters[i]));
    mov(rsi, rax);
    mov(rdx, rsp);
    push(rax);
    call_with_thread(function);
    add(rsp, (kArgumentRegisters.size() + 1) * sizeof(Slot));
    return_or_unwind();
  }

  void interface_call() {
    const Mark miss = new_mark();
    mov(ebx, dword[rdi * 8 + offsetof(Object, class_id)]);
    mov(rbp, qword[rax + offsetof(Method, holder)]);
    movzx(r12d, word[rax + offsetof(Method, index)]);
    mov(r10, qword[rbx + offsetof(Class, interface_entries)]);
    mov(r11d, dword[rbp + offsetof(Class, interface_bucket)]);
    movzx(r11d, word[rbx + r11 * 2 + offsetof(Class, interface_hints)]);
    const Mark next = mark_here();
    sub(r11d, 1);
    jump_if(Flags::Below, miss);
    cmp(ebp, dword[r10 + r11 * 8 + offsetof(InterfaceEntry, interface)]);
    jump_if(Flags::NotEqual, next);
    add(ebx, dword[r10 + r11 * 8 + offsetof(InterfaceEntry, table_offset)]);
    mov(rbx, qword[rbx + r12 * 8]);
    test(rbx, rbx);
    jump_if(Flags::Equal, miss);
    mov(rax, rbx);
    jmp(qword[rbx + offsetof(Method, entry)]);
    bind(miss);
    bridge(&select_and_call);
  }

  void runtime_call() {
    mov(exit_field(), rsp);
    mov(rsi, rax);
    lea(rdx, ptr[rsp + 8]);
    push(rax);
    call_with_thread(&call_runtime);
    pop(rcx);
    return_or_unwind();
  }

  void enter(u32 stack_arguments) {
    constexpr std::array kKept{kRbx, kRbp, kR12, kR13, kR14, kR15};
    const u32 frame = align_up(stack_arguments, 2) * sizeof(Slot) + 8;
    for (const Register reg : kKept) push(wide(reg));
    sub(rsp, frame);
    mov(r15, rdi);
    mov(r11, rsi);
    mov(r10, rdx);
    mov(rax, rcx);
    for (u32 i = 0; i < stack_arguments; ++i) {
      mov(rbx, ptr[r10 + (kArgumentRegisters.size() + i) * sizeof(Slot)]);
      mov(ptr[rsp + i * sizeof(Slot)], rbx);
    }
    for (std::size_t i = 0; i < kArgumentRegisters.size(); ++i)
      mov(wide(kArgumentRegisters[i]), ptr[r10 + i * sizeof(Slot)]);
    call(r11);
    add(rsp, frame);
    for (std::size_t i = kKept.size(); i-- != 0;) pop(wide(kKept[i]));
    ret();
  }

  void unwind() {
    bind(unwind_);
    mov(exit_field(), rsp);
    and_(rsp, -16);
    call_with_thread(&find_handler);
    mov(exit_field(), 0);
    mov(rsp, rax);
    pop(rcx);
    jmp(rcx);
  }

  template <class Visit>
  void for_each_saved(Register end, Visit visit) {
    for (u8 reg = 0; reg < end; ++reg) {
      if (reg != kRsp && reg != kR11 && reg != kR15) visit(static_cast<Register>(reg), ptr[rsp + reg * sizeof(Slot)]);
    }
  }

  // Leaves the stack aligned, and rbx at the SavedRegisters.
  void save_registers(Register end) {
    mov(exit_field(), rsp);
    sub(rsp, sizeof(SavedRegisters));
    for_each_saved(end, [&](Register reg, const Xbyak::Address& slot) {
      is_vector(reg) ? vmovq(slot, vector(reg)) : mov(slot, wide(reg));
    });
    mov(rbx, rsp);
    and_(rsp, -16);
  }

  void deoptimize() {
    save_registers(kXmm15);
    call_with_thread(&deoptimize_top_frame);
    mov(rsp, rdx);
    return_or_unwind();
  }

  template <class Function>
  void slow_path(Function* function, Register end) {
    save_registers(end);
    mov(esi, r11d);
    vmovd(edx, xmm15);
    call_with_thread(function);
    mov(r11d, eax);
    mov(rsp, rbx);
    for_each_saved(end, [&](Register reg, const Xbyak::Address& slot) {
      is_vector(reg) ? vmovq(vector(reg), slot) : mov(wide(reg), slot);
    });
    add(rsp, sizeof(SavedRegisters));
    mov(exit_field(), 0);
    ret();
  }

  // As Class::is_subtype_of. r11 is the class in question, and rax the supertype.
  void is_subtype() {
    const Mark done = new_mark();
    const Mark no = new_mark();
    push(rax);
    push(rcx);
    vmovd(eax, xmm15);
    const Mark again = mark_here();
    cmp(eax, r11d);
    jump_if(Flags::Equal, done);
    mov(ecx, dword[rax + offsetof(Class, display_index)]);
    cmp(ecx, kDisplaySize);
    const u32 beyond_display = skip_if(Flags::AboveEq);
    cmp(eax, dword[r11 + rcx * 4 + offsetof(Class, display)]);
    jump(done);

    land(beyond_display);
    mov(rcx, qword[rax + offsetof(Class, component)]);
    test(ecx, ecx);
    const u32 no_array = skip_if(Flags::Equal);
    mov(eax, ecx);
    mov(r11, qword[r11 + offsetof(Class, component)]);
    test(r11d, r11d);
    jump_if(Flags::NotEqual, again);
    jump(no);

    land(no_array);
    test(word[rax + offsetof(Class, flags)], kAccInterface);
    const u32 is_interface = skip_if(Flags::NotEqual);
    mov(r11, qword[r11 + offsetof(Class, super)]);
    test(r11d, r11d);
    jump_if(Flags::NotEqual, again);
    jump(no);

    land(is_interface);
    mov(ecx, dword[rax + offsetof(Class, interface_bucket)]);
    movzx(ecx, word[r11 + rcx * 2 + offsetof(Class, interface_hints)]);
    mov(r11, qword[r11 + offsetof(Class, interface_entries)]);
    const Mark next = mark_here();
    sub(ecx, 1);
    jump_if(Flags::Below, done);
    cmp(eax, dword[r11 + rcx * 8 + offsetof(InterfaceEntry, interface)]);
    jump_if(Flags::NotEqual, next);
    jump(done);

    bind(no);
    test(eax, eax);
    bind(done);
    pop(rcx);
    pop(rax);
    ret();
  }

  Mark unwind_;
};

}  // namespace

void generate_stubs() {
  std::vector<u8> buffer(kStubSpace);
  StubGenerator{buffer}.generate();
}

}  // namespace jarhost::vm::jit
