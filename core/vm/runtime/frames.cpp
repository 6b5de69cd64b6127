#include "core/vm/runtime/frames.hpp"

#include "core/vm/base/text.hpp"
#include "core/vm/interpreter/liveness.hpp"
#include "core/vm/jit/jit.hpp"

namespace jarhost::vm {
namespace {

// Each visitor returns false to end the walk.
template <class Interpreted, class Compiled>
void walk_stack(Thread& thread, Interpreted interpreted, Compiled compiled) {
  if (thread.compiled_exit != nullptr && !compiled(thread.compiled_exit)) return;
  for (Frame* frame = thread.top_frame; frame != nullptr; frame = frame->caller) {
    if (frame->method != nullptr) {
      if (!interpreted(*frame)) return;
    } else if (frame->saved_compiled_exit != nullptr && !compiled(frame->saved_compiled_exit)) {
      return;
    }
  }
}

void visit_registers(Frame& frame, RootVisitor visit) {
  const auto visit_register = [&](std::size_t reg) { visit(*reinterpret_cast<Ref*>(frame.registers() + reg)); };
  if (frame.pc == nullptr) {
    frame.method->for_each_argument([&](unsigned position, Kind kind) {
      if (kind == Kind::Reference) visit_register(position);
    });
    return;
  }
  const std::span<const u64> words = live_before(*frame.method->code, frame.pc).references;
  for (std::size_t word = 0; word < words.size(); ++word) {
    for (u64 bits = words[word]; bits != 0; bits &= bits - 1) visit_register(word * 64 + std::countr_zero(bits));
  }
}

// The callee has its own copies, and the caller's would keep alive what the callee has let go of.
void clear_passed_arguments(Frame& frame) {
  if (frame.pc == nullptr || op_info(frame.pc->op).format != Format::Call) return;
  Code& code = *frame.method->code;
  for_each_use(code, *frame.pc, [&](u16 reg, Kind kind) {
    if (kind == Kind::Reference && frame.registers()[reg] != 0 && !is_needed_after(code, frame.pc, reg))
      frame.registers()[reg] = 0;
  });
}

std::string describe_place(const Activation& activation) {
  const Method& method = *activation.method;
  const Class& holder = *method.holder;
  if (method.is(kAccNative)) return "Native Method";
  const auto file = source_file(holder.pool, holder.attributes);
  if (!file) return "Unknown Source";
  const int line = activation.pc == nullptr
                       ? -1
                       : line_number(holder.pool, *code_attribute(holder.pool, method.attributes), activation.bci());
  return line < 0 ? std::string{*file} : fmt::format("{}:{}", *file, line);
}

}  // namespace

i32 Activation::bci() const { return pc == nullptr ? -1 : static_cast<i32>(method->code.load()->bci_of(pc)); }

void for_each_activation(Thread& thread, FunctionRef<bool(const Activation&)> visit) {
  const auto has_begun = [](const Frame& frame) {
    return frame.pc != nullptr || frame.method->is(kAccNative) || frame.method->builtin != nullptr;
  };
  walk_stack(
      thread,
      [&](Frame& frame) {
        return !has_begun(frame) || visit({frame.method, frame.pc});
      },
      [&](void* exit) { return jit::for_each_activation(exit, visit); });
}

void visit_frame_roots(Thread& thread, RootVisitor visit) {
  // A frame's call is under way if a method's frame lies right above it, rather than an entry from the VM.
  bool is_calling = thread.compiled_exit != nullptr;
  for (Frame* frame = thread.top_frame; frame != nullptr; frame = frame->caller) {
    if (is_calling && frame->method != nullptr) clear_passed_arguments(*frame);
    is_calling = frame->method != nullptr || frame->saved_compiled_exit != nullptr;
  }
  walk_stack(
      thread,
      [&](Frame& frame) {
        // Running code keeps its class. The loader owns the real cell, so the visitor gets a copy.
        if (!frame.method->holder->has(kTrustedClass) || frame.method->holder->has(kHiddenClass)) {
          Ref mirror = frame.method->holder->mirror_ref;
          visit(mirror);
        }
        visit_registers(frame, visit);
        return true;
      },
      [&](void* exit) {
        jit::visit_frame_roots(exit, visit);
        return true;
      });
}

std::string describe_stack(Thread& thread) {
  std::string text;
  for_each_activation(thread, [&](const Activation& activation) {
    text += fmt::format("\tat {}.{}({})\n", activation.method->holder->java_name(), activation.method->name,
                        describe_place(activation));
    return true;
  });
  return text;
}

}  // namespace jarhost::vm
