// What java.lang.management knows. The first use loads that module's classes, so no common path comes here.
#pragma once

#include "core/host/reports.hpp"

namespace jarhost::host {

VmInfo read_memory_beans();  // All but the loaders.

}  // namespace jarhost::host
