#include "core/vm/jit/routines/routine_table.hpp"

#include <algorithm>

#include "core/vm/interpreter/interpreter.hpp"
#include "core/vm/jit/routines/routines.hpp"
#include "core/vm/runtime/exceptions.hpp"

namespace jarhost::vm::jit {
namespace {

const RoutineTable& routine_table() {
  // Never freed: threads may still run while the process exits.
  static const RoutineTable& all = *[] {
    auto* table = new RoutineTable;
    for (const auto add : {add_object_routines, add_array_routines, add_string_routines, add_math_routines,
                           add_big_integer_routines, add_digest_routines, add_cipher_routines})
      add(*table);
    return table;
  }();
  return all;
}

}  // namespace

Slot RoutineTable::run_bytecode(Thread& thread, const Slot* arguments) {
  Method& method = *thread.top_frame->method;
  if (method.is(kAccNative)) raise(thread, JavaError::NullPointer);
  Code& code = *code_of(method);
  push_entry_frame(thread);
  Frame& frame = *push_frame(thread, code);
  std::copy_n(arguments, method.argument_count, frame.registers());
  frame.pc = code.first;
  const Slot result = resume_interpreter(thread);
  raise_if_pending(thread);
  return result;
}

std::span<const Routine> routines() { return routine_table().routines; }

void bind_routines(Class& type) {
  const RoutineTable& table = routine_table();
  for (std::size_t i = 0; i < table.routines.size(); ++i) {
    const Routine& routine = table.routines[i];
    if (routine.holder != type.name) continue;
    Method* method = type.declared_method(routine.name, routine.descriptor);
    if (method != nullptr) method->builtin = table.builtins[i];
  }
}

}  // namespace jarhost::vm::jit
