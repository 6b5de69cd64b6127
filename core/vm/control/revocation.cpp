#include "core/vm/control/revocation.hpp"

#include <algorithm>
#include <thread>

#include "core/vm/control/hollowing.hpp"
#include "core/vm/control/owned_libraries.hpp"
#include "core/vm/control/owner.hpp"
#include "core/vm/control/ownership.hpp"
#include "core/vm/control/resources.hpp"
#include "core/vm/control/stopping.hpp"
#include "core/vm/control/system_calls.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm {
namespace {

bool is_in_jdk_input(Thread& thread) {
  const Method* top = nullptr;
  for_each_activation(thread, [&](const Activation& activation) {
    top = activation.method;
    return false;
  });
  if (top == nullptr || !top->is(kAccNative) || !top->holder->has(kTrustedClass)) return false;
  return top->holder->name.starts_with("java/io/") || top->holder->name.starts_with("sun/nio/");
}

// Closing is what wakes most threads that are blocked in the JDK's native code.
void release_resources(Thread& thread, Owner& owner) {
  if (!owner.hollow) {
    const StoppedWorld stopped{thread};
    for (Thread* each : all_threads()) {
      if (each->doom == nullptr || !is_in_jdk_input(*each) || served_owner(*each) != &owner ||
          is_in_shared_initializer(*each))
        continue;
      claim_blocking_sockets(owner, *each);
      if (acting_owner(*each) == &owner) cancel_system_call(*each);
    }
  }
  const u32 closed = close_resources(thread, owner);
  const std::lock_guard lock{owner.mutex};
  owner.revocation.resources_closed += closed;
}

}  // namespace

bool wait_until_hollow(Thread& thread, Owner& owner, std::chrono::milliseconds patience,
                       FunctionRef<void()> meanwhile) {
  constexpr std::chrono::microseconds kLongestPause{20'000};
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (std::chrono::microseconds pause{50};; pause = std::min(pause * 3 / 2, kLongestPause)) {
    {
      const StoppedWorld stopped{thread};
      owner.revocation.threads_stuck = owner.hollow ? 0 : stop_owner(thread, owner, StopReason::Requested);
      if (try_hollow(thread, owner)) return true;
    }
    meanwhile();
    if (std::chrono::steady_clock::now() >= deadline) return false;
    const InNative in_native{thread};
    std::this_thread::sleep_for(pause);
  }
}

void stop_and_close(Thread& thread, Owner& owner) {
  stop_owner(thread, owner, StopReason::Requested);
  release_resources(thread, owner);
}

Revocation revoke(Thread& thread, Owner& owner, std::chrono::milliseconds patience) {
  const bool is_hollow = wait_until_hollow(thread, owner, patience, [&] { release_resources(thread, owner); });
  u32 libraries = 0;
  if (is_hollow) {
    release_resources(thread, owner);
    const HandleScope scope{thread};
    std::vector<Handle> class_loaders;
    for (const Loader* loader : owner.present_loaders()) {
      if (!loader->is_hidden_home) class_loaders.push_back(thread.hold(loader->object()));
    }
    for (const Handle class_loader : class_loaders) {
      libraries += unload_libraries(thread, class_loader);
      empty_class_loader(thread, class_loader);
    }
  }
  const std::lock_guard lock{owner.mutex};
  owner.revocation.complete = is_hollow;
  owner.revocation.libraries_unloaded += libraries;
  return owner.revocation;
}

}  // namespace jarhost::vm
