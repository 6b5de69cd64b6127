// Freeing a stopped owner's code and statics, whatever refers to its classes.
#pragma once

#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// Stops the world, and runs no Java code. False, with nothing done, while some thread still uses the owner's classes.
bool try_hollow(Thread& thread, Owner& owner);

// Afterwards: empties what its ClassLoader objects have gathered. Raises nothing.
void empty_class_loader(Thread& thread, Handle class_loader);

}  // namespace jarhost::vm
