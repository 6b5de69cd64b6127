// Calls between compiled code and the rest of the VM.
#include <algorithm>
#include <vector>

#include "core/vm/interpreter/interpreter.hpp"
#include "core/vm/interpreter/liveness.hpp"
#include "core/vm/interpreter/reserved_stack.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/jit/runtime/compiled_method.hpp"
#include "core/vm/jit/runtime/convention.hpp"
#include "core/vm/jit/runtime/stubs.hpp"
#include "core/vm/jni/native_calls.hpp"
#include "core/vm/loading/lookup.hpp"
#include "core/vm/runtime/calls.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm::jit {
namespace {

constexpr std::size_t kRegisterArguments = kArgumentRegisters.size();
constexpr std::size_t kFewArguments = kRegisterArguments + kFewStackArguments;

// Closes the gap that the return address leaves between the arguments.
template <class Body>
Slot with_arguments(const Method& method, Slot* registers, Body body) {
  if (method.argument_count <= kRegisterArguments) [[likely]]
    return body(registers);
  auto* all = static_cast<Slot*>(__builtin_alloca(method.argument_count * sizeof(Slot)));
  std::copy_n(registers, kRegisterArguments, all);
  std::copy_n(registers + kRegisterArguments + 1, method.argument_count - kRegisterArguments, all + kRegisterArguments);
  return body(all);
}

void pop_entry_frame(Thread& thread, const Frame& entry) {
  thread.top_frame = entry.caller;
  thread.compiled_exit = entry.saved_compiled_exit;
}

// A builtin or a JNI function needs a frame for its arguments, but no interpreter.
Slot call_foreign(Thread& thread, Method& method, const Slot* arguments) {
  Frame* entry = push_entry_frame(thread);
  auto* frame = thread.top_frame = new (entry + 1) Frame{entry, &method, {nullptr}};
  for (unsigned i = 0; i < method.argument_count; ++i) frame->registers()[i] = arguments[i];
  const Slot result = method.builtin != nullptr ? call_runtime(thread, method.builtin, frame->registers())
                                                : call_native(thread, method, frame->registers());
  pop_entry_frame(thread, *entry);
  return result;
}

bool is_ready_and_foreign(const Thread& thread, const Method& method) {
  return (method.builtin != nullptr || method.is(kAccNative)) && method.holder->is_initialized() &&
         reinterpret_cast<char*>(thread.top_frame) < thread.frame_limit &&
         thread.requests.load(std::memory_order_relaxed) == 0;
}

// The arguments are roots meanwhile.
Slot poll_and_call(Thread& thread, Method& method, Slot* arguments) {
  const Frame* entry = push_entry_frame(thread);
  Code& code = *method.code.load(std::memory_order_relaxed);
  Frame& frame = *push_frame(thread, code);
  std::copy_n(arguments, method.argument_count, frame.registers());
  frame.pc = code.first;
  poll_safepoint(thread);
  // The interpreter delivers asynchronous exceptions.
  if (thread.requests.load(std::memory_order_relaxed) != 0) return resume_interpreter(thread);
  // A reference that is never read may not have been updated.
  const LiveRegisters live = live_before(code, code.first);
  for (unsigned i = 0; i < method.argument_count; ++i) arguments[i] = live.is_live(i) ? frame.registers()[i] : 0;
  pop_entry_frame(thread, *entry);
  return invoke_leaving_exception(thread, method, arguments);
}

}  // namespace

const void* interpreter_bridge() { return code_pointer(kInterpreterBridge); }

Slot call_compiled(Thread& thread, Method& method, const Slot* arguments) noexcept {
  const auto* code = static_cast<const CompiledMethod*>(method.compiled.load(std::memory_order_acquire));
  if (code == nullptr) [[unlikely]] {
    // Another thread has just retired it. The arguments may lie where the new frames will.
    const std::vector<Slot> kept(arguments, arguments + method.argument_count);
    return invoke_leaving_exception(thread, method, kept.data());
  }
  const Stubs::Enter enter = method.argument_count <= kFewArguments ? stubs.enter_few : stubs.enter_many;
  return enter(&thread, code->entry_from_interpreter(), arguments, &method);
}

std::optional<Slot> try_replace_frame(Thread& thread, Frame& frame) noexcept {
  const CompiledMethod* code = find_loop_code(frame.pc->as<LoopInsn>());
  if (code == nullptr) return std::nullopt;
  thread.top_frame = frame.caller;
  return stubs.enter_few(&thread, code->entry_from_interpreter(), frame.registers(), frame.registers());
}

Slot call_from_compiled(Thread& thread, Method& method, Slot* registers) noexcept {
  return with_arguments(method, registers, [&](const Slot* arguments) {
    const Kind result = method.result;
    return clean_value(is_ready_and_foreign(thread, method) ? call_foreign(thread, method, arguments)
                                                            : invoke_leaving_exception(thread, method, arguments),
                       result);
  });
}

Slot select_and_call(Thread& thread, Method& resolved, Slot* registers) noexcept {
  try {
    Class& receiver = from_slot<Object*>(registers[0])->type();
    if (!receiver.is_subtype_of(*resolved.holder)) raise_not_implemented(thread, receiver, *resolved.holder);
    // Selection reaches a safepoint only to raise.
    return call_from_compiled(thread, select_method(thread, receiver, resolved), registers);
  } catch (const JavaThrow&) {
    return 0;
  }
}

Slot check_and_call(Thread& thread, Method& method, Slot* registers) noexcept {
  // The interpreter decides whether that is an overflow.
  if (is_stack_used_up(thread)) return call_from_compiled(thread, method, registers);
  return with_arguments(method, registers, [&](Slot* arguments) {
    const Kind result = method.result;
    return clean_value(poll_and_call(thread, method, arguments), result);
  });
}

Slot call_runtime(Thread& thread, Builtin function, Slot* arguments) noexcept {
  const HandleScope scope{thread};
  try {
    return function(thread, arguments);
  } catch (const JavaThrow&) {
    return 0;
  }
}

}  // namespace jarhost::vm::jit
