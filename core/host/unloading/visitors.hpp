#pragma once

#include "core/host/running/instance.hpp"

namespace jarhost::host {

// A neighbour may have fetched the plugin's log handler or stream just before tidying took it away, and revoking
// would then fail that neighbour's call. This gives such threads a moment to leave the plugin's code.
void let_visitors_leave(const Instance& instance);

}  // namespace jarhost::host
