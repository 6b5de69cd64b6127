// Verification by type checking (JVMS §4.10.1): one pass, against the frames that the compiler declared.
#include <algorithm>

#include <fmt/core.h>

#include "core/vm/verifier/instruction_rules.hpp"
#include "core/vm/verifier/stack_map.hpp"

namespace jarhost::vm::verifier {
namespace {

class TypeChecker {
 public:
  explicit TypeChecker(CheckedMethod& method)
      : method_(method),
        frame_(method.entry_frame()),
        declared_(read_stack_map(method, frame_)),
        rules_(method, frame_) {}

  void run() {
    check_local_variable_ranges();
    auto next_declared = declared_.begin();
    bool reachable = true;
    for (const Instruction& instruction : method_.instructions()) {
      method_.move_to(instruction);
      bool locals_changed = !rules_.written_locals().empty();
      if (next_declared != declared_.end() && next_declared->bci == instruction.bci) {
        if (reachable) check_match(frame_.stack, *next_declared, "Instruction type does not match stack map");
        frame_ = next_declared++->frame;
        locals_changed = true;
      } else if (!reachable) {
        method_.fail("Expecting a stack map frame");
      }
      check_handlers(instruction, locals_changed);
      step(instruction);
      reachable = !instruction.info().has(kEndsFlow);
    }
    if (reachable) method_.fail("Control flow falls through code end");
  }

 private:
  void step(const Instruction& instruction) {
    if (instruction.info().pushes == "R" || instruction.opcode == Opcode::Ret) method_.fail("Bad instruction");
    rules_.apply(instruction);
    // A constructor may throw after it has let the object escape, so no handler may take it for uninitialised.
    if (instruction.opcode == Opcode::Invokespecial && !rules_.written_locals().empty())
      check_handlers(instruction, true);
    instruction.for_each_target([&](std::int32_t target) {
      check_match(frame_.stack, declared_at(target), "Inconsistent stackmap frames at branch target");
    });
  }

  const MappedFrame& declared_at(std::uint32_t bci) const {
    const auto found = std::ranges::lower_bound(declared_, bci, {}, &MappedFrame::bci);
    if (found == declared_.end() || found->bci != bci)
      method_.fail(fmt::format("Expecting a stackmap frame at branch target {}", bci));
    return *found;
  }

  void check_handlers(const Instruction& instruction, bool locals_changed) {
    method_.spend_steps(method_.code.handlers.size());
    for (const ExceptionHandler handler : method_.code.handlers) {
      if (instruction.bci < handler.start_pc || instruction.bci >= handler.end_pc) continue;
      if (!locals_changed && instruction.bci != handler.start_pc) continue;
      const Type caught = method_.caught_type(handler);
      check_match({&caught, 1}, declared_at(handler.handler_pc),
                  "Stack map does not match the one at exception handler");
    }
  }

  // Whether the current locals, with `stack`, may flow into a declared frame.
  void check_match(std::span<const Type> stack, const MappedFrame& target, std::string_view problem) {
    const auto mismatch = [&](std::string_view reason) {
      method_.fail(fmt::format("{} {}", problem, target.bci), reason);
    };
    const auto check_slot = [&](Type from, Type to, std::string_view area, std::size_t slot) {
      if (method_.types.is_assignable(from, to)) return;
      mismatch(fmt::format("Type {0} (current frame, {2}[{3}]) is not assignable to {1} (stack map, {2}[{3}])",
                           method_.types.describe(from), method_.types.describe(to), area, slot));
    };
    const Frame& to = target.frame;
    method_.spend_steps(to.locals.size() + to.stack.size());
    if (stack.size() != to.stack.size()) mismatch("Current frame's stack size doesn't match stackmap.");
    for (std::size_t i = 0; i < to.locals.size(); ++i) check_slot(frame_.local(i), to.locals[i], "locals", i);
    for (std::size_t i = 0; i < stack.size(); ++i) check_slot(stack[i], to.stack[i], "stack", i);
    if (frame_.this_uninitialized && !to.this_uninitialized)
      mismatch("Current frame's flags are not assignable to stack map frame's.");
  }

  void check_local_variable_ranges() const {
    for_each_attribute(method_.code.attributes, [&](std::uint16_t name_index, std::span<const std::uint8_t> body) {
      if (method_.pool.utf8(name_index) != "LocalVariableTable") return;
      for (const LocalVariableEntry entry : Rows<LocalVariableEntry>{body.data()}) {
        if (!method_.starts_instruction(entry.start_pc) || !method_.is_boundary(entry.start_pc + entry.length)) {
          method_.fail_format(fmt::format("Illegal local variable table range at {}", entry.start_pc));
        }
      }
    });
  }

  CheckedMethod& method_;
  Frame frame_;
  std::vector<MappedFrame> declared_;
  InstructionRules rules_;
};

}  // namespace

void verify_by_type_checking(CheckedMethod& method) { TypeChecker{method}.run(); }

}  // namespace jarhost::vm::verifier
