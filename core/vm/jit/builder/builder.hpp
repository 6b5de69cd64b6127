// Turns register code into IR by running it on nodes, and inlines as it goes.
//
// What has never run, and whatever would raise an exception, is left to the interpreter. A guard goes back to the last
// state since which nothing has had an effect, so many guards share one.
#pragma once

#include <map>
#include <unordered_map>
#include <utility>

#include "core/vm/jit/builder/flow.hpp"
#include "core/vm/jit/ir/emitter.hpp"

namespace jarhost::vm::jit {

using Arguments = std::span<Node*>;

class Builder : public Emitter {
 public:
  explicit Builder(Compilation& compilation) : Emitter(compilation), unit(compilation) {}
  void build();

  // The rest of this part serves intrinsics too.

  // Paths that meet again within one instruction, each with a value or none.
  struct Join {
    List<Block*> blocks;
    List<Node*> values;
  };
  void leave_to(Join& join, Node* value = nullptr);
  Node* arrive_at(Join& join);

  [[nodiscard]] Site site(Reason reason) const { return {&frame_->code, frame_->insn, reason}; }
  [[nodiscard]] bool has_failed(Reason reason) const { return jit::has_failed(site(reason)); }
  void require(const Condition& condition, Reason reason = Reason::Raises);
  void require_non_null(Node* object) { check({Cond::Ne, object, null()}, "java/lang/NullPointerException"); }
  void give_up(Reason reason);

  // For nodes after which the interpreter must not run earlier instructions again.
  Node* effect(Node* node);

  void write(const Address& address, Node* value) { effect(access(Opcode::Store, Kind::Void, address, {value})); }
  void fence(bool is_full);
  Node* call_leaf(const void* function, Kind result, std::span<Node* const> arguments, u16 flags);
  template <class Function>
  Node* call_leaf(Function* function, Kind result, std::initializer_list<Node*> arguments, u16 flags) {
    return call_leaf(reinterpret_cast<const void*>(function), result, {arguments.begin(), arguments.size()}, flags);
  }
  Node* pointer_constant(const void* pointer) { return long_constant(reinterpret_cast<std::intptr_t>(pointer)); }
  Node* current_thread() { return add(Opcode::CurrentThread, Kind::Long, {}); }

  Node* new_instance(Class& type);
  Node* new_array(Node* array_class, Kind element, Node* length);
  Address field_address(Node* object, const Field& field);
  Address element_address(Node* array, Node* index, Kind kind);
  Node* load_field(Node* object, const Field& field);
  Node* load_from_class(Node* type, std::size_t offset, Kind kind, u16 flags = kImmutable);
  Node* mirror_of(Node* type);
  Node* class_in_mirror(Node* mirror);
  void check_cast(Node* object, Node* type, const TypeProfile* profile);
  Node* instance_of(Node* object, Node* type, const TypeProfile* profile);
  Type declared_type(const Class& from, std::string_view descriptor);

  // The method being translated, or the one that many calls out from it; null beyond the root.
  [[nodiscard]] const Method* running_method(int calls_out) const;

  // Null for a void method, or if it does not return.
  Node* call_direct(Method& target, Arguments arguments);
  Node* emit_call(Opcode op, Method* method, Arguments arguments);

  Compilation& unit;

 private:
  struct Arrival {
    Block* from;
    std::span<Node*> registers;
  };
  struct Meeting {
    List<Arrival> arrivals;
    Block* header;  // Of a loop that has begun, with its phis by register.
    std::span<Node*> phis;
  };
  // The root method, or one that is being inlined. Its last register holds an exception on its way to a Catch.
  struct Frame {
    Frame* caller;
    Code& code;
    const Graph& flow;
    std::span<Node*> registers;
    std::span<Meeting> meetings = {};
    const FlowBlock* block = nullptr;
    Insn* insn = nullptr;
    FrameState* caller_state = nullptr;  // Made when it is first needed.
    bool callers_catch = false;
    int depth = 0;  // Not counting frames that must be inlined.
    Join returns = {};
    Join throws = {};
  };

  Node*& reg(u16 number) { return frame_->registers[number]; }
  [[nodiscard]] bool is_quick() const { return unit.tier == Tier::Quick; }

  // control.cpp
  const Graph* flow_of(Code& code);
  void take_parameters();
  void take_replaced_frame();
  void run(Frame& frame);
  void enter(const FlowBlock& block);
  void enter_loop(const FlowBlock& block);
  void jump(const Insn* target);
  void fork(const Condition& condition);
  void return_value(Node* value);
  void poll();

  // switches.cpp
  void choose(Node* key, std::span<const SwitchInsn::Case> cases, float others);
  void choose_by_table(Node* key, std::span<const SwitchInsn::Case> cases, float others);
  void take_case(const SwitchInsn::Case& taken);

  // exceptions.cpp
  void throw_value(Node* exception);
  // A check of the instruction itself, which raises `error`, a class of java.lang, when it fails.
  void check(const Condition& condition, std::string_view error);

  // states.cpp
  FrameState* capture(Frame& frame, Insn* pc, FunctionRef<bool(u16)> is_live);
  FrameState* state_before();
  FrameState* state_during(Frame& frame);
  FrameState* checkpoint();
  [[nodiscard]] bool is_caught() const;
  Node* safepoint(Node* node, FrameState* state);

  // profiling.cpp
  void count(const u32& counter);
  void count_towards_full_code(LoopInsn* loop);
  void record_class(const TypeProfile& profile, Node* object);
  void stress();

  // instructions.cpp
  void translate(Insn& insn);
  bool translate_arithmetic(const Insn& insn);
  Condition condition_of(const BranchInsn& branch);
  Node* divide(Opcode op, Node* a, Node* b);
  Node* load_constant(const ConstantInsn& insn);

  // objects.cpp
  const Field& linked_field(const Insn& insn);
  void require_initialized(Class& type);
  Node* static_base(const Field& field);
  void store_field(Node* object, const Field& field, Node* value);
  void check_index(Node* array, Node* index);
  Node* load_element(Node* array, Node* index, Kind kind);
  void store_element(Node* array, Node* index, Kind kind, Node* value);
  void check_stored_class(Node* array, Node* value);

  // type_checks.cpp
  bool assume_non_null(Node* object, const TypeProfile* profile);
  Node* test_by_profile(Node* object, Node* type, const TypeProfile* profile, FunctionRef<Node*()> finish);

  // calls.cpp
  Node* translate_call(CallInsn& call);
  void construct_object(Node* object);
  Node* call_virtual(Method& resolved, Class* named, Arguments arguments, const TypeProfile* profile);
  Node* call_by_profile(Method& resolved, Class* named, Arguments arguments, const TypeProfile& profile);
  Node* dispatch(Method& resolved, Class* named, Arguments arguments);
  Node* call_basic(Arguments arguments);
  Node* call_member(Op form, Arguments arguments);
  Node* call_indirect(Node* method, Arguments arguments);
  Method* constant_target(Node* member);
  Node* finish_call(Node* node);
  [[nodiscard]] bool is_worth_inlining(const Method& target, Arguments arguments) const;
  Node* inline_call(Code& code, const Graph& flow, Arguments arguments);

  Frame* frame_ = nullptr;
  std::unordered_map<const Code*, const Graph*> flows_;
  std::unordered_map<const char*, Type> declared_types_;
  std::map<std::pair<const Class*, bool>, bool> has_late_finals_;  // By class, and whether they are static.
};

// A count of the profile, made never quite zero.
inline float weight_of(u32 count) { return static_cast<float>(count) + 0.01F; }
// Whether `New` can make one.
bool is_plainly_allocated(const Class& type);
// Among the instance fields of a class and its superclasses.
const Field* field_at(const Class& type, i64 offset);

// Null if the method is to be called after all. For a void method, any node says that it is done.
Node* expand_intrinsic(Builder& builder, Method& method, Arguments arguments);
Node* expand_unsafe_access(Builder& builder, const Method& method, Arguments arguments);

}  // namespace jarhost::vm::jit
