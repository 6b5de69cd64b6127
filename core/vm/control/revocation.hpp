// The steps of revocation, in order.
#pragma once

#include <chrono>

#include "core/vm/include/vm_control.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// Calls `meanwhile` after each try that fails.
bool wait_until_hollow(Thread& thread, Owner& owner, std::chrono::milliseconds patience, FunctionRef<void()> meanwhile);

// See VmControl.
void stop_and_close(Thread& thread, Owner& owner);
Revocation revoke(Thread& thread, Owner& owner, std::chrono::milliseconds patience);

const VmControl& vm_control();

}  // namespace jarhost::vm
