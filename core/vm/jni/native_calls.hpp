// What the rest of the VM asks of core/vm/jni.
#pragma once

#include <span>

#include "core/vm/loading/class.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// Fills in Thread::jni_functions and jni_state; and frees the latter, releasing monitors entered through JNI.
void attach_jni(Thread& thread);
void detach_jni(Thread& thread);

// Loads the JDK's libjava, where the boot loader's natives are looked for first. False if it cannot be loaded.
bool load_core_native_library();

// Finds the function if need be, and calls it; locks for a synchronized method. `arguments` are in the method's frame,
// and so are roots. Leaves any exception pending.
Slot call_native(Thread& thread, Method& method, Slot* arguments) noexcept;

// JVMTI's one event. May run agents' code.
void post_class_prepare(Thread& thread, Class& type);

}  // namespace jarhost::vm
