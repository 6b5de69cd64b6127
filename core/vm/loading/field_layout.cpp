#include "core/vm/loading/field_layout.hpp"

#include <algorithm>

namespace jarhost::vm {
namespace {

void place_field(Field& field, u32& end) {
  field.offset = static_cast<u32>(align_up(end, size_of(field.kind)));
  end = field.offset + size_of(field.kind);
}

// References first, in one run, then primitives from the widest down; a narrow one fills the gap before a wide one.
ReferenceRun place_fields(std::span<Field> fields, bool statics, u32& end) {
  const auto place_all = [&](auto wanted) {
    for (Field& field : fields) {
      if (field.is_static() == statics && field.offset == 0 && wanted(field)) place_field(field, end);
    }
  };
  const auto fill_to = [&](u32 alignment) {
    place_all([&](const Field& field) {
      const u32 size = size_of(field.kind);
      return field.kind != Kind::Reference && align_up(end, size) + size <= align_up(end, alignment);
    });
  };
  fill_to(sizeof(Ref));
  const auto first = static_cast<u32>(align_up(end, sizeof(Ref)));
  place_all([](const Field& field) { return field.kind == Kind::Reference; });
  const ReferenceRun run{first, end > first ? (end - first) / static_cast<u32>(sizeof(Ref)) : 0};
  fill_to(8);
  for (u32 size = 8; size != 0; size /= 2) place_all([&](const Field& field) { return size_of(field.kind) == size; });
  return run;
}

u32 end_of_fields(const Class* type) {
  u32 end = kObjectHeaderSize;
  for (; type != nullptr && end == kObjectHeaderSize; type = type->super) {
    if (type->is_revoked()) return type->instance_size;
    for (const Field& field : type->fields) {
      if (!field.is_static()) end = std::max(end, field.offset + size_of(field.kind));
    }
  }
  return end;
}

void add_run(std::vector<ReferenceRun>& runs, ReferenceRun run) {
  if (run.count == 0) return;
  if (!runs.empty() && runs.back().offset + runs.back().count * sizeof(Ref) == run.offset) {
    runs.back().count += run.count;
  } else {
    runs.push_back(run);
  }
}

}  // namespace

InstanceLayout lay_out_instance(const Class* super, std::span<Field> fields, const Field* weak_field) {
  InstanceLayout layout{};
  if (super != nullptr) layout.reference_runs.assign(super->reference_runs.begin(), super->reference_runs.end());
  u32 end = end_of_fields(super);
  for (Field& field : fields) {
    if (!field.has(kInjected) && &field != weak_field) continue;
    place_field(field, end);
    if (field.kind == Kind::Reference && &field != weak_field) add_run(layout.reference_runs, {field.offset, 1});
  }
  add_run(layout.reference_runs, place_fields(fields, false, end));
  layout.size = static_cast<u32>(align_up(end, 8));
  return layout;
}

void lay_out_statics(Class& type, u32 mirror_base_size) {
  u32 end = mirror_base_size;
  type.static_references = place_fields(type.fields, true, end);
  type.mirror_size = static_cast<u32>(align_up(end, 8));
}

}  // namespace jarhost::vm
