// The JNI libraries that plugins load, and the global references that those libraries make.
#pragma once

#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// After dlopen, on the thread that is in System.loadLibrary.
void note_library(Thread& thread, void* library);
// In place of dlclose. Drops the library's global references. One that can start threads stays mapped, since they may
// still be running its code.
void close_library(void* library);

// `caller` is the address from which NewGlobalRef was called.
void note_global_reference(Ref* cell, const void* caller);
void forget_global_reference(Ref* cell);

// Runs now, and once, what the JDK would run when the loader is collected: JNI_OnUnload and the release of each
// library's name. Returns how many libraries there were. Raises nothing.
u32 unload_libraries(Thread& thread, Handle class_loader);

}  // namespace jarhost::vm
