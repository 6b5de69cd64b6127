// jmethodID and jfieldID. Neither points into an arena, so both stay harmless once their class is revoked.
#pragma once

#include "core/vm/jni/jni_entry.hpp"

namespace jarhost::vm {

inline jmethodID jni_id_of(const Method& method) { return std::bit_cast<jmethodID>(id_of(method)); }

inline Method& method_of(Thread& thread, jmethodID id) {
  const auto method_id = std::bit_cast<MethodId>(non_null(thread, id));
  Method* method = method_at(method_id);
  if (method == nullptr) raise_revoked(thread, holder_of(method_id));
  return *method;
}

struct FieldId {
  static constexpr unsigned kOffsetBits = 22;
  static constexpr unsigned kRecordAlignment = 8;

  u64 offset : kOffsetBits;
  u64 index : 16;
  u64 record : 26;

  static FieldId from(jfieldID id) { return std::bit_cast<FieldId>(id); }
  [[nodiscard]] Class& holder() const {
    return *class_at(ClassId{static_cast<u32>(kClassSpaceBase + u64{record} * kRecordAlignment)});
  }
};
static_assert((kHeapBase - kClassSpaceBase) / FieldId::kRecordAlignment <= 1 << 26);

inline jfieldID jni_id_of(Thread& thread, const Field& field) {
  if (field.offset >> FieldId::kOffsetBits != 0)
    raise(thread, JavaError::OutOfMemory, "Object too large for a jfieldID");
  const u64 record = (static_cast<u32>(id_of(field.holder)) - kClassSpaceBase) / FieldId::kRecordAlignment;
  return std::bit_cast<jfieldID>(FieldId{field.offset, field.index, record});
}

inline Field& field_of(Thread& thread, jfieldID id) {
  const FieldId field = FieldId::from(non_null(thread, id));
  if (field.index >= field.holder().fields.size()) raise_revoked(thread, field.holder());
  return field.holder().fields[field.index];
}

}  // namespace jarhost::vm
