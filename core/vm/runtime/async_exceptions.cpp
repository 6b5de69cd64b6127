#include "core/vm/runtime/async_exceptions.hpp"

#include "core/vm/control/stopping.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/mapped_faults.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm {

void post_async_exception(Thread& target, Object* exception) {
  target.async_exception = encode(exception);
  target.requests |= kAsyncRequest;
  jit::deoptimize_stack(target);
  target.monitor_parker.unpark();
  target.permit.unpark();
}

void serve_requests(Thread& thread, Poll poll) {
  poll_safepoint(thread);
  while ((thread.requests.load() & (kSuspendRequest | kAsyncRequest)) == kSuspendRequest) {
    const InNative suspended{thread};
    thread.monitor_parker.park();
  }
  raise_if_access_faulted(thread);
  if (!has_async_request(thread)) return;
  if (thread.doom != nullptr) return face_doom(thread, poll);
  thread.requests &= ~kAsyncRequest;
  raise(thread, decode(std::exchange(thread.async_exception, Ref::Null)));
}

}  // namespace jarhost::vm
