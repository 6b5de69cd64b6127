// Integer, Long and their like.
#pragma once

#include "core/vm/heap/object.hpp"

namespace jarhost::vm {

struct Thread;

// Initialised; for a primitive kind other than void.
Class& box_class(Thread& thread, Kind kind);
// A fresh box. A reference is returned as it is, and void gives null.
Object* box(Thread& thread, Kind kind, Slot value);
// Void if `object` is null or no box.
Kind boxed_kind(Object* object);
inline Slot unbox(Object* object, Kind kind) { return object->load(kObjectHeaderSize, kind); }

}  // namespace jarhost::vm
