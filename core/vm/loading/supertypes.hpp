// Loads a new class's superclass and interfaces, and checks that it may extend them (JVMS §5.3.5).
#pragma once

#include <vector>

#include "core/vm/classfile/class_file.hpp"
#include "core/vm/loading/loader.hpp"

namespace jarhost::vm {

// One of those of the class `name`. Raises ClassCircularityError if this thread is loading its own supertypes.
Class& load_supertype(Thread& thread, Loader& loader, std::string_view name, std::string_view supertype);

struct Supertypes {
  Class* super = nullptr;
  std::vector<Class*> interfaces;
};

Supertypes load_supertypes(Thread& thread, Loader& loader, const ClassFile& file);

// Access, sealing and final methods.
void check_supertypes(Thread& thread, const Class& type);

}  // namespace jarhost::vm
