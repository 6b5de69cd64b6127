// Writes the records of runtime/sites.hpp, from where the allocator has the values at that moment.
#pragma once

#include "core/vm/jit/backend/register_allocator.hpp"

namespace jarhost::vm::jit {

class SiteRecorder {
 public:
  SiteRecorder(Plan& plan, RegisterAllocator& registers, Mover& mover, CompiledMethod& compiled);

  // `landing` is a Mark until finish().
  SiteRecord describe(const Node& node);
  // The call that belongs to the site has just been written.
  void place(const SiteRecord& site, u32 return_offset) { placed_.emplace_back(return_offset, site); }
  void finish(const Assembler& as);

 private:
  u32 write_frame(FrameState& frame, const FrameState& innermost);
  u32 write_objects(const FrameState& state);
  u32 write_references();
  ValueLocation locate(const Node* node, const FrameState& innermost);
  u32 method_index(Code* code);
  // Enters the draft as a record, unless it equals the one at `earlier`.
  u32 commit(u32 earlier);

  Plan& plan_;
  RegisterAllocator& registers_;
  Mover& mover_;
  CompiledMethod& compiled_;
  SiteWriter records_;
  SiteWriter draft_;
  std::vector<u32> reference_slots_;
  u32 last_objects_ = 0;
  u32 last_references_ = 0;
  std::vector<std::pair<u32, SiteRecord>> placed_;
};

}  // namespace jarhost::vm::jit
