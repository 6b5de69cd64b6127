// Finds, for each stack slot, the instruction that pushed it, then spells the null operand out as a Java expression.
#include "core/vm/classfile/null_pointer_message.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <vector>

#include <fmt/core.h>

#include "core/vm/classfile/bytecode.hpp"
#include "core/vm/classfile/descriptors.hpp"

namespace jarhost::vm {
namespace {

constexpr std::int32_t kUnknownOrigin = -1;
constexpr int kMaxExpressionDepth = 5;
constexpr std::size_t kMaxOriginSlots = 1'000'000;
constexpr std::array<std::string_view, 8> kArrayKinds{"int",    "long",         "float", "double",
                                                      "object", "byte/boolean", "char",  "short"};

struct Origins {
  std::vector<std::int32_t> stack;   // The bci that pushed each slot.
  std::uint64_t written_locals = 0;  // A parameter that was overwritten is no longer called one.
};

int slots_of_letters(std::string_view letters) {
  int slots = 0;
  for (const char letter : letters) slots += slots_of(letter);
  return slots;
}

int offset_from(Opcode first, Opcode opcode) { return static_cast<int>(opcode) - static_cast<int>(first); }

// The two commonest classes go without their package.
std::string abbreviated(std::string name) {
  constexpr std::string_view kPackage = "java.lang.";
  for (const std::string_view common : {"java.lang.Object", "java.lang.String"}) {
    if (name.starts_with(common)) return name.substr(kPackage.size());
  }
  return name;
}

std::string owner_name(const MemberRef& member) {
  const bool common = member.class_name == "java/lang/Object" || member.class_name == "java/lang/String";
  return common ? abbreviated(dotted_name(member.class_name)) : dotted_name(member.class_name);
}

std::string method_name(const MemberRef& method) {
  std::string parameters;
  for (const std::string_view parameter : Parameters{method.descriptor}) {
    parameters += (parameters.empty() ? "" : ", ") + abbreviated(source_type_name(parameter));
  }
  return fmt::format("{}.{}({})", owner_name(method), method.name, parameters);
}

class NullExplainer {
 public:
  NullExplainer(const ConstantPoolView& pool, const CodeAttribute& code, std::string_view descriptor, bool is_static)
      : pool_(pool), code_(code), descriptor_(descriptor), is_static_(is_static) {}

  std::optional<std::string> explain(std::uint32_t bci) {
    const Instruction instruction = decode_instruction(code_.bytes, bci);
    std::string text = failed_action(instruction);
    if (text.empty()) return std::nullopt;
    trace_origins();
    // The null operand is always the deepest that the instruction takes.
    const int depth = stack_effect(instruction).popped - 1;
    const std::optional<std::string> culprit = expression(bci, depth, kMaxExpressionDepth);
    if (!culprit) return text;
    const bool returned = decode_instruction(code_.bytes, origin(bci, depth)).info().has(kInvokes);
    return fmt::format("{} because {}\"{}\" is null", text, returned ? "the return value of " : "", *culprit);
  }

 private:
  struct Effect {
    int popped;
    int pushed;
  };

  [[nodiscard]] std::string failed_action(const Instruction& instruction) const {
    const Opcode opcode = instruction.opcode;
    if (opcode >= Opcode::Iaload && opcode <= Opcode::Saload) {
      return fmt::format("Cannot load from {} array", kArrayKinds[offset_from(Opcode::Iaload, opcode)]);
    }
    if (opcode >= Opcode::Iastore && opcode <= Opcode::Sastore) {
      return fmt::format("Cannot store to {} array", kArrayKinds[offset_from(Opcode::Iastore, opcode)]);
    }
    switch (opcode) {
      case Opcode::Arraylength: return "Cannot read the array length";
      case Opcode::Athrow: return "Cannot throw exception";
      case Opcode::Monitorenter: return "Cannot enter synchronized block";
      case Opcode::Monitorexit: return "Cannot exit synchronized block";
      case Opcode::Getfield: return fmt::format("Cannot read field \"{}\"", pool_.member_ref(instruction.index).name);
      case Opcode::Putfield: return fmt::format("Cannot assign field \"{}\"", pool_.member_ref(instruction.index).name);
      case Opcode::Invokevirtual:
      case Opcode::Invokespecial:
      case Opcode::Invokeinterface: {
        const MemberRef method = pool_.member_ref(instruction.index);
        return method.name == "<init>" ? "" : fmt::format("Cannot invoke \"{}\"", method_name(method));
      }
      default: return {};
    }
  }

  [[nodiscard]] Effect stack_effect(const Instruction& instruction) const {
    const OpcodeInfo& info = instruction.info();
    const Opcode opcode = instruction.opcode;
    const auto descriptor = [&] { return pool_.name_and_type(pool_.second_index(instruction.index)).descriptor; };
    if (info.has(kInvokes)) {
      const int receiver = opcode == Opcode::Invokestatic || opcode == Opcode::Invokedynamic ? 0 : 1;
      return {receiver + parameter_slots(descriptor()), slots_of(return_descriptor(descriptor())[0])};
    }
    switch (opcode) {
      case Opcode::Ldc:
      case Opcode::LdcW: return {0, 1};
      case Opcode::Ldc2W: return {0, 2};
      case Opcode::Getstatic: return {0, slots_of(descriptor()[0])};
      case Opcode::Putstatic: return {slots_of(descriptor()[0]), 0};
      case Opcode::Getfield: return {1, slots_of(descriptor()[0])};
      case Opcode::Putfield: return {1 + slots_of(descriptor()[0]), 0};
      case Opcode::Multianewarray: return {instruction.value, 1};
      case Opcode::Pop: return {1, 0};
      case Opcode::Pop2: return {2, 0};
      case Opcode::Checkcast: return {0, 0};  // The value stays what it was.
      default: return {slots_of_letters(info.pops), slots_of_letters(info.pushes)};
    }
  }

  void execute(const Instruction& instruction, Origins& state) const {
    std::vector<std::int32_t>& stack = state.stack;
    if (instruction.opcode == Opcode::Swap) return std::iter_swap(stack.end() - 1, stack.end() - 2);
    if (instruction.opcode >= Opcode::Dup && instruction.opcode <= Opcode::Dup2X2) {
      const int form = offset_from(Opcode::Dup, instruction.opcode);
      const std::vector<std::int32_t> copied(stack.end() - (form / 3 + 1), stack.end());
      stack.insert(stack.end() - (form / 3 + 1 + form % 3), copied.begin(), copied.end());
      return;
    }
    const auto [popped, pushed] = stack_effect(instruction);
    stack.resize(stack.size() - popped);
    stack.insert(stack.end(), pushed, static_cast<std::int32_t>(instruction.bci));
    if (instruction.info().has(kStoresLocal) && instruction.index < 64) {
      state.written_locals |= std::uint64_t{popped == 2 ? 3U : 1U} << instruction.index;
    }
  }

  void flow_into(std::uint32_t bci, const Origins& from) {
    const auto [entry, added] = before_.try_emplace(bci, from);
    Origins& known = entry->second;
    bool changed = added || (from.written_locals & ~known.written_locals) != 0;
    known.written_locals |= from.written_locals;
    for (std::size_t i = 0; i < from.stack.size(); ++i) {
      if (known.stack[i] == from.stack[i] || known.stack[i] == kUnknownOrigin) continue;
      known.stack[i] = kUnknownOrigin;
      changed = true;
    }
    slots_traced_ += from.stack.size();
    if (changed) pending_.insert(bci);
  }

  // Code after a subroutine's return is not reached, and so gets no "because".
  void trace_origins() {
    flow_into(0, {});
    while (!pending_.empty()) {
      if (slots_traced_ > kMaxOriginSlots) return before_.clear();
      const Instruction instruction = decode_instruction(code_.bytes, pending_.extract(pending_.begin()).value());
      Origins state = before_[instruction.bci];
      for (const ExceptionHandler handler : code_.handlers) {
        if (instruction.bci == handler.start_pc) flow_into(handler.handler_pc, {{kUnknownOrigin}});
      }
      execute(instruction, state);
      instruction.for_each_target([&](std::int32_t target) { flow_into(target, state); });
      if (!instruction.info().has(kEndsFlow)) flow_into(instruction.next_bci(), state);
    }
  }

  [[nodiscard]] std::int32_t origin(std::uint32_t bci, int depth) const {
    const auto state = before_.find(bci);
    return state == before_.end() ? kUnknownOrigin : *(state->second.stack.end() - 1 - depth);
  }

  // The value `depth` slots below the top of the stack, just before `bci`.
  [[nodiscard]] std::optional<std::string> expression(std::uint32_t bci, int depth, int budget) const {
    const std::int32_t from = origin(bci, depth);
    if (budget == 0 || from == kUnknownOrigin) return std::nullopt;
    const Instruction source = decode_instruction(code_.bytes, from);
    if (source.info().has(kLoadsLocal)) return local_name(source, before_.at(bci).written_locals);
    if (source.opcode >= Opcode::IconstM1 && source.opcode <= Opcode::Iconst5) {
      return std::to_string(offset_from(Opcode::Iconst0, source.opcode));
    }
    switch (source.opcode) {
      case Opcode::AconstNull: return "null";
      case Opcode::Bipush:
      case Opcode::Sipush: return std::to_string(source.value);
      case Opcode::Iaload:
      case Opcode::Aaload:
        return fmt::format("{}[{}]", expression(from, 1, budget - 1).value_or("..."),
                           expression(from, 0, budget).value_or("..."));
      case Opcode::Getstatic:
        return fmt::format("{}.{}", owner_name(pool_.member_ref(source.index)), pool_.member_ref(source.index).name);
      case Opcode::Getfield: {
        const std::optional<std::string> object = expression(from, 0, budget - 1);
        return fmt::format("{}{}", object ? *object + '.' : "", pool_.member_ref(source.index).name);
      }
      case Opcode::Invokevirtual:
      case Opcode::Invokespecial:
      case Opcode::Invokestatic:
      case Opcode::Invokeinterface: return method_name(pool_.member_ref(source.index));
      default: return std::nullopt;
    }
  }

  [[nodiscard]] std::string local_name(const Instruction& load, std::uint64_t written_locals) const {
    if (const auto name = local_variable_name(pool_, code_, load.index, load.bci); !name.empty())
      return std::string{name};
    const bool untouched = load.index < 64 && (written_locals >> load.index & 1) == 0;
    if (untouched && !is_static_ && load.index == 0) return "this";
    int slot = is_static_ ? 0 : 1;
    int position = 1;
    for (const std::string_view parameter : Parameters{descriptor_}) {
      if (untouched && slot == load.index) return fmt::format("<parameter{}>", position);
      slot += slots_of(parameter[0]);
      ++position;
    }
    return fmt::format("<local{}>", load.index);
  }

  const ConstantPoolView& pool_;
  const CodeAttribute& code_;
  std::string_view descriptor_;
  bool is_static_;
  std::map<std::uint32_t, Origins> before_;
  std::set<std::uint32_t> pending_;
  std::size_t slots_traced_ = 0;
};

}  // namespace

std::optional<std::string> null_pointer_message(const ConstantPoolView& pool, const CodeAttribute& code,
                                                std::string_view method_descriptor, bool is_static, std::uint32_t bci) {
  return NullExplainer{pool, code, method_descriptor, is_static}.explain(bci);
}

}  // namespace jarhost::vm
