// Calls: finding the target, and inlining it.
#include <algorithm>
#include <array>

#include "core/vm/heap/heap.hpp"
#include "core/vm/interpreter/interpreter.hpp"
#include "core/vm/jdk/method_handles.hpp"
#include "core/vm/jit/builder/builder.hpp"
#include "core/vm/jit/dependencies.hpp"
#include "core/vm/loading/loader.hpp"
#include "core/vm/loading/lookup.hpp"

namespace jarhost::vm::jit {
namespace {

// Sizes of callees, in bytes of bytecode.
constexpr u32 kTrivialSize = 12;
constexpr u32 kSmallSize = 40;
constexpr u32 kHotSize = 330;
// Sizes in nodes: of a callee's own full code, and of the graph so far.
constexpr u32 kSmallCodeSize = 25;
constexpr u32 kLargeCodeSize = 250;
constexpr u32 kRoomForHot = 1600;
constexpr u32 kRoomForSmall = 3000;
constexpr u32 kRoomForForced = 12'000;
constexpr int kDeepestInlining = 18;
// Runs of a call for each run of the root.
constexpr float kHotFrequency = 0.2F;
constexpr float kColdFrequency = 0.005F;

bool must_be_inlined(const Method& method) { return method.has(kForceInline) || method.has(kCompiledLambdaForm); }

Slot make_multi_array(Thread& thread, Slot* arguments) {
  std::array<i32, 255> lengths;
  const auto count = from_slot<u32>(arguments[1]);
  std::transform(arguments + 2, arguments + 2 + count, lengths.begin(), from_slot<i32>);
  return to_slot(new_multi_array(thread, *class_at(from_slot<ClassId>(arguments[0])), {lengths.data(), count}));
}

Slot register_finalizable(Thread& thread, Slot* arguments) {
  return to_slot(make_finalizable(thread, from_slot<Object*>(arguments[0])));
}

// These give null where the interpreter has more to do than to call it.
Method* target_of_handle(Ref handle) { return method_at(basic_target(decode(handle))); }

Method* target_of_member(Ref member) {
  Method* method = method_at(member_name_target.get(decode(member)));
  return method != nullptr && (!method->is_static() || method->holder->is_initialized()) ? method : nullptr;
}

Method* selected_target_of_member(Ref member, ClassId receiver) {
  Method* method = method_at(member_name_target.get(decode(member)));
  const bool fits = method != nullptr && class_at(receiver)->is_subtype_of(*method->holder);
  return fits ? try_select_method(*class_at(receiver), *method) : nullptr;
}

}  // namespace

Node* Builder::translate_call(CallInsn& call) {
  const Op form = call.handler;
  const bool has_appendix = form == Op::CallLinked && call.appendix != nullptr;
  const std::size_t leading = call.op == Op::NewMultiArray ? 2 : 0;
  const Arguments arguments = unit.zone.uninitialized<Node*>(leading + call.b + (has_appendix ? 1 : 0));
  std::ranges::transform(call.arguments(), arguments.data() + leading, [&](u16 number) { return reg(number); });
  if (call.op == Op::NewMultiArray) {
    arguments[0] = class_constant(*call.array_type);
    arguments[1] = int_constant(call.b);
    Node* node = unit.make(Opcode::CallRuntime, Kind::Reference, arguments);
    node->function = reinterpret_cast<const void*>(&make_multi_array);
    node->type = {.klass = call.array_type, .exact = true, .non_null = true};
    return finish_call(node);
  }
  switch (form) {
    case Op::CallBasic: return call_basic(arguments);
    case Op::CallLinkToStatic:
    case Op::CallLinkToSpecial:
    case Op::CallLinkToVirtual: return call_member(form, arguments);
    default: break;
  }
  Method& method = *call.method;
  unit.use(*method.holder);
  if (has_appendix && (arguments.back() = unit.read(call.appendix)) == nullptr)
    throw Abandoned{"an appendix is revoked"};
  if (method.is_static()) return call_direct(method, arguments);
  require_non_null(arguments[0]);
  switch (form) {
    case Op::CallEmpty:
      if (method.is_constructor()) construct_object(arguments[0]);
      return nullptr;
    case Op::CallVirtual: return call_virtual(method, nullptr, arguments, &call.profile);
    case Op::CallInterface: return call_virtual(method, &unit.use(*call.named), arguments, &call.profile);
    case Op::CallSpecialChecked: require({Cond::Subtype, class_of(arguments[0]), class_constant(*call.named)}); break;
    default: break;
  }
  return call_direct(method, arguments);
}

// Object's constructor.
void Builder::construct_object(Node* object) {
  const Type known = type_of(object);
  if (known.exact && !known.klass->has(kHasFinalizer)) return;
  Node* traits = load_from_class(class_of(object), offsetof(Class, traits), Kind::Char);
  const Condition is_plain{Cond::Eq, binary(Opcode::And, traits, kHasFinalizer), int_constant(0)};
  if (!known.exact && !has_failed(Reason::Type)) return require(is_plain, Reason::Type);
  const Fork sides = branch(is_plain, known.exact ? 0.01F : 0.9F);
  Join done;
  resume(sides.other);
  Node* call = unit.make(Opcode::CallRuntime, Kind::Void, {object});
  call->function = reinterpret_cast<const void*>(&register_finalizable);
  finish_call(call);
  leave_to(done);
  resume(sides.taken);
  leave_to(done);
  arrive_at(done);
}

// The receiver is not null, and must implement `named` if there is one.
Node* Builder::call_virtual(Method& resolved, Class* named, Arguments arguments, const TypeProfile* profile) {
  if (!is_reachable()) return nullptr;
  const Type receiver = type_of(arguments[0]);
  Class* type = receiver.klass;
  if (type == nullptr || type->is_interface() || !type->is_subtype_of(*resolved.holder)) type = resolved.holder;
  if (!type->is_interface() && type->state != ClassState::Loaded && (named == nullptr || type->is_subtype_of(*named))) {
    const bool is_exact = receiver.exact && type == receiver.klass;
    Method* target = is_exact                                            ? try_select_method(*type, resolved)
                     : is_statically_bound(resolved) || type->is_array() ? &resolved
                                                                         : assume_only_target(unit, *type, resolved);
    if (target != nullptr) return call_direct(*target, arguments);
  }
  if (profile == nullptr) return dispatch(resolved, named, arguments);
  if (!is_quick()) return call_by_profile(resolved, named, arguments, *profile);
  record_class(*profile, arguments[0]);
  return dispatch(resolved, named, arguments);
}

Node* Builder::call_by_profile(Method& resolved, Class* named, Arguments arguments, const TypeProfile& live_profile) {
  struct Candidate {
    Condition matches;
    Method* target;
    float weight;
  };
  const TypeProfile profile = live_profile;
  const Class& required = named != nullptr ? *named : *resolved.holder;
  float total = static_cast<float>(u64{profile.counts[0]} + profile.counts[1] + profile.others);
  bool is_complete = profile.others == 0 && !has_failed(Reason::Type);
  Node* receiver_class = class_of(arguments[0]);
  List<Candidate> candidates;
  for (int i = 0; i < 2 && profile.types[i] != ClassId::None; ++i) {
    Class* type = unit.profiled_class(profile.types[i]);
    Method* target = type != nullptr && type->is_subtype_of(required) ? try_select_method(*type, resolved) : nullptr;
    Condition test{Cond::Eq, receiver_class, int_constant(static_cast<u32>(profile.types[i]))};
    if (target != nullptr && decide(test).value_or(true)) {
      unit.use(*target->holder);
      candidates.push(
          unit.zone,
          {{Cond::Eq, receiver_class, class_constant(*type)}, target, static_cast<float>(profile.counts[i])});
    } else {
      is_complete = false;
    }
  }
  // Classes that inherit one method share its code, behind a test for its holder.
  const bool share_target = candidates.size() == 2 && candidates[0].target == candidates[1].target;
  for (Candidate& candidate : candidates) {
    Class& holder = *candidate.target->holder;
    if ((is_complete && !share_target) || (!share_target && !holder.is(kAccAbstract)) ||
        holder.display_index == kDisplaySize || !holder.is_subtype_of(required) ||
        assume_only_target(unit, holder, resolved) != candidate.target)
      continue;
    candidate.matches = {Cond::Subtype, receiver_class, class_constant(holder)};
    candidate.weight += 0.3F * static_cast<float>(profile.others);
    if (!share_target) continue;
    candidate.weight += candidates.pop().weight;
    break;
  }
  if (!is_complete) candidates.remove_if([&](const Candidate& candidate) { return candidate.weight < 0.25F * total; });
  if (candidates.size() == 2 && candidates[0].weight < candidates[1].weight) std::swap(candidates[0], candidates[1]);

  Join results;
  for (const Candidate& candidate : candidates) {
    if (is_complete && &candidate == &candidates.back()) {
      require(candidate.matches, Reason::Type);
      Node* result = call_direct(*candidate.target, arguments);
      if (results.blocks.empty()) return result;
      leave_to(results, result);
      break;
    }
    const Fork sides = branch(candidate.matches, std::min(candidate.weight / (total + 1), 0.999F));
    total = std::max(total - candidate.weight, 0.0F);
    resume(sides.taken);
    leave_to(results, call_direct(*candidate.target, arguments));
    resume(sides.other);
  }
  leave_to(results, dispatch(resolved, named, arguments));
  return arrive_at(results);
}

Node* Builder::dispatch(Method& resolved, Class* named, Arguments arguments) {
  const bool by_vtable = !resolved.holder->is_interface();
  if (named != nullptr && (named != resolved.holder || is_statically_bound(resolved))) {
    require({Cond::Subtype, class_of(arguments[0]), class_constant(*named)});
  }
  if (is_statically_bound(resolved)) return call_direct(resolved, arguments);
  return emit_call(by_vtable ? Opcode::CallVirtual : Opcode::CallInterface, &resolved, arguments);
}

const Method* Builder::running_method(int calls_out) const {
  const Frame* frame = frame_;
  for (; frame != nullptr && calls_out != 0; --calls_out) frame = frame->caller;
  return frame == nullptr ? nullptr : frame->code.method;
}

Method* Builder::constant_target(Node* member) {
  if (member == nullptr || member->op != Opcode::Object) return nullptr;
  const Compilation::HeapAccess heap{unit};
  const MethodId id = member_name_target.get(decode(*member->cell));
  if (id == MethodId::None || holder_of(id).home->revoked) return nullptr;
  unit.use(holder_of(id));
  return method_at(id);
}

Node* Builder::call_basic(Arguments arguments) {
  Node* handle = arguments[0];
  require_non_null(handle);
  if (handle->op == Opcode::Object && is_reachable()) {
    Node* form = unit.read(handle, method_handle_form.offset(), Kind::Reference);
    if (Method* target = constant_target(unit.read(form, lambda_form_entry.offset(), Kind::Reference))) {
      return call_direct(*target, arguments);
    }
  }
  return call_indirect(call_leaf(&target_of_handle, Kind::Long, {handle}, kReadsOnly), arguments);
}

Node* Builder::call_member(Op form, Arguments arguments) {
  Node* member = arguments.back();
  arguments = arguments.first(arguments.size() - 1);
  require_non_null(member);
  if (form != Op::CallLinkToStatic) require_non_null(arguments[0]);
  Method* target = constant_target(member);
  if (target == nullptr) {
    Node* method = form == Op::CallLinkToVirtual
                       ? call_leaf(&selected_target_of_member, Kind::Long, {member, class_of(arguments[0])}, kReadsOnly)
                       : call_leaf(&target_of_member, Kind::Long, {member}, kReadsOnly);
    return call_indirect(method, arguments);
  }
  if (form != Op::CallLinkToVirtual) return call_direct(*target, arguments);
  return call_virtual(*target, target->holder->is_interface() ? target->holder : nullptr, arguments, nullptr);
}

Node* Builder::call_indirect(Node* method, Arguments arguments) {
  require({Cond::Ne, method, long_constant(0)});
  const Arguments inputs = unit.zone.uninitialized<Node*>(arguments.size() + 1);
  *std::ranges::copy(arguments, inputs.begin()).out = method;
  return emit_call(Opcode::CallIndirect, nullptr, inputs);
}

Node* Builder::emit_call(Opcode op, Method* method, Arguments arguments) {
  if (!is_reachable()) return nullptr;
  Node* node = unit.make(op, frame_->insn->as<CallInsn>().result, arguments);
  node->method = method;
  if (method != nullptr && node->kind == Kind::Reference && !is_quick()) {
    node->type = declared_type(*method->holder, return_descriptor(method->descriptor));
  }
  return finish_call(node);
}

// A call gets a landing only once an exception has come out of it.
Node* Builder::finish_call(Node* node) {
  safepoint(node, state_during(*frame_));
  checkpoint_ = nullptr;
  if (is_reachable() && !node->has(kUnwinds) && has_failed(Reason::Exception)) {
    const Block* from = finish(unit.make(Opcode::Try, Kind::Void), 2);
    from->successors[1]->frequency *= 0.02F;
    resume(from->successors[1]);
    Node* exception = unit.make(Opcode::Catch, Kind::Reference);
    exception->type.non_null = true;
    throw_value(add(exception));
    resume(from->successors[0]);
  }
  return node->kind == Kind::Void ? nullptr : node;
}

bool Builder::is_worth_inlining(const Method& target, Arguments arguments) const {
  const Code& code = *target.code;
  const u32 used = unit.graph.node_count;
  int repeats = 0;
  int frames = 0;
  for (const Frame* frame = frame_; frame != nullptr; frame = frame->caller, ++frames)
    repeats += &frame->code == &code ? 1 : 0;
  if (frames > 60) return false;
  if (must_be_inlined(target)) return used < kRoomForForced && repeats < 8;
  if (repeats > 1) return false;
  const float frequency = block()->frequency;
  if (code.bytecode_size <= kTrivialSize && repeats == 0)
    return used < kRoomForForced && (!is_quick() || frame_->depth < 4);
  if (is_quick()) return code.bytecode_size <= kSmallSize && frame_->depth < 1 && repeats == 0 && frequency > 0.2F;
  if (frequency < kColdFrequency || frame_->depth >= kDeepestInlining) return false;

  // What a method's own code came to says more than its bytecode, much of which may never run.
  const u32 full_size = history_of(*target.code).full_size;
  if (full_size != 0 && full_size <= kSmallCodeSize) return used < kRoomForSmall;
  if (code.bytecode_size <= kSmallSize && full_size <= kLargeCodeSize) return used < kRoomForSmall;
  // The fuller the graph, the hotter a call must be.
  if (frequency < kHotFrequency || used > (frequency > 3 ? kRoomForSmall : kRoomForHot)) return false;
  // A new object that is passed on may turn out not to be needed.
  const bool gets_new = std::ranges::count(arguments, Opcode::New, &Node::op) != 0;
  return code.bytecode_size <= (full_size != 0 ? 3 : 1) * kHotSize && full_size <= (gets_new ? 2 : 1) * kLargeCodeSize;
}

Node* Builder::call_direct(Method& target, Arguments arguments) {
  if (target.is_static()) require_initialized(*target.holder);
  if (!is_reachable()) return nullptr;
  unit.use(*target.holder);
  if (target.holder->loader->is_boot()) {
    if (Node* result = expand_intrinsic(*this, target, arguments))
      return target.result == Kind::Void ? nullptr : result;
  }
  Code* code = target.code;
  if (code != nullptr && target.builtin == nullptr && !target.has(kDontInline) &&
      is_worth_inlining(target, arguments)) {
    if (const Graph* flow = flow_of(*code)) return inline_call(*code, *flow, arguments);
  }
  return emit_call(Opcode::Call, &target, arguments);
}

Node* Builder::inline_call(Code& code, const Graph& flow, Arguments arguments) {
  const Method& method = *code.method;
  Frame callee{frame_, code, flow, unit.zone.array<Node*>(code.register_count + 1)};
  std::ranges::copy(arguments, callee.registers.begin());
  callee.callers_catch = is_caught();
  callee.depth = frame_->depth + (must_be_inlined(method) ? 0 : 1);
  if (!method.is_static() && !method.holder->is_interface()) learn(arguments[0], {.klass = method.holder});

  // So that a guard on a predicate's answer does not need that answer in its state.
  FrameState* const before = method.result == Kind::Boolean && !is_quick() ? checkpoint() : checkpoint_;
  frame_ = &callee;
  run(callee);
  frame_ = callee.caller;

  if (Node* exception = arrive_at(callee.throws)) throw_value(exception);
  Node* result = arrive_at(callee.returns);
  // One from within the callee would keep its registers alive.
  if (checkpoint_ != before) checkpoint_ = nullptr;

  // Whether a box is new or from the cache, it holds what was put in.
  if (result != nullptr && method.name == "valueOf" && method.has(kIntrinsicCandidate) && arguments.size() == 1) {
    const Field* value = field_at(*method.holder, kObjectHeaderSize);
    if (value != nullptr && value->kind >= Kind::Int && value->kind == arguments[0]->kind) {
      learn(result, {.klass = method.holder, .non_null = true});
      remember(field_address(result, *value), arguments[0]);
    }
  }
  return result;
}

}  // namespace jarhost::vm::jit
