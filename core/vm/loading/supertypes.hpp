// Loads a new class's superclass and interfaces, and checks that it may extend them (JVMS §5.3.5).
#pragma once

#include <vector>

#include "core/vm/classfile/class_file.hpp"
#include "core/vm/loading/loader.hpp"

namespace jarhost::vm {

struct Supertypes {
  Class* super = nullptr;
  std::vector<Class*> interfaces;
};

Supertypes load_supertypes(Thread& thread, Loader& loader, const ClassFile& file);

// Access, sealing and final methods.
void check_supertypes(Thread& thread, const Class& type);

}  // namespace jarhost::vm
