// What is printed when the VM itself fails.
#pragma once

namespace jarhost::vm {

// For the signals that mean a crash. Also ignores those that the class library expects as error codes.
void install_crash_handlers();

}  // namespace jarhost::vm
