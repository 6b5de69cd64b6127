#pragma once

namespace jarhost::http {

// For the calling thread. Linux lets a thread with a short time slice cut in when it wakes, so a loop's leader need not
// wait for a deploy or a slow call on its core. Before Linux 6.12 this has no effect.
void use_short_time_slice(bool on);

}  // namespace jarhost::http
