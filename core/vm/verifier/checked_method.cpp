#include "core/vm/verifier/checked_method.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/vm/classfile/descriptors.hpp"

namespace jarhost::vm::verifier {
namespace {

constexpr std::size_t kMaxSteps = std::size_t{1} << 30;
constexpr std::size_t kMaxTypesStored = std::size_t{1} << 25;

}  // namespace

CheckedMethod::CheckedMethod(const ClassFile& file, const MemberInfo& method, const CodeAttribute& code,
                             TypeSystem& types)
    : file(file),
      pool(file.pool()),
      code(code),
      name(pool.utf8(method.name_index)),
      descriptor(pool.utf8(method.descriptor_index)),
      types(types),
      is_static_((method.flags & kAccStatic) != 0) {
  decode();
  // Dead code too: the interpreter pre-decodes all of it.
  for (const Instruction& instruction : instructions_) {
    move_to(instruction);
    check_operands(instruction);
  }
  current_ = nullptr;
  check_handlers();
}

void CheckedMethod::fail(std::string_view problem, std::string_view reason) const {
  std::string message =
      fmt::format("{}\nException Details:\n  Location:\n    {}.{}{}", problem, file.name(), name, descriptor);
  if (current_ != nullptr) message += fmt::format(" @{}: {}", current_->bci, current_->info().mnemonic);
  if (!reason.empty()) message += fmt::format("\n  Reason:\n    {}", reason);
  throw VerifyFailure{VerifyFailure::Kind::Verify, message + '\n'};
}

void CheckedMethod::fail_format(std::string_view problem) const {
  throw VerifyFailure{VerifyFailure::Kind::ClassFormat,
                      fmt::format("{} in method {}.{}{}", problem, file.name(), name, descriptor)};
}

void CheckedMethod::spend_steps(std::size_t steps) {
  steps_ += steps;
  if (steps_ > kMaxSteps) fail("Method is too complex to verify");
}

void CheckedMethod::spend_memory(std::size_t types_stored) {
  types_stored_ += types_stored;
  if (types_stored_ > kMaxTypesStored) fail("Method is too large to verify");
}

Frame CheckedMethod::entry_frame() const {
  Frame frame;
  if (!is_static_) {
    frame.this_uninitialized = name == "<init>" && file.super_class != 0;
    frame.locals.push_back(frame.this_uninitialized ? kUninitializedThis : types.current_class());
  }
  for (const std::string_view parameter : Parameters{descriptor}) {
    const Type type = frame.locals.emplace_back(types.of_descriptor(parameter));
    if (type.is_wide()) frame.locals.push_back(type.second_half());
  }
  return frame;
}

Type CheckedMethod::caught_type(const ExceptionHandler& handler) const {
  return handler.catch_type == 0 ? kThrowable : types.named(pool.class_name(handler.catch_type));
}

void CheckedMethod::decode() {
  positions_.resize(code.bytes.size());
  instructions_.reserve(code.bytes.size() / 2 + 1);
  for (std::uint32_t bci = 0; bci < code.bytes.size(); bci = instructions_.back().next_bci()) {
    const std::optional<Instruction> instruction = try_decode_instruction(code.bytes, bci);
    if (!instruction)
      fail("Bad instruction", fmt::format("Opcode {:#x} at {} is unknown or malformed.", code.bytes[bci], bci));
    instructions_.push_back(*instruction);
    positions_[bci] = static_cast<std::uint16_t>(instructions_.size());
  }
}

void CheckedMethod::check_operands(const Instruction& instruction) const {
  const OpcodeInfo& info = instruction.info();
  instruction.for_each_target([&](std::int32_t target) {
    if (!starts_instruction(static_cast<std::uint32_t>(target))) fail("Illegal target of jump or branch");
  });
  if (info.operands == Operands::Local || info.operands == Operands::ImplicitLocal ||
      info.operands == Operands::Increment) {
    const std::string_view value = info.has(kLoadsLocal) ? info.pushes : info.pops;
    if (instruction.index + (value.empty() ? 1 : slots_of(value[0])) > code.max_locals)
      fail("Illegal local variable number");
  }
  if (instruction.is_switch()) check_switch(instruction);
  if (info.has(kInvokes)) check_call(instruction);
  switch (instruction.opcode) {
    case Opcode::Ldc:
    case Opcode::LdcW:
    case Opcode::Ldc2W: check_constant(instruction); break;
    case Opcode::Getstatic:
    case Opcode::Putstatic:
    case Opcode::Getfield:
    case Opcode::Putfield:
      expect_constant(instruction, pool.tag(instruction.index) == ConstantTag::Fieldref);
      if (pool.member_ref(instruction.index).class_name[0] == '[')
        fail("Expecting reference to class, not to an array");
      break;
    case Opcode::New:
    case Opcode::Anewarray:
    case Opcode::Multianewarray:
    case Opcode::Checkcast:
    case Opcode::Instanceof: check_class_operand(instruction); break;
    case Opcode::Newarray:
      if (newarray_element(instruction.value) == '\0') fail("Illegal primitive array type");
      break;
    default: break;
  }
}

void CheckedMethod::check_switch(const Instruction& instruction) const {
  for (std::uint32_t padding = instruction.bci + 1; padding % 4 != 0 && file.major_version < 51; ++padding) {
    if (code.bytes[padding] != 0) fail("Nonzero padding byte in lookupswitch or tableswitch");
  }
  for (std::uint32_t i = 1; i < instruction.case_count; ++i) {
    if (instruction.switch_case(i - 1).key >= instruction.switch_case(i).key) fail("Bad lookupswitch instruction");
  }
}

void CheckedMethod::expect_constant(const Instruction& instruction, bool fits) const {
  if (!fits)
    fail(
        fmt::format("Illegal type at constant pool entry {} in class {}", instruction.index, dotted_name(file.name())));
}

void CheckedMethod::check_constant(const Instruction& instruction) const {
  int slots = 0;
  switch (pool.tag(instruction.index)) {
    case ConstantTag::Integer:
    case ConstantTag::Float:
    case ConstantTag::String:
    case ConstantTag::MethodHandle:
    case ConstantTag::MethodType: slots = 1; break;
    case ConstantTag::Class: slots = file.major_version >= 49 ? 1 : 0; break;
    case ConstantTag::Long:
    case ConstantTag::Double: slots = 2; break;
    case ConstantTag::Dynamic: slots = slots_of(pool.dynamic(instruction.index).descriptor[0]); break;
    default: break;
  }
  expect_constant(instruction, slots == (instruction.opcode == Opcode::Ldc2W ? 2 : 1));
}

void CheckedMethod::check_call(const Instruction& instruction) const {
  const Opcode opcode = instruction.opcode;
  const ConstantTag tag = pool.tag(instruction.index);
  switch (opcode) {
    case Opcode::Invokedynamic: expect_constant(instruction, tag == ConstantTag::InvokeDynamic); break;
    case Opcode::Invokeinterface: expect_constant(instruction, tag == ConstantTag::InterfaceMethodref); break;
    case Opcode::Invokevirtual: expect_constant(instruction, tag == ConstantTag::Methodref); break;
    default:
      expect_constant(instruction, tag == ConstantTag::Methodref ||
                                       (tag == ConstantTag::InterfaceMethodref && file.major_version >= 52));
  }
  const NameAndType callee = pool.name_and_type(pool.second_index(instruction.index));
  if (callee.name[0] == '<' && (opcode != Opcode::Invokespecial || callee.name != "<init>"))
    fail("Illegal call to internal method");
  if (opcode == Opcode::Invokeinterface) {
    if (instruction.value != parameter_slots(callee.descriptor) + 1)
      fail("Inconsistent args count operand in invokeinterface");
    if (code.bytes[instruction.bci + 4] != 0) fail("Fourth operand byte of invokeinterface must be zero");
  }
  if (opcode == Opcode::Invokedynamic && load_u2(&code.bytes[instruction.bci + 3]) != 0) {
    fail("Third and fourth operand bytes of invokedynamic must be zero");
  }
}

void CheckedMethod::check_class_operand(const Instruction& instruction) const {
  expect_constant(instruction, pool.tag(instruction.index) == ConstantTag::Class);
  const auto dimensions = static_cast<std::int32_t>(pool.class_name(instruction.index).find_first_not_of('['));
  if (instruction.opcode == Opcode::New && dimensions != 0) fail("Illegal new instruction");
  if (instruction.opcode == Opcode::Anewarray && dimensions == kMaxArrayDimensions) {
    fail("Illegal anewarray instruction, array has more than 255 dimensions");
  }
  if (instruction.opcode == Opcode::Multianewarray && (instruction.value == 0 || instruction.value > dimensions)) {
    fail(fmt::format("Illegal dimension in multianewarray instruction: {}", instruction.value));
  }
}

void CheckedMethod::check_handlers() const {
  for (const ExceptionHandler handler : code.handlers) {
    if (!starts_instruction(handler.start_pc))
      fail_format(fmt::format("Illegal exception table start_pc {}", handler.start_pc));
    if (!is_boundary(handler.end_pc)) fail_format(fmt::format("Illegal exception table end_pc {}", handler.end_pc));
    if (!starts_instruction(handler.handler_pc))
      fail_format(fmt::format("Illegal exception table handler_pc {}", handler.handler_pc));
    if (code.max_stack == 0) fail("Operand stack overflow", "An exception handler needs one slot.");
    if (!types.is_assignable(caught_type(handler), kThrowable)) {
      fail(fmt::format("Catch type is not a subclass of Throwable in exception handler {}", handler.handler_pc));
    }
  }
}

}  // namespace jarhost::vm::verifier
