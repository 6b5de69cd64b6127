#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "core/host/call.hpp"
#include "core/host/running/instance.hpp"

namespace jarhost::host {

// A host thread that calls plugins. It lends itself to one plugin at a time, and takes back all that the plugin left
// on it: context loader, thread locals and interrupt flag.
class Caller {
 public:
  static Caller& current();
  static Caller* in_call();  // Null unless this thread is in a call.
  static bool is_host_thread(Ref thread);
  static bool any_call_began_before(Clock::time_point moment);  // And is still under way.
  // The watchdog's round: interrupts calls that are past their deadline, then stops their plugin if the JVM can,
  // and gives up on those that still do not return.
  static void enforce_deadlines();

  Caller();
  ~Caller();

  void enter(Instance& instance, Waiter* waiter, Clock::time_point now, bool keep_thread_locals);
  // Returns what went wrong apart from the plugin's own exceptions: a deadline passed, or an attempt to exit.
  std::optional<Error> leave();

  [[nodiscard]] Instance& instance() const { return *instance_; }
  void note_exit_attempt() { tried_to_exit_ = true; }

 private:
  enum class Phase { InTime, Interrupted, Stopped, Abandoned };

  void enforce_deadline(Clock::time_point now);
  void put_thread_locals_by();
  [[nodiscard]] Error timeout_error() const;

  JNIEnv* env_;
  Global thread_;
  int slot_;  // Its index in each plugin's thread locals.
  bool keep_thread_locals_ = false;
  bool tried_to_exit_ = false;

  std::mutex mutex_;  // Against the watchdog, for what follows.
  Instance* instance_ = nullptr;
  Waiter* waiter_ = nullptr;
  Clock::time_point began_;
  Clock::time_point deadline_;
  Phase phase_ = Phase::InTime;
};

}  // namespace jarhost::host
