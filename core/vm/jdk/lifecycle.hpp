// Starting and ending the VM.
#pragma once

#include <optional>
#include <string>

#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// Boots the class library as vm_options say, with this thread as "main", left in Native state. Else says why not.
std::optional<std::string> create_vm();
// Waits for the last non-daemon thread, and runs the shutdown hooks. Call it in Java state.
void destroy_vm(Thread& thread);
// Ends the process at once, as Runtime.halt does.
[[noreturn]] void halt_vm(Thread& thread, int status);

}  // namespace jarhost::vm
