// Where fields lie in instances and mirrors.
#pragma once

#include <span>
#include <vector>

#include "core/vm/loading/class.hpp"

namespace jarhost::vm {

struct InstanceLayout {
  u32 size;
  std::vector<ReferenceRun> reference_runs;
};

// Sets the offsets of the instance fields. `weak_field`, if any, is left out of the runs.
InstanceLayout lay_out_instance(const Class* super, std::span<Field> fields, const Field* weak_field);

// Sets the offsets of the static fields, which follow java.lang.Class's own, and the mirror's size.
void lay_out_statics(Class& type, u32 mirror_base_size);

}  // namespace jarhost::vm
