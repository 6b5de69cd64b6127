// The dispatch loop. Every handler ends in a jump of its own, which gives each its own history in the branch predictor.
// Java calls push a Frame and stay in this one C++ activation. A handler saves the pc before anything that may collect,
// raise or look at the stack.
#include <algorithm>
#include <cmath>

#include "core/vm/base/options.hpp"
#include "core/vm/heap/heap.hpp"
#include "core/vm/interpreter/arithmetic.hpp"
#include "core/vm/interpreter/slow_paths.hpp"
#include "core/vm/jdk/boxes.hpp"
#include "core/vm/jdk/method_handles.hpp"
#include "core/vm/loading/linking.hpp"
#include "core/vm/loading/lookup.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/monitors.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm {
namespace {

SwitchInsn::Case& case_for(SwitchInsn& insn, i32 key) {
  const std::span<SwitchInsn::Case> cases = insn.cases();
  if (insn.c != 0) {
    const u32 position = static_cast<u32>(key) - static_cast<u32>(cases[0].key);
    return position < cases.size() ? cases[position] : insn.otherwise;
  }
  const auto found = std::ranges::lower_bound(cases, key, {}, &SwitchInsn::Case::key);
  return found != cases.end() && found->key == key ? *found : insn.otherwise;
}

// Null sends the call the slow way.
[[gnu::always_inline]] inline Method* selected_before(Class& receiver, const CallInsn& call) {
  const Method& resolved = *call.method;
  const InterfaceEntry* entry = receiver.find_interface(*resolved.holder);
  if (entry == nullptr || (call.named != resolved.holder && !receiver.is_subtype_of(*call.named))) return nullptr;
  return receiver.interface_table(*entry)[resolved.index];
}

[[gnu::noinline]] Array* run_new_multi_array(Thread& thread, const CallInsn& call, const Slot* registers) {
  std::array<i32, kMaxArrayDimensions> lengths{};
  std::ranges::transform(call.arguments(), lengths.begin(), [&](u16 reg) { return from_slot<i32>(registers[reg]); });
  return new_multi_array(thread, *call.array_type, {lengths.data(), call.b});
}

void store_field(Object* object, const FieldInsn& field, Slot value) {
  if (field.is_volatile) std::atomic_thread_fence(std::memory_order_release);
  object->store(field.offset, field.kind, value);
  if (field.is_volatile) std::atomic_thread_fence(std::memory_order_seq_cst);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, labels and operators.
// clang-format off
#define REG(index) (frame->registers()[index])
#define GET(T, operand) from_slot<T>(REG(pc->operand))
#define SET(value) (REG(pc->a) = to_slot(value))
#define INSN(T) (*static_cast<T*>(pc))
#define DISPATCH() goto* table[static_cast<u8>(pc->handler)]
#define NEXT(T) pc = pc->plus(sizeof(T)); DISPATCH()
#define SAVE_PC() (frame->pc = pc)

#define UNARY(name, T, expression) name: { const T x = GET(T, b); SET(expression); NEXT(Insn); }
#define BINARY(name, T, U, expression) name: { const T x = GET(T, b); const U y = GET(U, c); SET(expression); NEXT(Insn); }
#define WITH_IMMEDIATE(name, T, U, expression) BINARY(name, T, U, expression) \
  name##Imm: { const T x = GET(T, b); const U y = from_slot<U>(INSN(ImmediateInsn).value); SET(expression); NEXT(ImmediateInsn); }
#define DIVIDING(name, T, function) \
  name: { const T y = GET(T, c); if (y == 0) [[unlikely]] goto divided_by_zero; SET(function(GET(T, b), y)); NEXT(Insn); }

#define BRANCH(name, condition) name: \
  if (condition) { ++INSN(BranchInsn).taken; pc = pc->plus(INSN(BranchInsn).offset); DISPATCH(); } \
  ++INSN(BranchInsn).not_taken; NEXT(BranchInsn);
#define COMPARING(name, op) BRANCH(name, GET(i32, a) op GET(i32, b)) BRANCH(name##Imm, GET(i32, a) op INSN(BranchInsn).immediate)

#define OBJECT(operand) Object* object = GET(Object*, operand); if (object == nullptr) [[unlikely]] goto null_pointer
#define ELEMENT(T) Array* array = GET(Array*, b); const u32 index = GET(u32, c); \
  if (array == nullptr || index >= static_cast<u32>(array->length)) [[unlikely]] goto bad_array_access; \
  T& element = array->data<T>()[index]
#define LOAD_ELEMENT(name, T) name: { ELEMENT(T); SET(element); NEXT(Insn); }
#define STORE_ELEMENT(name, T) name: { ELEMENT(T); element = GET(T, a); NEXT(Insn); }
// An acquiring load serves volatile fields too, and costs nothing more on x86-64.
#define GET_FIELD(name, T) \
  name: { OBJECT(b); SET(__atomic_load_n(&object->at<T>(INSN(FieldInsn).offset), __ATOMIC_ACQUIRE)); NEXT(FieldInsn); }
#define PUT_FIELD(name, T) name: { OBJECT(b); object->at<T>(INSN(FieldInsn).offset) = GET(T, a); NEXT(FieldInsn); }

#define ARGUMENT(position) REG(INSN(CallInsn).arguments()[position])
#define RECEIVER() Object* receiver = from_slot<Object*>(ARGUMENT(0)); if (receiver == nullptr) [[unlikely]] goto null_pointer
#define MEMBER_ARGUMENT() method_handle_target(thread, member_name_target.get(from_slot<Object*>(ARGUMENT(pc->b - 1))))
// Four arguments are copied whether there are that many or not.
#define PASS_ARGUMENTS() { \
  SAVE_PC(); ++INSN(CallInsn).count; \
  callee = reinterpret_cast<Frame*>(reinterpret_cast<char*>(frame) + frame->method->frame_size); \
  const u16* from = INSN(CallInsn).arguments().data(); \
  Slot* to = callee->registers(); \
  to[0] = REG(from[0]); to[1] = REG(from[1]); to[2] = REG(from[2]); to[3] = REG(from[3]); \
  for (unsigned i = 4; i < pc->b; ++i) to[i] = REG(from[i]); }
#define ENTER() \
  callee->caller = frame; callee->method = target; thread.top_frame = frame = callee; \
  if (target->countdown <= 0 || reinterpret_cast<char*>(frame) > thread.frame_limit || \
      thread.requests.load(std::memory_order_relaxed) != 0) [[unlikely]] goto enter_slowly; \
  --target->countdown; pc = target->start; DISPATCH()
#define CALL() PASS_ARGUMENTS(); ENTER()
#define LEAVE() thread.top_frame = frame = frame->caller; if (frame->method == nullptr) [[unlikely]] goto finished; pc = frame->pc
#define AFTER_CALL() pc = pc->plus(INSN(CallInsn).byte_size); DISPATCH()

#define HANDLER_ADDRESS(name, ...) &&name,
#define FORM_ADDRESS(name) &&name,
#define TRACE_ADDRESS(...) &&trace,

Slot run_frames(Thread& thread) {
  static const void* const kHandlers[]{JARHOST_OPS(HANDLER_ADDRESS) JARHOST_QUICK_FORMS(FORM_ADDRESS)};
  static const void* const kTracers[]{JARHOST_OPS(TRACE_ADDRESS) JARHOST_QUICK_FORMS(TRACE_ADDRESS)};
  const void* const* const table = vm_options.trace_methods.empty() ? kHandlers : kTracers;
  Frame* frame = thread.top_frame;
  Insn* pc = frame->pc;
  Frame* callee = nullptr;
  Method* target = nullptr;
  Slot result = 0;
  if (pc != nullptr) DISPATCH();
  if (frame->method->countdown > 0) --frame->method->countdown;
  goto prepare;

trace:
  trace_instruction(*frame, *pc);
  goto* kHandlers[static_cast<u8>(pc->handler)];

Link:
  // A type test of null must not load its class.
  if ((pc->op == Op::CheckCast || pc->op == Op::InstanceOf) && GET(Ref, b) == Ref::Null) goto* kHandlers[static_cast<u8>(pc->op)];
InvokeVirtual: InvokeSpecial: InvokeStatic: InvokeInterface: InvokeDynamic: GetField:
  SAVE_PC();
  link_instruction(thread, *frame->method, *pc);
  DISPATCH();

MoveI: MoveL: MoveF: MoveD: MoveA: REG(pc->a) = REG(pc->b); NEXT(Insn);
ConstI: ConstL: ConstF: ConstD: ConstNull: REG(pc->a) = INSN(ImmediateInsn).value; NEXT(ImmediateInsn);
LoadObject: SET(*INSN(ConstantInsn).cell); NEXT(ConstantInsn);
LoadConstant: SET(unbox(decode(*INSN(ConstantInsn).cell), static_cast<Kind>(pc->b))); NEXT(ConstantInsn);

  WITH_IMMEDIATE(IAdd, u32, u32, x + y) BINARY(ISub, u32, u32, x - y) WITH_IMMEDIATE(IMul, u32, u32, x * y)
  WITH_IMMEDIATE(IAnd, u32, u32, x & y) WITH_IMMEDIATE(IOr, u32, u32, x | y) WITH_IMMEDIATE(IXor, u32, u32, x ^ y)
  WITH_IMMEDIATE(IShl, u32, u32, x << (y & 31)) WITH_IMMEDIATE(IShr, i32, u32, x >> (y & 31))
  WITH_IMMEDIATE(IUshr, u32, u32, x >> (y & 31)) UNARY(INeg, u32, 0 - x)
  DIVIDING(IDiv, i32, java_divide) DIVIDING(IRem, i32, java_remainder)
  WITH_IMMEDIATE(LAdd, u64, u64, x + y) BINARY(LSub, u64, u64, x - y) WITH_IMMEDIATE(LMul, u64, u64, x * y)
  WITH_IMMEDIATE(LAnd, u64, u64, x & y) BINARY(LOr, u64, u64, x | y) BINARY(LXor, u64, u64, x ^ y)
  WITH_IMMEDIATE(LShl, u64, u32, x << (y & 63)) WITH_IMMEDIATE(LShr, i64, u32, x >> (y & 63))
  WITH_IMMEDIATE(LUshr, u64, u32, x >> (y & 63)) UNARY(LNeg, u64, 0 - x)
  DIVIDING(LDiv, i64, java_divide) DIVIDING(LRem, i64, java_remainder)
  BINARY(FAdd, float, float, x + y) BINARY(FSub, float, float, x - y) BINARY(FMul, float, float, x * y)
  BINARY(FDiv, float, float, x / y) BINARY(FRem, float, float, std::fmod(x, y)) UNARY(FNeg, float, -x)
  BINARY(DAdd, double, double, x + y) BINARY(DSub, double, double, x - y) BINARY(DMul, double, double, x * y)
  BINARY(DDiv, double, double, x / y) BINARY(DRem, double, double, std::fmod(x, y)) UNARY(DNeg, double, -x)
  UNARY(I2L, i32, i64{x}) UNARY(I2F, i32, static_cast<float>(x)) UNARY(I2D, i32, static_cast<double>(x))
  UNARY(L2I, u32, x) UNARY(L2F, i64, static_cast<float>(x)) UNARY(L2D, i64, static_cast<double>(x))
  UNARY(F2I, float, java_truncate<i32>(x)) UNARY(F2L, float, java_truncate<i64>(x)) UNARY(F2D, float, double{x})
  UNARY(D2I, double, java_truncate<i32>(x)) UNARY(D2L, double, java_truncate<i64>(x)) UNARY(D2F, double, static_cast<float>(x))
  UNARY(I2B, i8, x) UNARY(I2C, u16, x) UNARY(I2S, i16, x)
  BINARY(LCmp, i64, i64, static_cast<i32>(x > y) - static_cast<i32>(x < y))
  BINARY(FCmpL, float, float, java_compare(x, y, -1)) BINARY(FCmpG, float, float, java_compare(x, y, 1))
  BINARY(DCmpL, double, double, java_compare(x, y, -1)) BINARY(DCmpG, double, double, java_compare(x, y, 1))

  COMPARING(IfEq, ==) COMPARING(IfNe, !=) COMPARING(IfLt, <) COMPARING(IfGe, >=) COMPARING(IfGt, >) COMPARING(IfLe, <=)
  BRANCH(IfSame, GET(Ref, a) == GET(Ref, b)) BRANCH(IfNotSame, GET(Ref, a) != GET(Ref, b))
  BRANCH(IfNull, GET(Ref, a) == Ref::Null) BRANCH(IfNonNull, GET(Ref, a) != Ref::Null)

  LOAD_ELEMENT(ALoadB, i8) LOAD_ELEMENT(ALoadC, u16) LOAD_ELEMENT(ALoadS, i16) LOAD_ELEMENT(ALoadA, Ref)
ALoadF: LOAD_ELEMENT(ALoadI, u32)
ALoadD: LOAD_ELEMENT(ALoadL, u64)
AStoreS: STORE_ELEMENT(AStoreC, u16)
AStoreF: STORE_ELEMENT(AStoreI, u32)
AStoreD: STORE_ELEMENT(AStoreL, u64)
  GET_FIELD(GetField8, i8) GET_FIELD(GetFieldChar, u16) GET_FIELD(GetFieldShort, i16)
  GET_FIELD(GetField32, u32) GET_FIELD(GetField64, u64)
  PUT_FIELD(PutField16, u16) PUT_FIELD(PutField32, u32) PUT_FIELD(PutField64, u64)
        // clang-format on

        Goto : pc = pc->plus(INSN(BranchInsn).offset);
  DISPATCH();
GotoLoop:
  pc = pc->plus(INSN(BranchInsn).offset);
Loop:
  if (--INSN(LoopInsn).countdown < 0 || thread.requests.load(std::memory_order_relaxed) != 0) [[unlikely]] {
    SAVE_PC();
    target = frame->method;
    callee = frame->caller;
    Slot outcome = 0;
    if (!pass_loop(thread, *frame, outcome)) {
      result = outcome;
      if (thread.top_frame == callee) goto ran_elsewhere;
      if (thread.has_exception()) return result;
      frame = thread.top_frame;
      pc = frame->pc;
      DISPATCH();
    }
  }
  NEXT(LoopInsn);
Switch : {
  SwitchInsn::Case& chosen = case_for(INSN(SwitchInsn), GET(i32, a));
  ++chosen.count;
  pc = pc->plus(chosen.offset);
  DISPATCH();
}

Catch:
  SAVE_PC();
  poll_safepoint(thread);
  SET(thread.take_exception());
  NEXT(Insn);
Throw : {
  OBJECT(a);
  SAVE_PC();
  thread.exception = encode(object);
  return 0;
}

ArrayLength : {
  OBJECT(b);
  SET(static_cast<Array*>(object)->length);
  NEXT(Insn);
}
AStoreB : {
  ELEMENT(u8);
  element = GET(u8, a) & (array->type().kind == Kind::Boolean ? 1 : 0xff);
  NEXT(Insn);
}
AStoreA : {
  ELEMENT(Ref);
  const Object* value = GET(Object*, a);
  if (value != nullptr && !value->type().is_subtype_of(*array->type().component)) [[unlikely]]
    goto bad_array_store;
  store_ref(element, GET(Ref, a));
  NEXT(Insn);
}

PutField8 : {
  OBJECT(b);
  object->at<u8>(INSN(FieldInsn).offset) = GET(u8, a) & (INSN(FieldInsn).kind == Kind::Boolean ? 1 : 0xff);
  NEXT(FieldInsn);
}
PutFieldRef : {
  OBJECT(b);
  store_ref(object->at<Ref>(INSN(FieldInsn).offset), GET(Ref, a));
  NEXT(FieldInsn);
}
PutField : {
  OBJECT(b);
  store_field(object, INSN(FieldInsn), REG(pc->a));
  NEXT(FieldInsn);
}
GetStatic32:
  SET(__atomic_load_n(&INSN(StaticInsn).holder->mirror()->at<u32>(INSN(StaticInsn).offset), __ATOMIC_ACQUIRE));
  NEXT(StaticInsn);
GetStatic:
  SAVE_PC();
  initialize_class(thread, *INSN(StaticInsn).holder);
  if (size_of(INSN(StaticInsn).kind) == 4 && INSN(StaticInsn).holder->is_initialized()) pc->handler = Op::GetStatic32;
  SET(INSN(StaticInsn).holder->mirror()->load(INSN(StaticInsn).offset, INSN(StaticInsn).kind));
  std::atomic_thread_fence(std::memory_order_acquire);
  NEXT(StaticInsn);
PutStatic:
  SAVE_PC();
  initialize_class(thread, *INSN(StaticInsn).holder);
  store_field(INSN(StaticInsn).holder->mirror(), INSN(StaticInsn), REG(pc->a));
  NEXT(StaticInsn);

New : {
  Class& type = *INSN(TypeInsn).type;
  Object* object =
      type.is_initialized() && !type.registers_instances() ? try_allocate(thread, type, type.instance_size) : nullptr;
  if (object == nullptr) [[unlikely]] {
    SAVE_PC();
    initialize_class(thread, type);
    object = new_object(thread, type);
  }
  SET(object);
  NEXT(TypeInsn);
}
NewArray:
  SAVE_PC();
  result = to_slot(new_array(thread, *INSN(TypeInsn).type, GET(i32, b)));
  SET(result);
  NEXT(TypeInsn);
NewMultiArray:
  SAVE_PC();
  result = to_slot(run_new_multi_array(thread, INSN(CallInsn), frame->registers()));
  SET(result);
  AFTER_CALL();
CheckCast:
  if (const Object* object = GET(Object*, b)) {
    INSN(TypeInsn).profile.record(object->class_id);
    if (!object->type().is_subtype_of(*INSN(TypeInsn).type)) [[unlikely]]
      goto bad_cast;
  } else {
    ++INSN(TypeInsn).profile.nulls;
  }
  NEXT(TypeInsn);
InstanceOf:
  if (const Object* object = GET(Object*, b)) {
    INSN(TypeInsn).profile.record(object->class_id);
    result = to_slot(object->type().is_subtype_of(*INSN(TypeInsn).type));
  } else {
    ++INSN(TypeInsn).profile.nulls;
    result = 0;
  }
  SET(result);
  NEXT(TypeInsn);

MonitorEnter : {
  OBJECT(a);
  SAVE_PC();
  if (!try_enter_thin(thread, object)) enter_monitor(thread, object);
  NEXT(Insn);
}
MonitorExit : {
  OBJECT(a);
  SAVE_PC();
  if (!try_exit_thin(thread, object)) exit_monitor(thread, object);
  NEXT(Insn);
}

CallDirect:
  target = INSN(CallInsn).method;
  CALL();
CallChecked : {
  RECEIVER();
  target = INSN(CallInsn).method;
  CALL();
}
CallEmpty : {
  RECEIVER();
  ++INSN(CallInsn).count;
  if (receiver->type().has(kHasFinalizer) && INSN(CallInsn).method->is_constructor()) [[unlikely]] {
    SAVE_PC();
    make_finalizable(thread, receiver);
  }
  AFTER_CALL();
}
CallVirtual : {
  RECEIVER();
  INSN(CallInsn).profile.record(receiver->class_id);
  target = receiver->type().vtable()[INSN(CallInsn).method->vtable_index];
  CALL();
}
CallInterface : {
  RECEIVER();
  INSN(CallInsn).profile.record(receiver->class_id);
  target = selected_before(receiver->type(), INSN(CallInsn));
  if (target == nullptr) [[unlikely]] {
    SAVE_PC();
    target = &select_through_interface(thread, receiver->type(), INSN(CallInsn));
  }
  CALL();
}
CallSpecialChecked : {
  RECEIVER();
  if (!receiver->type().is_subtype_of(*INSN(CallInsn).named)) [[unlikely]]
    goto bad_receiver;
  target = INSN(CallInsn).method;
  goto call;
}
CallLinked:
  target = INSN(CallInsn).method;
  PASS_ARGUMENTS();
  if (const Ref* appendix = INSN(CallInsn).appendix) callee->registers()[pc->b] = to_slot(*appendix);
  ENTER();
CallBasic : {
  RECEIVER();
  SAVE_PC();
  target = &method_handle_target(thread, basic_target(receiver));
  CALL();
}
CallLinkToSpecial:
  if (from_slot<Ref>(ARGUMENT(0)) == Ref::Null) goto null_pointer;
CallLinkToStatic:
  SAVE_PC();
  target = &MEMBER_ARGUMENT();
  goto call;
CallLinkToVirtual : {
  RECEIVER();
  SAVE_PC();
  INSN(CallInsn).profile.record(receiver->class_id);
  target = &select_method(thread, receiver->type(), MEMBER_ARGUMENT());
}
call:
  CALL();

enter_slowly:
  frame->pc = nullptr;
  // Builtins are frequent, and need none of the preparation.
  if (target->builtin != nullptr && reinterpret_cast<char*>(frame) <= thread.frame_limit) {
    Ref* const handles = thread.handle_top;
    result = target->builtin(thread, frame->registers());
    thread.handle_top = handles;
    if (frame->method->result == Kind::Void) goto ReturnVoid;
    goto return_result;
  }
prepare : {
  target = frame->method;
  callee = frame->caller;
  Slot outcome = 0;
  if (prepare_frame(thread, *frame, outcome)) {
    pc = target->start;
    DISPATCH();
  }
  result = outcome;
}
ran_elsewhere:  // The frame may have been popped and overwritten, so `callee` holds its caller.
  thread.top_frame = frame = callee;
  if (thread.has_exception() || frame->method == nullptr) return result;
  pc = frame->pc;
  if (INSN(CallInsn).result != Kind::Void) REG(pc->a) = result;
  AFTER_CALL();

ReturnVoid:
  result = 0;
  LEAVE();
  AFTER_CALL();
ReturnI:
ReturnL:
ReturnF:
ReturnD:
ReturnA:
  result = REG(pc->a);
return_result:
  LEAVE();
  REG(pc->a) = result;
  AFTER_CALL();
finished:
  return result;

null_pointer:
  SAVE_PC();
  return fail_with(thread, JavaError::NullPointer);
divided_by_zero:
  SAVE_PC();
  return fail_with(thread, JavaError::Arithmetic, "/ by zero");
bad_array_access:
  SAVE_PC();
  return fail_array_access(thread, GET(Array*, b), GET(i32, c));
bad_array_store:
  SAVE_PC();
  return fail_array_store(thread, GET(Object*, a)->type());
bad_cast:
  SAVE_PC();
  return fail_cast(thread, GET(Object*, b)->type(), *INSN(TypeInsn).type);
bad_receiver:
  SAVE_PC();
  raise_bad_receiver(thread, from_slot<Object*>(ARGUMENT(0))->type(), INSN(CallInsn));
}
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace jarhost::vm
