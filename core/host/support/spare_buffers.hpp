// Buffers for large bodies, passed from one call to the next: fresh ones cost more in page faults than the copying.
#pragma once

#include <cstddef>
#include <string>

namespace jarhost::host {

// Has room for that many bytes. A spare one may hold up to that many of its old ones; a fresh one is empty.
std::string take_buffer(std::size_t size);
void recycle_buffer(std::string buffer);
// Frees those that have been spare for a second.
void drop_idle_buffers();

}  // namespace jarhost::host
