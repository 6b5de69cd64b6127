// The size of an object and the places where it holds references, for all that walks the heap.
#pragma once

#include "core/vm/heap/heap.hpp"

namespace jarhost::vm {

constexpr bool is_reference_layout(Layout layout) {
  return layout >= Layout::SoftReference && layout <= Layout::PhantomReference;
}

inline std::size_t size_in_heap(Object* object, const Class& type) {
  if (type.layout >= Layout::ReferenceArray) return array_size(static_cast<Array*>(object)->length, type.element_shift);
  if (type.layout == Layout::Mirror) [[unlikely]]
    return align_up(class_of_mirror(object).mirror_size, 8);
  return type.instance_size;
}

// The home of the class that a mirror stands for, or a ClassLoader's record if it has one yet. Else null.
inline Loader* loader_denoted_by(Object* object) {
  const Layout layout = object->type().layout;
  if (layout == Layout::Mirror) return class_of_mirror(object).home;
  return layout == Layout::ClassLoader ? object->at<Loader*>(kLoaderRecordOffset) : nullptr;
}

// Calls `visit(first, end)` for each run of references: fields, elements and statics, but not Reference.referent.
template <class Visit>
[[gnu::always_inline]] inline void for_each_slot_run(Object* object, const Class& type, Visit&& visit) {
  const auto visit_run = [&](ReferenceRun run) __attribute__((always_inline)) {
    Ref* first = &object->at<Ref>(run.offset);
    visit(first, first + run.count);
  };
  if (type.layout == Layout::ReferenceArray) {
    visit_run({kArrayDataOffset, static_cast<u32>(static_cast<Array*>(object)->length)});
    return;
  }
  for (const ReferenceRun run : type.reference_runs) visit_run(run);
  if (type.layout == Layout::Mirror) [[unlikely]]
    visit_run(class_of_mirror(object).static_references);
}

template <class Visit>
[[gnu::always_inline]] inline void for_each_slot(Object* object, const Class& type, Visit&& visit) {
  for_each_slot_run(
      object, type, [&](Ref * first, Ref * end) __attribute__((always_inline)) {
        for (Ref* slot = first; slot != end; ++slot) visit(*slot);
      });
}

}  // namespace jarhost::vm
