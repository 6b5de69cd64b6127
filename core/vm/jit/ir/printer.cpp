// The IR as text, for -Xjarhost:jit-dump.
#include "core/vm/base/text.hpp"
#include "core/vm/jit/ir/graph.hpp"

namespace jarhost::vm::jit {
namespace {

constexpr std::string_view kCondNames[]{"==", "!=", "<", ">=", ">", "<=", "<u", ">=u", ">u", "<=u", "is", "is-not"};

std::string name_of(const Node& node) {
  if (node.op == Opcode::Object) return fmt::format("o{}:{}", node.id, node.type.klass->name);
  if (!node.is_constant()) return fmt::format("v{}", node.id);
  return node.kind == Kind::Reference ? "null" : fmt::format("#{}", node.value);
}

std::string details_of(const Node& node) {
  switch (node.op) {
    case Opcode::Test:
    case Opcode::Select:
    case Opcode::Guard:
    case Opcode::Branch: return std::string{kCondNames[static_cast<u8>(node.cond)]};
    case Opcode::Load:
    case Opcode::Store:
      return fmt::format("{}+{} {}", letter_of(node.access), node.value, node.field == nullptr ? "" : node.field->name);
    case Opcode::New: return std::string{node.klass->name};
    case Opcode::Call:
    case Opcode::CallVirtual:
    case Opcode::CallInterface: return fmt::format("{}.{}", node.method->holder->name, node.method->name);
    default: return node.value == 0 ? "" : fmt::format("{}", node.value);
  }
}

}  // namespace

std::string describe(const Node& node) {
  std::string text = node.kind == Kind::Void ? "" : fmt::format("{} {} = ", letter_of(node.kind), name_of(node));
  text += fmt::format("{} {}", kOpcodeInfo[static_cast<u8>(node.op)].name, details_of(node));
  for (const Node* input : node.inputs) text += " " + name_of(*input);
  if (const FrameState* state = node.state) {
    text += fmt::format("   @{}:{} [", state->code->method->name, state->code->bci_of(state->pc));
    for_each_state_value(*state,
                         [&](const Node* value) { text += value->is(kFloating) ? "." : " " + name_of(*value); });
    text += "]";
  }
  return text;
}

std::string describe(const Graph& graph) {
  std::string text;
  for (const Block* block : graph.blocks) {
    text += fmt::format("B{}{} x{:.3g} from", block->id, block->is_loop_header ? " loop" : "", block->frequency);
    for (const Block* from : block->predecessors) text += fmt::format(" B{}", from->id);
    for (const Node* phi : block->phis) text += "\n  " + describe(*phi);
    for (const Node* node : block->nodes) text += "\n  " + describe(*node);
    for (const Block* to : block->successors) text += fmt::format(" -> B{}", to->id);
    text += "\n";
  }
  return text;
}

}  // namespace jarhost::vm::jit
