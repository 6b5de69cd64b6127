// Hands signals to jdk.internal.misc.Signal, and prints a thread dump on SIGQUIT.
#pragma once

namespace jarhost::vm {

struct Thread;

// Call it once the system thread group exists. Signals that came earlier are kept until then.
void start_signal_dispatcher(Thread& thread);

}  // namespace jarhost::vm
