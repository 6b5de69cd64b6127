#pragma once

#include <string>
#include <vector>

#include "core/host/loading/plugin_loader.hpp"

namespace jarhost::host {

// Shortest chains of references from threads and static fields to a plugin's objects. It walks the live heap, and
// cannot see local variables or native code's references.
std::vector<std::vector<std::string>> chains_to(LoadId plugin);

}  // namespace jarhost::host
