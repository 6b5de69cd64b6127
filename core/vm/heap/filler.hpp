// The old generation is walked from object to object, so a gap in it must look like one.
#pragma once

#include "core/vm/heap/spaces.hpp"
#include "core/vm/loading/loading.hpp"

namespace jarhost::vm {

// The gap is less than 2 GiB.
inline void fill_old_gap(std::uintptr_t start, std::size_t size) {
  auto* filler = static_cast<Array*>(object_at(start));
  filler->mark = 0;
  filler->class_id = id_of(size == kObjectHeaderSize ? &object_class() : &primitive_array_class(Kind::Byte));
  if (size != kObjectHeaderSize) filler->length = static_cast<i32>(size - kArrayDataOffset);
  note_old_object(start, size);
}

}  // namespace jarhost::vm
