#pragma once

#include <vector>

#include "core/host/reports.hpp"

namespace jarhost::host {

// Every loader that has classes, and its ancestors, each after its parent.
std::vector<LoaderInfo> loader_tree();

}  // namespace jarhost::host
