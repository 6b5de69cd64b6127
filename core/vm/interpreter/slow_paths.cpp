#include "core/vm/interpreter/slow_paths.hpp"

#include <cstdio>

#include "core/vm/base/options.hpp"
#include "core/vm/control/stopping.hpp"
#include "core/vm/heap/heap.hpp"
#include "core/vm/interpreter/reserved_stack.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/jni/native_calls.hpp"
#include "core/vm/loading/linking.hpp"
#include "core/vm/loading/lookup.hpp"
#include "core/vm/loading/modules.hpp"
#include "core/vm/loading/resolution.hpp"
#include "core/vm/runtime/async_exceptions.hpp"
#include "core/vm/runtime/exceptions.hpp"

namespace jarhost::vm {
namespace {

bool may_enter_compiled(const Thread& thread, const Method& method) {
  return method.compiled.load(std::memory_order_acquire) != nullptr && !thread.interpret_only;
}

// The message names the method that the caller asked for, as well as the one selected.
[[noreturn]] void raise_abstract_call(Thread& thread, Frame& frame) {
  Method* resolved = frame.method;
  for_each_activation(thread, [&](const Activation& caller) {
    if (caller.pc != nullptr && caller.pc->op == Op::InvokeVirtual) {
      auto* named = already_resolved<Method>(*caller.method->holder, caller.pc->c);
      if (named != nullptr && named->matches(*resolved)) resolved = named;
    }
    return false;
  });
  select_method(thread, from_slot<Object*>(frame.registers()[0])->type(), *resolved);
  raise(thread, JavaError::AbstractMethod, fmt::format("'{}'", describe(*frame.method)));
}

Array* new_nested_arrays(Thread& thread, Class& array_type, std::span<const i32> lengths) {
  const HandleScope scope{thread};
  const Handle outer = thread.hold(new_array(thread, array_type, lengths[0]));
  for (i32 i = 0; lengths.size() > 1 && i < lengths[0]; ++i) {
    const Array* inner = new_nested_arrays(thread, *array_type.component, lengths.subspan(1));
    outer.array()->set(i, inner);
  }
  return outer.array();
}

}  // namespace

bool prepare_frame(Thread& thread, Frame& frame, Slot& result) {
  Method& method = *frame.method;
  const bool is_in_reserve = is_stack_used_up(thread);
  if (is_in_reserve) require_reserved_stack(thread);
  const bool is_closed = method.holder->home->revoked.load(std::memory_order_relaxed);
  if (is_closed) refuse_entry(thread, method);
  // A static method is not let in directly until its class is ready, since another thread would have to wait.
  const bool is_ready = !method.is_static() || method.holder->is_initialized();
  if (!is_ready) run_initialization(thread, *method.holder);
  if (thread.requests.load(std::memory_order_relaxed) != 0) serve_requests(thread);

  if (method.builtin != nullptr) {
    const HandleScope scope{thread};
    result = method.builtin(thread, frame.registers());
    return false;
  }
  if (method.is(kAccNative | kAccAbstract)) {
    if (method.is(kAccAbstract)) raise_abstract_call(thread, frame);
    result = call_native(thread, method, frame.registers());
    return false;
  }
  if (is_in_reserve || !may_enter_compiled(thread, method)) {
    Code* code = code_of(method);
    if (code == nullptr) raise(thread, JavaError::Verify, fmt::format("'{}' is too complex to run", describe(method)));
    if (method.countdown > 0 || !is_ready || is_closed || is_in_reserve || method.compiled.load() != nullptr)
      return true;
    const i32 refill = jit::method_is_warm(thread, *code);
    code->invocations += refill;
    method.countdown = refill;
    if (!may_enter_compiled(thread, method)) return true;
    method.countdown = 0;
  }
  thread.top_frame = frame.caller;
  result = jit::call_compiled(thread, method, frame.registers());
  return false;
}

bool pass_loop(Thread& thread, Frame& frame, Slot& result) {
  if (thread.requests.load(std::memory_order_relaxed) != 0) serve_requests(thread);
  auto& loop = frame.pc->as<LoopInsn>();
  if (loop.countdown >= 0) return true;
  const i32 refill = jit::loop_is_warm(thread, *frame.method->code, loop);
  loop.iterations += refill;
  loop.countdown = refill;
  if (thread.interpret_only) return true;
  const std::optional<Slot> outcome = jit::try_replace_frame(thread, frame);
  result = outcome.value_or(0);
  return !outcome;
}

Slot fail_with(Thread& thread, JavaError error, std::string_view message) {
  thread.exception = encode(new_exception(thread, error_class(thread, error), message));
  return 0;
}

Slot fail_array_access(Thread& thread, const Array* array, i32 index) {
  if (array == nullptr) return fail_with(thread, JavaError::NullPointer);
  return fail_with(thread, JavaError::ArrayIndexOutOfBounds, describe_bad_index(index, array->length));
}

Slot fail_array_store(Thread& thread, const Class& value) {
  return fail_with(thread, JavaError::ArrayStore, value.java_name());
}

Slot fail_cast(Thread& thread, const Class& actual, const Class& wanted) {
  return fail_with(thread, JavaError::ClassCast,
                   fmt::format("class {} cannot be cast to class {} ({})", actual.java_name(), wanted.java_name(),
                               describe_locations(actual, wanted)));
}

void raise_bad_receiver(Thread& thread, const Class& receiver, const CallInsn& call) {
  if (call.op != Op::InvokeSpecial) raise_not_implemented(thread, receiver, *call.named);
  raise(thread, JavaError::IllegalAccess,
        fmt::format("Receiver class {} must be the current class or a subtype of interface {}", receiver.java_name(),
                    call.named->java_name()));
}

Method& select_through_interface(Thread& thread, Class& receiver, const CallInsn& call) {
  if (!receiver.is_subtype_of(*call.named)) raise_not_implemented(thread, receiver, *call.named);
  return select_method(thread, receiver, *call.method);
}

Method& method_handle_target(Thread& thread, MethodId id) {
  Method* method = method_at(id);
  if (method == nullptr) raise_revoked(thread, holder_of(id));
  return *method;
}

Array* new_multi_array(Thread& thread, Class& array_type, std::span<const i32> lengths) {
  for (const i32 length : lengths) {
    if (length < 0) raise(thread, JavaError::NegativeArraySize, std::to_string(length));
  }
  return new_nested_arrays(thread, array_type, lengths);
}

void trace_instruction(const Frame& frame, const Insn& insn) {
  const std::string name = fmt::format("{}.{}", frame.method->holder->java_name(), frame.method->name);
  if (name.find(vm_options.trace_methods) == std::string::npos) return;
  const Code& code = *frame.method->code;
  std::string values;
  for_each_use(code, insn, [&](u16 reg, Kind kind) {
    const Slot value = const_cast<Frame&>(frame).registers()[reg];
    values += fmt::format(" {:#x}", size_of(kind) == 8 ? value : static_cast<u32>(value));
  });
  fmt::print(stderr, "{} @{} {} ;{}\n", name, code.bci_of(&insn), disassemble(code, insn), values);
}

}  // namespace jarhost::vm
