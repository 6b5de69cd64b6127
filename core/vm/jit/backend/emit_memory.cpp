// Accesses to memory, allocation, and monitors.
#include "core/vm/heap/heap.hpp"
#include "core/vm/jit/backend/emitter.hpp"
#include "core/vm/jit/runtime/stubs.hpp"

namespace jarhost::vm::jit {

Xbyak::RegExp CodeEmitter::address_of(const Node& access) {
  if (access.op == Opcode::ClassOf) return address_of(access.in(0), nullptr, 0, offsetof(Object, class_id));
  if (access.op == Opcode::ArrayLength) return address_of(access.in(0), nullptr, 0, kArrayLengthOffset);
  const Address address = Address::of(access);
  return address_of(address.base, address.index, address.shift, address.offset);
}

Xbyak::RegExp CodeEmitter::address_of(const Node* base, const Node* index, unsigned shift, i64 offset) {
  if (index != nullptr && index->is_constant()) offset += std::exchange(index, nullptr)->value << shift;
  Register scaled = index != nullptr ? use(index) : kNoRegister;
  if (!fits_32_bits(offset) || (base->is_constant() && index == nullptr)) {
    const Register sum = registers_.temporary();
    load_bits(sum, std::exchange(offset, 0));
    if (index != nullptr) lea(wide(sum), ptr[wide(sum) + wide(scaled) * (1 << shift)]);
    scaled = sum;
    shift = 0;
  }
  if (base->is_constant()) return wide(scaled) * (1 << shift) + offset;

  const Register object = base->op == Opcode::Object ? kR11 : use(base);
  if (object == kR11) mover_.move(Place::of(kR11), registers_.place_of(base), Kind::Reference);
  if (null_check_ != nullptr) {
    // No register changes between here and the access.
    SiteRecord site = sites_.describe(*null_check_);
    site.unwinding = Unwinding::Fault;
    sites_.place(site, here() + 1);
  }
  return scaled == kNoRegister ? wide(object) * 8 + offset : element_address(object, scaled, shift, offset);
}

Xbyak::RegExp CodeEmitter::element_address(Register array, Register index, unsigned shift, i64 offset) {
  if (shift == 0) return wide(index) + wide(array) * 8 + offset;
  // An address has only one scale, so the two are first brought to the same.
  lea(r11, ptr[wide(index) + wide(array) * (8 >> shift)]);
  return r11 * (1 << shift) + offset;
}

void CodeEmitter::emit_load(const Node& node) {
  const Kind access = node.op == Opcode::Load ? node.access : Kind::Int;
  const Xbyak::Address from = width_of(access)[address_of(node)];
  const Register to = registers_.result(kAnyRegister);
  switch (access) {
    case Kind::Boolean:
    case Kind::Char: return movzx(narrow(to), from);
    case Kind::Byte:
    case Kind::Short: return movsx(narrow(to), from);
    case Kind::Float: return vmovss(vector(to), from);
    case Kind::Double: return vmovsd(vector(to), from);
    default: return mov(sized(to, access), from);
  }
}

void CodeEmitter::emit_store(const Node& node) {
  const Node* stored = node.in(0);
  const Register from = is_immediate(stored) || stored->op == Opcode::Object ? kNoRegister : use(stored);
  const Xbyak::RegExp address = address_of(node);
  const Xbyak::Address to = width_of(node.access)[address];
  const int bits = static_cast<int>(size_of(node.access)) * 8;
  if (stored->op == Opcode::Object) {
    mov(to, Mover::kPlaceholder);
    mover_.ends_in_object(*stored);
  } else if (from == kNoRegister) {
    mov(to, stored->value << (64 - bits) >> (64 - bits));
  } else if (is_vector(from)) {
    bits == 32 ? vmovss(to, vector(from)) : vmovsd(to, vector(from));
  } else {
    mov(to, wide(from).changeBit(bits));
  }
  if (node.has(kBarrier)) mark_card(address);
}

void CodeEmitter::mark_card(const Xbyak::RegExp& address) {
  lea(r11, ptr[address]);
  shr(r11, kCardShift);
  mov(byte[r11 + kCardTableBase], kDirtyCard);
}

void CodeEmitter::emit_compare_and_swap(const Node& node) {
  const Kind kind = node.in(0)->kind;
  registers_.claim(only(kRax));
  const Register stored = use(node.in(1));
  const Xbyak::RegExp address = address_of(node);
  mover_.move(Place::of(kRax), registers_.place_of(node.in(0)), kind);
  lock();
  cmpxchg(ptr[address], sized(stored, kind));
  if (node.op == Opcode::CompareAndSwap) {
    set_if(Flags::Equal, kRax);
    movzx(eax, al);
  }
  if (kind == Kind::Reference) mark_card(address);
  registers_.result_is(kRax);
}

void CodeEmitter::emit_atomic_update(const Node& node) {
  const Register operand = use(node.in(0));
  const Xbyak::RegExp address = address_of(node);
  const Register to = registers_.result();
  copy(to, operand, node.kind);
  if (node.op == Opcode::AtomicSwap) {
    xchg(ptr[address], sized(to, node.kind));
  } else {
    lock();
    xadd(ptr[address], sized(to, node.kind));
  }
  if (node.kind == Kind::Reference) mark_card(address);
}

// Takes all up to r11 from the thread's buffer, which is already zero.
void CodeEmitter::bump_allocate(Mark slow) {
  cmp(r11, thread_field(qword, offsetof(Thread, tlab_end)));
  jump_if(Flags::Above, slow);
  mov(thread_field(qword, offsetof(Thread, tlab_top)), r11);
  prefetcht1(ptr[r11 + kZeroingStep]);
}

void CodeEmitter::emit_new(const Node& node) {
  const Register object = registers_.result();
  const auto type = static_cast<u32>(id_of(node.klass));
  const Mark done = new_mark();
  mov(wide(object), thread_field(qword, offsetof(Thread, tlab_top)));
  lea(r11, ptr[wide(object) + node.klass->instance_size]);
  bump_allocate(later([this, done, object, type, stub = slow_paths().new_object, site = sites_.describe(node)] {
    mov(r11d, type);
    call_stub(stub);
    sites_.place(site, here());
    mov(narrow(object), r11d);
    jump(done);
  }));
  mov(dword[wide(object) + offsetof(Object, class_id)], type);
  shr(wide(object), kRefShift);
  bind(done);
}

void CodeEmitter::emit_new_array(const Node& node) {
  const unsigned shift = size_shift_of(node.access);
  const bool is_fixed = node.in(1)->is_constant() &&
                        fits_32_bits(static_cast<i64>(array_size(static_cast<u32>(node.in(1)->value), shift)));
  if (!node.in(0)->is_constant()) use(node.in(0));
  const Place length = is_fixed ? registers_.place_of(node.in(1)) : Place::of(use(node.in(1)));
  const Place type = registers_.place_of(node.in(0));
  const Register object = registers_.result();
  const Mark done = new_mark();
  mov(wide(object), thread_field(qword, offsetof(Thread, tlab_top)));
  if (is_fixed) {
    lea(r11, ptr[wide(object) + array_size(node.in(1)->value, shift)]);
  } else {
    lea(r11, ptr[wide(object) + wide(length.reg()) * (1 << shift) + (kArrayDataOffset + 7)]);
    and_(r11, -8);
  }
  bump_allocate(later([this, done, object, type, length, stub = slow_paths().new_array, site = sites_.describe(node)] {
    mover_.move(Place::of(kR11), type, Kind::Int);
    mover_.move(Place::of(kXmm15), length, Kind::Int);
    call_stub(stub);
    sites_.place(site, here());
    mov(narrow(object), r11d);
    jump(done);
  }));
  for (const auto& [offset, place] : {std::pair{offsetof(Object, class_id), type}, {kArrayLengthOffset, length}}) {
    const Xbyak::Address field = dword[wide(object) + offset];
    place.tag == Place::kConstant ? mov(field, place.constant->value) : mov(field, narrow(place.reg()));
  }
  shr(wide(object), kRefShift);
  bind(done);
}

// As try_enter_thin and try_exit_thin.
void CodeEmitter::emit_monitor(const Node& node) {
  const bool enters = node.op == Opcode::MonitorEnter;
  registers_.claim(only(kRax));
  const Register object = use(node.in(0));
  const Xbyak::Address header = dword[wide(object) * 8];
  const Xbyak::Address lock_word = thread_field(dword, offsetof(Thread, lock_word));
  const Mark done = new_mark();
  const Mark slow = later([this, done, object, stub = enters ? slow_paths().monitor_enter : slow_paths().monitor_exit,
                           site = sites_.describe(node)] {
    mov(r11d, narrow(object));
    call_stub(stub);
    sites_.place(site, here());
    jump(done);
  });
  // Either way the lock word is toggled, and only the age may be left while it is off.
  mov(eax, header);
  mov(r11d, lock_word);
  xor_(r11d, eax);
  test(enters ? eax : r11d, ~mark::kAgeMask);
  jump_if(Flags::NotEqual, slow);
  lock();
  cmpxchg(header, r11d);
  jump_if(Flags::NotEqual, slow);
  bind(done);
}

}  // namespace jarhost::vm::jit
