#include "core/vm/control/stopping.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "core/vm/control/owner.hpp"
#include "core/vm/control/ownership.hpp"
#include "core/vm/control/shared_libraries.hpp"
#include "core/vm/heap/global_roots.hpp"
#include "core/vm/heap/heap.hpp"
#include "core/vm/jdk/java_threads.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/runtime/calls.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm {

// Patience is counted in the thread's own progress, not in time, so a busy machine makes no strike more likely. Each
// strike starts the counts again, which gives the JDK's finally blocks room to finish.
struct Doom {
  u32 polls = 0;
  u32 naps = 0;
  u32 strikes = 0;
  bool is_preparing = false;  // It is running Java code for the stop itself.
  bool has_interrupted_itself = false;
  Ref* exception = nullptr;
};

namespace {

constexpr std::string_view kConcurrentPackage = "java/util/concurrent/";
constexpr u32 kPollsPerLook = 1021;  // A prime, so that the looks do not fall in step with a loop.
constexpr u32 kPollsBeforeLastResort = 256 * kPollsPerLook;
constexpr u32 kNapsBeforeLastResort = 100;
// Where the JDK acts for itself, an exception could leave shared state half made.
constexpr u32 kSharedWorkPatience = 50;
constexpr u32 kStrikesBeforeIgnoringCatches = 8;

KnownField<u8> thread_interrupted{"java/lang/Thread", "interrupted"};
// Has no stack trace, so that one instance serves all threads and needs no memory.
std::atomic<Ref*> thread_death = nullptr;

bool is_stopped_code(const Method& method) { return method.holder->home->revoked.load(std::memory_order_relaxed); }
bool is_in_package(const Method& method, std::string_view prefix) { return method.holder->name.starts_with(prefix); }
bool is_lock_code(const Method& method) {
  return is_in_package(method, "java/util/concurrent/locks/") &&
         !is_in_package(method, "java/util/concurrent/locks/LockSupport");
}
bool must_end(const Thread& thread) { return thread.owner != nullptr && thread.owner->is_stopped(); }

// What lies above the topmost stopped frame.
struct Situation {
  Activation top{};
  Owner* stopped = nullptr;
  Method* lock_method = nullptr;  // The topmost.
  bool waits_on_condition = false;

  explicit Situation(Thread& thread) {
    for_each_activation(thread, [&](const Activation& activation) {
      Method& method = *activation.method;
      if (top.method == nullptr) top = activation;
      if (is_stopped_code(method)) {
        stopped = method.holder->home->owner;
      } else if (lock_method == nullptr && is_lock_code(method)) {
        lock_method = &method;
        waits_on_condition = method.holder->name.find("$Condition") != std::string_view::npos;
      }
      return stopped == nullptr;
    });
    if (stopped == nullptr && must_end(thread)) stopped = thread.owner;
  }
};

class Preparing {
 public:
  explicit Preparing(Doom& doom) : doom_(doom) { doom.is_preparing = true; }
  Preparing(const Preparing&) = delete;
  Preparing& operator=(const Preparing&) = delete;
  ~Preparing() { doom_.is_preparing = false; }

 private:
  Doom& doom_;
};

// A borrowed thread's exception is an ordinary one, and its stack trace shows where the plugin was.
Object* stop_exception(Thread& thread, const Owner& owner) {
  Doom& doom = *thread.doom;
  if (must_end(thread)) return decode(*thread_death.load());
  if (doom.exception == nullptr) {
    const Preparing preparing{doom};
    const std::string message = fmt::format("plugin '{}' has been stopped", owner.name);
    doom.exception = new_global_root(new_exception(thread, error_class(thread, JavaError::IllegalState), message));
  }
  return decode(*doom.exception);
}

[[noreturn]] void strike(Thread& thread, const Owner& owner) {
  Doom& doom = *thread.doom;
  doom.polls = doom.naps = 0;
  ++doom.strikes;
  thread.take_exception();
  raise(thread, stop_exception(thread, owner));
}

void nap(Thread& thread) {
  ++thread.doom->naps;
  const InNative in_native{thread};
  std::this_thread::sleep_for(std::chrono::milliseconds{1});
}

// A thread that waits for a lock leaves the queue as it would for an interrupt, so the lock stays sound.
void leave_lock_queue(Thread& thread, const Method& acquire) {
  Frame* frame = thread.top_frame;
  while (frame != nullptr && frame->method != &acquire) frame = frame->caller;
  const auto cancel = std::ranges::find(acquire.holder->methods, "cancelAcquire", &Method::name);
  if (acquire.name != "acquire" || frame == nullptr || cancel == acquire.holder->methods.end()) return;
  const Preparing preparing{*thread.doom};
  const std::array<Slot, 4> arguments{frame->registers()[0], frame->registers()[1], 0, 0};
  if (cancel->argument_count == arguments.size()) invoke(thread, *cancel, arguments.data());
}

void face_doom_while_blocked(Thread& thread, const Situation& situation, u32 patience) {
  Doom& doom = *thread.doom;
  const bool waits_for_monitor = situation.top.pc != nullptr;
  if (situation.lock_method == nullptr && !waits_for_monitor && patience == 1) strike(thread, *situation.stopped);
  if (doom.naps >= kNapsBeforeLastResort * patience) {
    if (situation.lock_method != nullptr) leave_lock_queue(thread, *situation.lock_method);
    strike(thread, *situation.stopped);
  }
  // Only an interrupt gets a thread out of Condition.await with the lock held, as its caller's finally block expects.
  if (situation.waits_on_condition && patience == 1 && !doom.has_interrupted_itself) {
    stop_exception(thread, *situation.stopped);
    thread_interrupted.set(thread.object(), 1);
    doom.has_interrupted_itself = true;
    return;
  }
  nap(thread);
}

// The last resort. A loop is the best place, since a finally block seldom has one; and the concurrent collections are
// the worst, since no handler mends them.
void face_doom_while_running(Thread& thread, const Situation& situation, u32 patience) {
  const Frame& frame = *thread.top_frame;
  if (frame.pc == nullptr) patience *= 2;
  if (is_in_package(*situation.top.method, kConcurrentPackage) || is_in_package(*frame.method, kConcurrentPackage))
    patience *= 8;
  if (thread.doom->polls >= kPollsBeforeLastResort * patience && situation.lock_method == nullptr &&
      !is_lock_code(*frame.method)) {
    strike(thread, *situation.stopped);
  }
}

void doom_thread(Thread& thread) {
  if (thread.doom == nullptr) {
    thread.doom = new Doom;
    thread.interpret_only = true;
    jit::deoptimize_stack(thread);
  }
  thread.requests |= kAsyncRequest;
  thread.monitor_parker.unpark();
  thread.permit.unpark();
}

}  // namespace

void prepare_for_stops(Thread& thread) {
  static KnownClass death{"java/lang/ThreadDeath"};
  if (thread_death != nullptr) return;
  error_class(thread, JavaError::IllegalState);
  thread_death = new_global_root(new_object(thread, death(thread)));
}

bool is_bound_to(Thread& thread, const Owner& owner) {
  const auto is_owned = [&](const Method* method) {
    return method != nullptr && method->holder->home->owner == &owner;
  };
  bool bound = thread.owner == &owner;
  // A frame that has not begun is no activation yet.
  for (const Frame* frame = thread.top_frame; frame != nullptr && !bound; frame = frame->caller) {
    bound = is_owned(frame->method);
  }
  if (!bound) for_each_activation(thread, [&](const Activation& each) { return !(bound = is_owned(each.method)); });
  return bound;
}

u32 stop_owner(Thread& thread, Owner& owner, StopReason reason) {
  const StoppedWorld stopped{thread};
  StopReason none = StopReason::None;
  const bool is_first = owner.stop_reason.compare_exchange_strong(none, reason);
  if (is_first) leave_to_libraries(owner);
  const std::vector<Loader*> loaders = owner.present_loaders();
  for (Loader* loader : loaders) {
    loader->revoked = true;
    for (const Class* type : loader->classes) {
      for (Method& method : type->methods) method.countdown = 0;
    }
  }
  u32 bound = 0;
  for (Thread* each : all_threads()) {
    if (!is_bound_to(*each, owner)) continue;
    doom_thread(*each);
    ++bound;
  }
  if (is_first) {
    jit::loaders_will_go(thread, loaders);
    owner.revocation.threads_stopped = owner.threads;
  }
  return bound;
}

void refuse_entry(Thread& thread, const Method& method) {
  const Owner& owner = *method.holder->home->owner;
  if (owner.hollow) raise_revoked(thread, *method.holder);
  if (is_in_shared_initializer(thread)) {
    doom_thread(thread);
  } else if (must_end(thread) && thread.doom != nullptr) {
    strike(thread, owner);
  } else {
    raise(thread, JavaError::IllegalState, fmt::format("plugin '{}' has been stopped", owner.name));
  }
}

void face_doom(Thread& thread, Poll poll) {
  Doom& doom = *thread.doom;
  const Frame& frame = *thread.top_frame;
  if (doom.is_preparing) return;
  if (poll == Poll::Running) {
    // Compiled code is about to be left. A Catch may begin a finally block, or the release of a monitor.
    if (thread.compiled_exit != nullptr || frame.method == nullptr ||
        (frame.pc != nullptr && frame.pc->op == Op::Catch))
      return;
    if (!is_stopped_code(*frame.method) && doom.polls++ % kPollsPerLook != 0) return;
  }

  const Situation situation{thread};
  if (situation.stopped == nullptr) {
    if (frame.method == nullptr || !is_stopped_code(*frame.method)) lift_doom(thread);
  } else if (situation.top.method == nullptr || is_in_shared_initializer(thread)) {
    if (poll == Poll::Blocked) nap(thread);
  } else if (is_stopped_code(*situation.top.method)) {
    strike(thread, *situation.stopped);
  } else {
    const u32 patience = acting_owner(thread) == situation.stopped ? 1 : kSharedWorkPatience;
    (poll == Poll::Blocked ? face_doom_while_blocked : face_doom_while_running)(thread, situation, patience);
  }
}

bool doomed_thread_may_catch(Thread& thread, const Method& method, const CatchEntry& entry) {
  Doom& doom = *thread.doom;
  if (entry.only_unlocks || doom.is_preparing) return true;
  if (is_stopped_code(method)) return is_in_shared_initializer(thread);
  if (doom.has_interrupted_itself && !is_lock_code(method) && pending_is(thread, JavaError::Interrupted)) {
    doom.has_interrupted_itself = false;
    thread.exception = doom.exception != nullptr ? *doom.exception : *thread_death.load();
  }
  return entry.catch_type == 0 || doom.strikes < kStrikesBeforeIgnoringCatches ||
         Situation{thread}.stopped == nullptr || is_in_shared_initializer(thread);
}

bool lift_doom(Thread& thread) {
  const std::unique_ptr<Doom> doom{std::exchange(thread.doom, nullptr)};
  if (!doom) return false;
  if (doom->has_interrupted_itself) thread_interrupted.set(thread.object(), 0);
  if (doom->exception != nullptr) delete_global_root(doom->exception);
  thread.interpret_only = false;
  if (thread.async_exception == Ref::Null) thread.requests &= ~kAsyncRequest;
  return true;
}

}  // namespace jarhost::vm
