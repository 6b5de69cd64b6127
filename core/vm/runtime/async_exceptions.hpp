// Exceptions that one thread has another raise, at its next poll in the interpreter.
#pragma once

#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// While the world is stopped, or on the target itself. Wakes the target if it sleeps, waits or is parked.
void post_async_exception(Thread& target, Object* exception);

inline bool has_async_request(const Thread& thread) { return (thread.requests.load() & kAsyncRequest) != 0; }

enum class Poll { Running, Blocked };

// A full poll, for Thread::requests that are not 0: stops at a safepoint or while suspended, and raises what was
// posted.
void serve_requests(Thread& thread, Poll poll = Poll::Running);

}  // namespace jarhost::vm
