// The IR: blocks of nodes in SSA form, in the order in which they run. Nodes have no lists of uses.
#pragma once

#include <span>
#include <string>

#include "core/vm/interpreter/code.hpp"
#include "core/vm/jit/ir/opcodes.hpp"
#include "core/vm/jit/ir/zone.hpp"

namespace jarhost::vm::jit {

struct Block;
struct Fact;
struct KnownMemory;
struct Node;

// An allocation that was optimised away, which deoptimisation makes after all. Fields that are not listed are zero.
struct VirtualObject {
  struct Entry {
    u32 offset;
    Kind kind;    // In memory.
    Node* value;  // May be Virtual, and so form a cycle.
  };
  Node* identity;
  Class* type;
  i32 length;  // Of an array.
  u32 locks;   // How often the thread has entered its monitor.
  std::span<Entry> entries;
};

// An interpreter frame. Callers are at their call, and are shared between states.
//
// The innermost frame of a Guard, Deoptimize or Poll goes on by running `pc`, and so does that of a New or NewArray,
// whose object is then dropped. That of a call, or of MonitorEnter or MonitorExit, is in the middle of `pc`: it goes on
// after it, with the result (unless the node is Void) in register `pc->a`. With an exception, it looks for the handler
// of `pc`.
struct FrameState {
  struct Entry {
    Node* value;
    u32 reg;
  };
  FrameState* caller;
  Code* code;
  Insn* pc;
  std::span<Entry> entries;               // The live registers.
  std::span<VirtualObject> objects = {};  // For the whole chain; only those of the innermost frame count.
  u32 mark = 0;                           // Scratch, for a pass or the backend, which gets it as 0.
};

// Whose fault a deoptimisation is. This need not be where the state goes on.
struct Site {
  Code* code;
  Insn* insn;
  Reason reason;
};

// What is known of a value.
struct Type {
  Class* klass = nullptr;  // A reference is null or an instance of this, if there is one.
  bool exact = false;
  bool non_null = false;
  i32 min = INT32_MIN;  // Of an Int.
  i32 max = INT32_MAX;
};

enum NodeFlag : u16 {
  kOrUnordered = 1 << 0,
  kBarrier = 1 << 1,
  // No frame of the state has a handler here, so an exception just leaves the compiled frame. Without this, and without
  // a Try after the node, the frame is deoptimised with the exception pending.
  kUnwinds = 1 << 2,
  kImmutable = 1 << 3,     // A Load whose result never changes, or a CallLeaf that depends on its inputs alone.
  kOrdered = 1 << 4,       // A Load that must be neither moved, merged nor dropped.
  kReadsOnly = 1 << 5,     // A CallLeaf that writes nothing.
  kRaw = 1 << 6,           // An access that may touch any field or element.
  kElement = 1 << 7,       // An access to an array's elements.
  kFinal = 1 << 8,         // An access to a field that is written once, by its constructor.
  kMirror = 1 << 9,        // A Load of the mirror of the class that is its index.
  kStableValue = 1 << 10,  // An access to a place that is written once after it was zero.
};

struct Node {
  Opcode op;
  Kind kind;  // Of the result: widened, or Void.
  Cond cond;
  Kind access;
  u8 shift;  // Of an index. Of an Object: how many dimensions of the array are @Stable.
  u16 flags;
  u32 id;    // Below Graph::node_count.
  u32 uses;  // For the backend: how often it is an input or in a state, where a shared frame counts once.
  std::span<Node*> inputs;
  union {
    i64 value;
    Ref* cell;  // The compilation's. Read it only in Java state.
    Class* klass;
    Method* method;
    const void* function;
  };
  union {
    Site* site;          // Of a Guard or Deoptimize.
    u32* table;          // Of a Switch: for each key, an index into the successors, which are all different.
    const Field* field;  // Of an access, if it is to one.
  };
  FrameState* state;
  Block* block;

  // The optimiser's.
  Type type;
  Fact* facts;
  Node* link;  // What replaces it.

  [[nodiscard]] bool is(OpcodeTrait trait) const { return (kOpcodeInfo[static_cast<u8>(op)].traits & trait) != 0; }
  [[nodiscard]] bool has(u16 any_flag) const { return (flags & any_flag) != 0; }
  [[nodiscard]] bool is_constant() const { return op == Opcode::Constant; }
  [[nodiscard]] bool is_constant(i64 bits) const { return op == Opcode::Constant && value == bits; }
  [[nodiscard]] Node* in(std::size_t index) const { return inputs[index]; }
};

inline bool is_allocation(const Node* node) { return node->op == Opcode::New || node->op == Opcode::NewArray; }

// What a Load, a Store or an atomic node reaches.
struct Address {
  Node* base;
  Node* index;
  i64 offset;
  Kind kind;
  u16 flags = 0;
  const Field* field = nullptr;
  u8 shift = 0;

  static Address of(const Node& access);
};

struct Loop {
  Block* header;          // Its first predecessor is the only one outside the loop.
  Block* last = nullptr;  // The loop is the blocks from the header to this one.
  Loop* parent = nullptr;
  u32 depth = 0;  // From 1.
};

// Phis have inputs only from blocks that end in a Goto; a successor of any other terminator has one predecessor.
struct Block {
  u32 id;  // Its place in Graph::blocks.
  List<Node*> phis;
  List<Node*> nodes;  // The last is the terminator.
  List<Block*> predecessors;
  List<Block*> successors;
  float frequency;  // Runs for each entry of the method, by the profile.
  Loop* loop;       // The innermost.
  Block* dominator;

  // The optimiser's.
  u32 depth;
  bool is_loop_header;
  const KnownMemory* memory;
  FrameState* checkpoint;  // While it is open.

  [[nodiscard]] Node* terminator() const { return nodes.back(); }
};

// Blocks are in reverse postorder, each loop's together, and the likelier successor comes first where it can. All loops
// are reducible.
struct Graph {
  Zone& zone;
  List<Block*> blocks = {};
  List<Loop*> loops = {};  // Outer ones first.
  u32 node_count = 0;
  u32 last_mark = 0;  // Of its states.
};

// Every value that deoptimising to `state` needs, some more than once. Virtual nodes are among them.
template <class Visit>
void for_each_state_value(const FrameState& state, Visit&& visit) {
  for (const FrameState* frame = &state; frame != nullptr; frame = frame->caller) {
    for (FrameState::Entry& entry : frame->entries) visit(entry.value);
  }
  for (const VirtualObject& object : state.objects) {
    for (VirtualObject::Entry& entry : object.entries) visit(entry.value);
  }
}

std::string describe(const Node& node);
std::string describe(const Graph& graph);

}  // namespace jarhost::vm::jit
