// What this process may use of the machine: its control groups' limits count.
#pragma once

#include <cstddef>

namespace jarhost::vm {

std::size_t usable_memory();
int usable_processors();

}  // namespace jarhost::vm
