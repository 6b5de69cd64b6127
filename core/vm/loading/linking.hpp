// Linking (JVMS §5.4) and initialisation (§5.5).
#pragma once

#include "core/vm/loading/class.hpp"

namespace jarhost::vm {

void link_class(Thread& thread, Class& type);

void run_initialization(Thread& thread, Class& type);
// Returns when the class is initialised, or is being so by this thread.
inline void initialize_class(Thread& thread, Class& type) {
  if (!type.is_initialized()) run_initialization(thread, type);
}

}  // namespace jarhost::vm
