#include "core/vm/jit/backend/site_recorder.hpp"

#include <algorithm>

#include "core/vm/base/text.hpp"

namespace jarhost::vm::jit {

SiteRecorder::SiteRecorder(Plan& plan, RegisterAllocator& registers, Mover& mover, CompiledMethod& compiled)
    : plan_(plan), registers_(registers), mover_(mover), compiled_(compiled) {
  records_.put(0);
}

SiteRecord SiteRecorder::describe(const Node& node) {
  SiteRecord site;
  site.frame = write_frame(*node.state, *node.state);
  site.objects = write_objects(*node.state);
  // A guard collects only while it makes the objects that were optimised away.
  if (node.is(kSafepoint) || site.objects != 0) site.references = write_references();
  if (!node.is(kSafepoint)) {
    site.reason = static_cast<u32>(node.site->reason) + 1;
    site.blamed_method = method_index(node.site->code);
    site.blamed_insn = node.site->code->offset_of(node.site->insn) / alignof(Insn);
    return site;
  }
  const bool repeats = node.op == Opcode::Poll || is_allocation(&node);
  site.resumption = repeats ? Resumption::Repeat : Resumption::After;
  site.unwinding = node.has(kUnwinds) ? Unwinding::Pop : Unwinding::Deoptimize;
  return site;
}

u32 SiteRecorder::commit(u32 earlier) {
  const std::vector<u8>& draft = draft_.bytes;
  std::vector<u8>& all = records_.bytes;
  if (earlier == 0 || earlier + draft.size() > all.size() ||
      !std::equal(draft.begin(), draft.end(), all.begin() + earlier)) {
    earlier = all.size();
    all.insert(all.end(), draft.begin(), draft.end());
  }
  draft_.bytes.clear();
  return earlier;
}

u32 SiteRecorder::method_index(Code* code) {
  const std::size_t index = std::ranges::find(compiled_.methods, code) - compiled_.methods.begin();
  if (index == compiled_.methods.size()) compiled_.methods.push_back(code);
  return index;
}

ValueLocation SiteRecorder::locate(const Node* node, const FrameState& innermost) {
  switch (node->op) {
    case Opcode::Constant: return {ValueLocation::kBits, bits_of(*node)};
    case Opcode::Object: return {ValueLocation::kConstantIndex, mover_.constant_index(*node)};
    case Opcode::Virtual: {
      const auto found = std::ranges::find(innermost.objects, node, &VirtualObject::identity);
      JARHOST_CHECK(found != innermost.objects.end());
      return {ValueLocation::kVirtualIndex, static_cast<u64>(found - innermost.objects.begin())};
    }
    default: break;
  }
  // A slot is preferred because it never changes, so that more records are shared.
  const Value& value = *plan_[*node].value;
  if (!registers_.is_in_slot(value)) return {ValueLocation::kRegister, value.reg};
  JARHOST_CHECK(value.slot >= 0);
  return {ValueLocation::kStack, static_cast<u64>(value.slot)};
}

u32 SiteRecorder::write_frame(FrameState& frame, const FrameState& innermost) {
  const u32 caller = frame.caller != nullptr ? write_frame(*frame.caller, innermost) : 0;
  draft_.put(caller);
  draft_.put(method_index(frame.code));
  draft_.put(frame.code->offset_of(frame.pc) / alignof(Insn));
  draft_.put(frame.entries.size());
  for (const FrameState::Entry& entry : frame.entries) {
    draft_.put(entry.reg);
    draft_.put(locate(entry.value, innermost));
  }
  return frame.mark = commit((frame.mark & Plan::kStampBit) != 0 ? 0 : frame.mark);
}

u32 SiteRecorder::write_objects(const FrameState& state) {
  if (state.objects.empty()) return 0;
  draft_.put(state.objects.size());
  for (const VirtualObject& object : state.objects) {
    draft_.put(static_cast<u32>(id_of(object.type)));
    draft_.put(object.type->is_array() ? object.length : 0);
    draft_.put(object.locks);
    draft_.put(object.entries.size());
    for (const VirtualObject::Entry& entry : object.entries) {
      draft_.put(entry.offset);
      draft_.put(static_cast<u8>(entry.kind));
      draft_.put(locate(entry.value, state));
    }
  }
  return last_objects_ = commit(last_objects_);
}

u32 SiteRecorder::write_references() {
  RegisterSet in_registers = 0;
  reference_slots_.clear();
  registers_.live().for_each_also_in(plan_.references, [&](u32 index) {
    const Value& value = *plan_.values[index];
    if (value.reg != kNoRegister) in_registers |= only(value.reg);
    if (!registers_.is_in_slot(value)) return;
    JARHOST_CHECK(value.slot >= 0);
    reference_slots_.push_back(value.slot);
  });
  if (in_registers == 0 && reference_slots_.empty()) return 0;
  draft_.put(in_registers);
  draft_.put(reference_slots_.size());
  for (const u32 slot : reference_slots_) draft_.put(slot);
  return last_references_ = commit(last_references_);
}

void SiteRecorder::finish(const Assembler& as) {
  compiled_.sites.reserve(placed_.size());
  for (auto& [return_offset, site] : placed_) {
    if (site.unwinding == Unwinding::Land) site.landing = as.offset_of(static_cast<Mark>(site.landing));
    compiled_.sites.push_back({return_offset, static_cast<u32>(records_.bytes.size())});
    site.write(records_);
  }
  compiled_.records = records_.bytes;
  compiled_.methods.shrink_to_fit();
}

}  // namespace jarhost::vm::jit
