#include "core/vm/jdk/array_copy.hpp"

#include "core/vm/loading/loading.hpp"
#include "core/vm/runtime/exceptions.hpp"

namespace jarhost::vm {
namespace {

bool range_fits(Object* array, i32 start, i32 count) {
  return (start | count) >= 0 && i64{start} + count <= static_cast<Array*>(array)->length;
}

// Their types differ, so the arrays do not overlap, and copying the same elements again does no harm.
bool copy_while_assignable(Array* source, i32 source_start, Array* target, i32 target_start, i32 count) {
  const Class& wanted = *target->type().component;
  for (i32 i = 0; i < count; ++i) {
    Object* element = source->get(source_start + i);
    if (element != nullptr && !element->type().is_subtype_of(wanted)) return false;
    target->set(target_start + i, element);
  }
  return true;
}

std::string element_label(const Class& array_type) {
  return array_type.layout == Layout::ReferenceArray ? "object array" : std::string{array_type.component->name};
}

void check_copy_types(Thread& thread, const Class& source, const Class& target) {
  const auto refuse = [&](const std::string& why) { raise(thread, JavaError::ArrayStore, "arraycopy: " + why); };
  if (!source.is_array()) refuse(fmt::format("source type {} is not an array", source.java_name()));
  if (!target.is_array()) refuse(fmt::format("destination type {} is not an array", target.java_name()));
  if (source.kind != target.kind) {
    refuse(fmt::format("type mismatch: can not copy {}[] into {}[]", element_label(source), element_label(target)));
  }
}

void check_copy_ranges(Thread& thread, Array* source, i32 source_start, Array* target, i32 target_start, i32 count) {
  const auto refuse = [&](std::string_view what, i64 index, const Array* array) {
    raise(thread, JavaError::ArrayIndexOutOfBounds,
          fmt::format("arraycopy: {} index {} out of bounds for {}[{}]", what, index, element_label(array->type()),
                      array->length));
  };
  if (source_start < 0) refuse("source", source_start, source);
  if (target_start < 0) refuse("destination", target_start, target);
  if (count < 0)
    raise(thread, JavaError::ArrayIndexOutOfBounds, fmt::format("arraycopy: length {} is negative", count));
  if (!range_fits(source, source_start, count)) refuse("last source", i64{source_start} + count, source);
  if (!range_fits(target, target_start, count)) refuse("last destination", i64{target_start} + count, target);
}

[[noreturn]] void raise_element_mismatch(Thread& thread, const Class& from, const Class& to) {
  raise(thread, JavaError::ArrayStore,
        to.is_subtype_of(from)
            ? fmt::format("arraycopy: element type mismatch: can not cast one of the elements of {}[] to the type of "
                          "the destination array, {}",
                          from.java_name(), to.java_name())
            : fmt::format("arraycopy: type mismatch: can not copy {}[] into {}[]", from.java_name(), to.java_name()));
}

}  // namespace

bool try_copy_array(Object* source, i32 source_start, Object* target, i32 target_start, i32 count) noexcept {
  if (source == nullptr || target == nullptr) return false;
  const Class& from = source->type();
  const Class& to = target->type();
  if (!from.is_array()) return false;
  if (&from != &to && (from.layout != Layout::ReferenceArray || to.layout != Layout::ReferenceArray)) return false;
  if (!range_fits(source, source_start, count) || !range_fits(target, target_start, count)) return false;
  if (&from != &to && !from.component->is_subtype_of(*to.component)) {
    return copy_while_assignable(static_cast<Array*>(source), source_start, static_cast<Array*>(target), target_start,
                                 count);
  }

  const unsigned shift = from.element_shift;
  u8* const first = static_cast<Array*>(target)->data<u8>() + (std::size_t{static_cast<u32>(target_start)} << shift);
  move_elements(first, static_cast<Array*>(source)->data<u8>() + (std::size_t{static_cast<u32>(source_start)} << shift),
                count, shift);
  if (from.layout == Layout::ReferenceArray) write_barrier(reinterpret_cast<Ref*>(first), count);
  return true;
}

void copy_array(Thread& thread, Object* source, i32 source_start, Object* target, i32 target_start, i32 count) {
  if (try_copy_array(source, source_start, target, target_start, count)) [[likely]]
    return;
  auto* from = static_cast<Array*>(non_null(thread, source));
  auto* to = static_cast<Array*>(non_null(thread, target));
  check_copy_types(thread, from->type(), to->type());
  check_copy_ranges(thread, from, source_start, to, target_start, count);
  raise_element_mismatch(thread, *from->type().component, *to->type().component);
}

}  // namespace jarhost::vm
