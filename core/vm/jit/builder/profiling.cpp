// What quick code does besides its work: it goes on with the interpreter's profile, and asks for full code when hot.
#include "core/vm/jit/builder/builder.hpp"
#include "core/vm/jit/policy.hpp"
#include "core/vm/jit/settings.hpp"

namespace jarhost::vm::jit {
namespace {

// Other classes wear the rarer of the two down and then take its place, so the commonest ones end up there.
void record_profiled_class(TypeProfile* profile, ClassId type) {
  if (profile->types[0] == type || profile->types[1] == type || profile->types[1] == ClassId::None)
    return profile->record(type);
  const int rarer = profile->counts[0] < profile->counts[1] ? 0 : 1;
  ++profile->others;
  if (profile->counts[rarer] > 1) {
    --profile->counts[rarer];
  } else {
    profile->types[rarer] = type;
  }
}

i32 is_spared_by_stress() {
  thread_local u64 seed = 1;
  seed = seed * 6364136223846793005 + 1442695040888963407;
  return (seed >> 33) % settings.stress != 0 ? 1 : 0;
}

}  // namespace

void Builder::count(const u32& counter) {
  if (!is_quick()) return;
  Node* node = unit.make(Opcode::Count, Kind::Void);
  node->value = reinterpret_cast<std::intptr_t>(&counter);
  add(node);
}

void Builder::count_towards_full_code(LoopInsn* loop) {
  const Address countdown{null(), pointer_constant(&history_of(unit.root).countdown), 0, Kind::Int};
  Node* left = binary(Opcode::Sub, load(countdown), loop == nullptr ? kCallWeight : 1);
  store(countdown, left);

  const Fork sides = branch({Cond::Lt, left, int_constant(0)}, 0.0001F);
  Join done;
  resume(sides.taken);
  const bool may_leave = loop != nullptr && frame_->caller == nullptr;
  Node* must_leave =
      call_leaf(&quick_code_is_hot, Kind::Int,
                {pointer_constant(&unit.root), pointer_constant(may_leave ? loop : nullptr)}, kReadsOnly);
  if (may_leave) require({Cond::Eq, must_leave, int_constant(0)}, Reason::Leaves);
  leave_to(done);
  resume(sides.other);
  leave_to(done);
  arrive_at(done);
}

void Builder::record_class(const TypeProfile& profile, Node* object) {
  if (is_quick())
    call_leaf(&record_profiled_class, Kind::Void, {pointer_constant(&profile), class_of(object)}, kReadsOnly);
}

// Only some instructions get a check, so that passes still find work.
void Builder::stress() {
  if (unit.graph.node_count % 5 != 0) return;
  require({Cond::Ne, call_leaf(&is_spared_by_stress, Kind::Int, {}, kReadsOnly), int_constant(0)}, Reason::Leaves);
}

}  // namespace jarhost::vm::jit
