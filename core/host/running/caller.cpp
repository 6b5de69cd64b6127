#include "core/host/running/caller.hpp"

#include <algorithm>
#include <vector>

#include "core/host/jvm/host_classes.hpp"
#include "core/host/support/fail.hpp"

namespace jarhost::host {
namespace {

// How long a call has to heed its interrupt.
constexpr std::chrono::milliseconds kInterruptGrace{250};
// A stopped call returns at once, unless it is in native code.
constexpr std::chrono::milliseconds kStopGrace{1000};

struct Callers {
  static constexpr const char* kLocalsType = "Ljava/lang/ThreadLocal$ThreadLocalMap;";

  Global thread_class{find_class("java/lang/Thread")};
  jfieldID context_loader = thread_class.ref().field_id("contextClassLoader", "Ljava/lang/ClassLoader;");
  jfieldID locals = thread_class.ref().field_id("threadLocals", kLocalsType);
  jfieldID inheritable_locals = thread_class.ref().field_id("inheritableThreadLocals", kLocalsType);
  jfieldID interrupted = thread_class.ref().field_id("interrupted", "Z");
  jobject own_loader = host_loader().get();

  std::mutex mutex;
  std::vector<Caller*> slots;  // Null where a thread has ended.
};

Callers& callers() {
  static auto& all = *new Callers;
  return all;
}

thread_local Caller* caller_in_call = nullptr;

}  // namespace

Caller& Caller::current() {
  jni();  // Attached first, so detached last.
  thread_local Caller caller;
  return caller;
}

Caller* Caller::in_call() { return caller_in_call; }

Caller::Caller() : env_(jni()) {
  const Frame frame;
  thread_ = Global(current_java_thread());
  const std::lock_guard lock(callers().mutex);
  std::vector<Caller*>& slots = callers().slots;
  slot_ = static_cast<int>(std::ranges::find(slots, nullptr) - slots.begin());
  slots.resize(std::max<std::size_t>(slots.size(), slot_ + 1));
  slots[slot_] = this;
}

Caller::~Caller() {
  const std::lock_guard lock(callers().mutex);
  callers().slots[slot_] = nullptr;
}

bool Caller::is_host_thread(Ref thread) {
  Callers& all = callers();
  const std::lock_guard lock(all.mutex);
  return std::ranges::any_of(
      all.slots, [&](const Caller* caller) { return caller != nullptr && caller->thread_.ref().is(thread); });
}

bool Caller::any_call_began_before(Clock::time_point moment) {
  Callers& all = callers();
  const std::lock_guard lock(all.mutex);
  return std::ranges::any_of(all.slots, [&](Caller* caller) {
    if (caller == nullptr) return false;
    const std::lock_guard own(caller->mutex_);
    return caller->instance_ != nullptr && caller->phase_ == Phase::InTime && caller->began_ < moment;
  });
}

void Caller::enter(Instance& instance, Waiter* waiter, Clock::time_point now, bool keep_thread_locals) {
  const Callers& all = callers();
  env_->SetObjectField(thread_.get(), all.context_loader, instance.java_loader().get());
  keep_thread_locals_ = keep_thread_locals && slot_ < kThreadsWithLocals && instance.loader() != nullptr;
  if (keep_thread_locals_ && (instance.threads_with_locals >> slot_ & 1) != 0) {
    auto* kept = static_cast<jobjectArray>(instance.loader()->thread_locals().get());
    env_->SetObjectField(thread_.get(), all.locals, env_->GetObjectArrayElement(kept, slot_));
  }
  // Any plugin can interrupt this thread between calls.
  env_->SetBooleanField(thread_.get(), all.interrupted, JNI_FALSE);
  tried_to_exit_ = false;
  caller_in_call = this;
  const std::lock_guard lock(mutex_);
  instance_ = &instance;
  waiter_ = waiter;
  began_ = now;
  deadline_ = now + instance.spec().limits.timeout;
  phase_ = Phase::InTime;
}

void Caller::put_thread_locals_by() {
  const Callers& all = callers();
  env_->SetObjectField(thread_.get(), all.inheritable_locals, nullptr);
  jobject locals = env_->GetObjectField(thread_.get(), all.locals);
  if (locals == nullptr) return;
  env_->SetObjectField(thread_.get(), all.locals, nullptr);
  if (!keep_thread_locals_ || (instance_->threads_with_locals >> slot_ & 1) != 0) return;
  env_->SetObjectArrayElement(static_cast<jobjectArray>(instance_->loader()->thread_locals().get()), slot_, locals);
  instance_->threads_with_locals |= std::uint64_t{1} << slot_;
}

std::optional<Error> Caller::leave() {
  const Callers& all = callers();
  put_thread_locals_by();
  env_->SetObjectField(thread_.get(), all.context_loader, all.own_loader);
  caller_in_call = nullptr;
  std::optional<Error> failure;
  if (tried_to_exit_) {
    failure.emplace(
        ErrorKind::PluginFailed,
        fmt::format("{} called System.exit or Runtime.halt, which would have ended the host", instance_->title()));
  }
  {
    const std::lock_guard lock(mutex_);
    if (phase_ != Phase::InTime) failure = timeout_error();
    if (phase_ == Phase::Abandoned) instance_->count_stuck(-1);
    instance_ = nullptr;
  }
  env_->SetBooleanField(thread_.get(), all.interrupted, JNI_FALSE);
  return failure;
}

Error Caller::timeout_error() const {
  return {ErrorKind::Timeout, fmt::format("{} did not answer within its timeout of {} ms (--timeout)",
                                          instance_->title(), instance_->spec().limits.timeout.count())};
}

void Caller::enforce_deadlines() {
  const Frame frame;
  Callers& all = callers();
  const Clock::time_point now = Clock::now();
  const std::lock_guard lock(all.mutex);
  for (Caller* caller : all.slots) {
    if (caller != nullptr) caller->enforce_deadline(now);
  }
}

void Caller::enforce_deadline(Clock::time_point now) {
  const std::lock_guard lock(mutex_);
  if (instance_ == nullptr || now < deadline_ || phase_ == Phase::Abandoned) return;
  if (phase_ == Phase::InTime) {
    phase_ = Phase::Interrupted;
    deadline_ = now + kInterruptGrace;
    ++instance_->spec().counters->timeouts;
    thread_.ref().call("interrupt", "()V");
    return;
  }
  if (const Confinement* confinement = instance_->confinement();
      confinement != nullptr && phase_ == Phase::Interrupted) {
    phase_ = Phase::Stopped;
    deadline_ = now + kStopGrace;
    instance_->take_blame();
    instance_->mark_broken("a call passed its timeout and ignored its interrupt");
    confinement->stop();
    return;
  }
  phase_ = Phase::Abandoned;
  instance_->count_stuck(1);
  if (waiter_ != nullptr) waiter_->abandon(timeout_error());
  log(Level::Warn, "a call into {} is past its timeout, and cannot be ended", instance_->title());
}

}  // namespace jarhost::host
