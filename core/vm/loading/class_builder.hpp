// Makes class records: members, field layout and dispatch tables. The results have no mirror yet.
#pragma once

#include <span>
#include <string_view>

#include "core/vm/classfile/class_file.hpp"
#include "core/vm/loading/loading.hpp"

namespace jarhost::vm {

struct ClassPlan {
  const ClassFile& file;
  const Definition& definition;
  Loader& loader;
  Loader& home;
  Class* super;
  std::span<Class* const> interfaces;
};

Class& build_class(Thread& thread, const ClassPlan& plan);
Class& build_array_class(Thread& thread, Class& component, std::span<Class* const> interfaces);
Class& build_primitive_class(Thread& thread, Kind kind);

// JVMS §5.4.5, without the transitive step.
bool can_override(const Class& subclass, const Method& inherited);

}  // namespace jarhost::vm
