#include "core/vm/verifier/instruction_rules.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "core/vm/classfile/descriptors.hpp"

namespace jarhost::vm::verifier {
namespace {

constexpr bool is_between(Opcode opcode, Opcode first, Opcode last) { return opcode >= first && opcode <= last; }
constexpr int opcode_distance(Opcode from, Opcode to) { return static_cast<int>(to) - static_cast<int>(from); }

}  // namespace

void InstructionRules::push(Type type) {
  frame_.stack.push_back(type);
  if (type.is_wide()) frame_.stack.push_back(type.second_half());
  if (frame_.stack.size() > method_.code.max_stack) method_.fail("Operand stack overflow", "Exceeded max stack size.");
}

Type InstructionRules::pop_slot() {
  if (frame_.stack.empty()) method_.fail("Operand stack underflow", "Attempt to pop empty stack.");
  const Type type = frame_.stack.back();
  frame_.stack.pop_back();
  return type;
}

void InstructionRules::fail_operand(Type found, std::string_view expected) const {
  method_.fail("Bad type on operand stack",
               fmt::format("Type {} is not assignable to {}", types_.describe(found), expected));
}

Type InstructionRules::pop(Type expected) {
  if (expected.is_wide()) pop(expected.second_half());
  const Type found = pop_slot();
  if (!types_.is_assignable(found, expected)) fail_operand(found, types_.describe(expected));
  return found;
}

Type InstructionRules::pop_any_reference() {
  const Type found = pop_slot();
  if (!found.is_any_reference()) fail_operand(found, "reference type");
  return found;
}

// `element` is a descriptor letter, 'A' for any reference, or 0 for anything.
Type InstructionRules::pop_array(char element) {
  const Type found = pop_slot();
  if (found == kNull) return found;
  if (!types_.is_array(found)) fail_operand(found, "an array type");
  const char actual = types_.is_reference_array(found) ? 'A' : types_.name_of(found)[1];
  if (element != '\0' && element != (actual == 'Z' ? 'B' : actual))
    fail_operand(found, "this instruction's array type");
  return found;
}

void InstructionRules::write_local(std::size_t slot, Type type) {
  if (slot >= frame_.locals.size()) {
    method_.spend_steps(slot - frame_.locals.size());
    frame_.locals.resize(slot + 1);
  }
  frame_.locals[slot] = type;
  written_.push_back(static_cast<std::uint16_t>(slot));
}

Type InstructionRules::class_operand(const Instruction& instruction) {
  return types_.named(method_.pool.class_name(instruction.index));
}

void InstructionRules::apply(const Instruction& instruction) {
  written_.clear();
  const Opcode opcode = instruction.opcode;
  const OpcodeInfo& info = instruction.info();
  if (info.has(kLoadsLocal)) return load(instruction.index, info.pushes[0]);
  if (info.has(kStoresLocal)) return store(instruction.index, info.pops[0]);
  if (info.has(kInvokes)) return invoke(instruction);
  if (info.has(kReturns)) return leave_method(instruction);
  if (is_between(opcode, Opcode::Getstatic, Opcode::Putfield)) return access_field(instruction);
  if (is_between(opcode, Opcode::Ldc, Opcode::Ldc2W)) return load_constant(instruction.index);
  if (is_between(opcode, Opcode::Pop, Opcode::Swap)) return shuffle_stack(opcode);
  if (is_between(opcode, Opcode::Iaload, Opcode::Saload) || is_between(opcode, Opcode::Iastore, Opcode::Sastore)) {
    return access_array(instruction);
  }
  switch (opcode) {
    case Opcode::AconstNull: return push(kNull);
    case Opcode::Iinc:
      if (frame_.local(instruction.index) != kInt) method_.fail("Bad local variable type");
      return;
    case Opcode::Jsr:
    case Opcode::JsrW: return push({Type::Kind::ReturnAddress, static_cast<std::uint32_t>(instruction.target)});
    case Opcode::New: return push({Type::Kind::Uninitialized, instruction.bci});
    case Opcode::Newarray: {
      static constexpr std::string_view kArrays = "[Z[C[F[D[B[S[I[J";
      pop(kInt);
      return push(types_.named(kArrays.substr(kArrays.find(newarray_element(instruction.value)) - 1, 2)));
    }
    case Opcode::Anewarray: pop(kInt); return push(types_.array_of(class_operand(instruction)));
    case Opcode::Multianewarray:
      for (int left = instruction.value; left > 0; --left) pop(kInt);
      return push(class_operand(instruction));
    case Opcode::Arraylength: pop_array('\0'); return push(kInt);
    case Opcode::Athrow: pop(kThrowable); return;
    case Opcode::Checkcast: pop(kObject); return push(class_operand(instruction));
    case Opcode::Instanceof: pop(kObject); return push(kInt);
    default: return apply_table_row(instruction);
  }
}

void InstructionRules::apply_table_row(const Instruction& instruction) {
  const OpcodeInfo& info = instruction.info();
  for (std::size_t i = info.pops.size(); i-- > 0;) {
    info.pops[i] == 'A' ? pop_any_reference() : pop(types_.of_descriptor(info.pops.substr(i)));
  }
  if (!info.pushes.empty()) push(types_.of_descriptor(info.pushes));
}

void InstructionRules::load(std::uint16_t slot, char letter) {
  const Type found = frame_.local(slot);
  const bool fits = letter == 'A' ? found.is_any_reference() : found == types_.of_descriptor({&letter, 1});
  if (!fits || (found.is_wide() && frame_.local(slot + 1) != found.second_half())) {
    method_.fail("Bad local variable type", fmt::format("Local {} holds type {}", slot, types_.describe(found)));
  }
  push(found);
}

void InstructionRules::store(std::uint16_t slot, char letter) {
  Type type;
  if (letter != 'A') {
    type = pop(types_.of_descriptor({&letter, 1}));
  } else {
    const bool is_address = !frame_.stack.empty() && frame_.stack.back().kind == Type::Kind::ReturnAddress;
    type = is_address ? pop_slot() : pop_any_reference();
  }
  // Overwriting either half of a long or a double ruins the other.
  const std::size_t last = slot + (type.is_wide() ? 1 : 0);
  if (frame_.local(slot).is_second_half()) write_local(slot - 1, kTop);
  if (frame_.local(last).is_wide()) write_local(last + 1, kTop);
  write_local(slot, type);
  if (type.is_wide()) write_local(last, type.second_half());
}

void InstructionRules::access_array(const Instruction& instruction) {
  const bool stores = instruction.opcode >= Opcode::Iastore;
  const char letter = "IJFDABCS"[opcode_distance(stores ? Opcode::Iastore : Opcode::Iaload, instruction.opcode)];
  const Type value = letter == 'A' ? kObject : types_.of_descriptor({&letter, 1});
  if (stores) pop(value);
  pop(kInt);
  const Type array = pop_array(letter);
  if (stores) return;
  if (letter != 'A') return push(value);
  push(array == kNull ? kNull : types_.element_of(array));
}

// The top `depth` slots must be whole values.
void InstructionRules::check_value_starts_at(std::size_t depth) const {
  if (depth > frame_.stack.size()) method_.fail("Operand stack underflow", "Attempt to pop empty stack.");
  const auto first = frame_.stack.end() - static_cast<std::ptrdiff_t>(depth);
  if (first->is_second_half()) fail_operand(*first, "category1 type");
  if (std::find(first, frame_.stack.end(), kTop) != frame_.stack.end()) fail_operand(kTop, "any value");
}

void InstructionRules::shuffle_stack(Opcode opcode) {
  std::vector<Type>& stack = frame_.stack;
  if (opcode == Opcode::Swap) {
    check_value_starts_at(1);
    check_value_starts_at(2);
    return std::iter_swap(stack.end() - 1, stack.end() - 2);
  }
  if (opcode <= Opcode::Pop2) {
    const std::size_t count = opcode == Opcode::Pop ? 1 : 2;
    check_value_starts_at(count);
    return stack.resize(stack.size() - count);
  }
  const int count = opcode_distance(Opcode::Dup, opcode) / 3 + 1;
  const int depth = count + opcode_distance(Opcode::Dup, opcode) % 3;
  check_value_starts_at(count);
  check_value_starts_at(depth);
  for (int i = 0; i < count; ++i) push(kTop);
  std::copy(stack.end() - 2 * count, stack.end() - count, stack.end() - count);
  std::rotate(stack.end() - count - depth, stack.end() - count, stack.end());
}

void InstructionRules::load_constant(std::uint16_t index) {
  switch (method_.pool.tag(index)) {
    case ConstantTag::Integer: return push(kInt);
    case ConstantTag::Float: return push(kFloat);
    case ConstantTag::Long: return push(kLong);
    case ConstantTag::Double: return push(kDouble);
    case ConstantTag::String: return push(types_.named("java/lang/String"));
    case ConstantTag::Class: return push(types_.named("java/lang/Class"));
    case ConstantTag::MethodHandle: return push(types_.named("java/lang/invoke/MethodHandle"));
    case ConstantTag::MethodType: return push(types_.named("java/lang/invoke/MethodType"));
    default: return push(types_.of_descriptor(method_.pool.dynamic(index).descriptor));
  }
}

void InstructionRules::leave_method(const Instruction& instruction) {
  const std::string_view declared = return_descriptor(method_.descriptor);
  const std::string_view popped = instruction.info().pops;
  if (popped.empty()) {
    if (declared != "V") method_.fail("Method expects a return value");
    if (frame_.this_uninitialized) method_.fail("Constructor must call super() or this() before return");
    return;
  }
  if (declared == "V") method_.fail("Method does not expect a return value");
  const Type found = popped == "A" ? pop_any_reference() : pop(types_.of_descriptor(popped));
  const Type expected = types_.of_descriptor(declared);
  if (!types_.is_assignable(found, expected)) {
    method_.fail("Bad return type",
                 fmt::format("Type {} is not assignable to {}", types_.describe(found), types_.describe(expected)));
  }
}

void InstructionRules::access_field(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const MemberRef field = method_.pool.member_ref(instruction.index);
  const Type value = types_.of_descriptor(field.descriptor);
  const bool writes = opcode == Opcode::Putstatic || opcode == Opcode::Putfield;
  if (writes) pop(value);
  if (opcode >= Opcode::Getfield) {
    const auto is_the_field = [&](const MemberInfo& declared) {
      return method_.pool.utf8(declared.name_index) == field.name &&
             method_.pool.utf8(declared.descriptor_index) == field.descriptor;
    };
    // A constructor may set its own class's fields before it calls super().
    if (writes && !frame_.stack.empty() && frame_.stack.back() == kUninitializedThis &&
        field.class_name == method_.file.name() && std::ranges::any_of(method_.file.fields, is_the_field)) {
      pop_slot();
    } else {
      check_protected(field, pop(types_.named(field.class_name)), instruction.info().mnemonic);
    }
  }
  if (!writes) push(value);
}

void InstructionRules::invoke(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const NameAndType callee = method_.pool.name_and_type(method_.pool.second_index(instruction.index));
  arguments_.clear();
  auto parameter = Parameters{callee.descriptor}.begin();
  for (; parameter != Parameters::end(); ++parameter) arguments_.push_back(types_.of_descriptor(*parameter));
  std::for_each(arguments_.rbegin(), arguments_.rend(), [&](Type argument) { pop(argument); });
  method_.spend_steps(callee.descriptor.size());

  if (opcode != Opcode::Invokestatic && opcode != Opcode::Invokedynamic) {
    const MemberRef member = method_.pool.member_ref(instruction.index);
    if (callee.name == "<init>") return initialize(member);
    const Type owner = types_.named(member.class_name);
    if (opcode == Opcode::Invokespecial) check_special_owner(instruction.index, owner);
    const Type receiver = pop(opcode == Opcode::Invokespecial ? types_.current_class() : owner);
    // Arrays make Object's protected clone() public.
    if (opcode == Opcode::Invokevirtual && !(types_.is_array(receiver) && callee.name == "clone")) {
      check_protected(member, receiver, "invokevirtual");
    }
  }
  const std::string_view result = parameter.rest().substr(1);
  if (result != "V") push(types_.of_descriptor(result));
}

void InstructionRules::check_special_owner(std::uint16_t index, Type owner) {
  const std::string_view name = types_.name_of(owner);
  if (owner == types_.current_class() || name == method_.file.super_name()) return;
  for (const std::uint16_t direct : method_.file.interfaces) {
    if (method_.pool.class_name(direct) == name) return;
  }
  if (!types_.is_assignable(types_.current_class(), owner)) {
    method_.fail("Bad invokespecial instruction: current class isn't assignable to reference class.");
  }
  if (method_.pool.tag(index) == ConstantTag::InterfaceMethodref) {
    method_.fail("Bad invokespecial instruction: interface method reference is in an indirect superinterface.");
  }
}

void InstructionRules::initialize(const MemberRef& constructor) {
  const Type fresh = pop_any_reference();
  Type ready = types_.current_class();
  if (fresh == kUninitializedThis) {
    if (constructor.class_name != method_.file.name() && constructor.class_name != method_.file.super_name()) {
      method_.fail("Bad <init> method call");
    }
    frame_.this_uninitialized = false;
  } else if (fresh.kind == Type::Kind::Uninitialized) {
    ready = class_operand(method_.instruction_at(fresh.id));
    if (types_.name_of(ready) != constructor.class_name) method_.fail("Call to wrong <init> method");
    check_protected(constructor, ready, "<init> method");
  } else {
    method_.fail("Bad operand type when invoking <init>");
  }
  method_.spend_steps(frame_.locals.size() + frame_.stack.size());
  std::ranges::replace(frame_.stack, fresh, ready);
  for (std::size_t slot = 0; slot < frame_.locals.size(); ++slot) {
    if (frame_.locals[slot] == fresh) write_local(slot, ready);
  }
}

// JVMS §4.10.1.8.
void InstructionRules::check_protected(const MemberRef& member, Type receiver, std::string_view instruction) {
  if (receiver == types_.current_class() || member.class_name == method_.file.name()) return;
  if (!types_.hierarchy().is_protected_in_other_package(member.class_name, member.name, member.descriptor)) return;
  // Anything passes for an interface, which must not open Object's protected methods to one.
  if (receiver == kObject || !types_.is_assignable(receiver, types_.current_class())) {
    method_.fail(fmt::format("Bad access to protected data in {}", instruction));
  }
}

}  // namespace jarhost::vm::verifier
