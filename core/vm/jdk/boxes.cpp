#include "core/vm/jdk/boxes.hpp"

#include "core/vm/heap/heap.hpp"
#include "core/vm/jdk/known.hpp"

namespace jarhost::vm {
namespace {

// In the order of Kind, from Boolean.
KnownClass box_classes[]{KnownClass{"java/lang/Boolean"},   KnownClass{"java/lang/Byte"},
                         KnownClass{"java/lang/Character"}, KnownClass{"java/lang/Short"},
                         KnownClass{"java/lang/Integer"},   KnownClass{"java/lang/Float"},
                         KnownClass{"java/lang/Long"},      KnownClass{"java/lang/Double"}};

}  // namespace

Class& box_class(Thread& thread, Kind kind) { return box_classes[static_cast<int>(kind) - 1](thread); }

Object* box(Thread& thread, Kind kind, Slot value) {
  if (kind == Kind::Void) return nullptr;
  if (kind == Kind::Reference) return from_slot<Object*>(value);
  Object* object = new_object(thread, box_class(thread, kind));
  object->store(kObjectHeaderSize, kind, value);
  return object;
}

Kind boxed_kind(Object* object) {
  for (std::size_t i = 0; i < std::size(box_classes); ++i) {
    if (box_classes[i].has_instance(object)) return static_cast<Kind>(i + 1);
  }
  return Kind::Void;
}

}  // namespace jarhost::vm
