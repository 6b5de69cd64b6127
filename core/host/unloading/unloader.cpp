#include "core/host/unloading/unloader.hpp"

#include <algorithm>
#include <thread>

#include "core/host/jvm/memory_beans.hpp"
#include "core/host/running/calls.hpp"
#include "core/host/support/text.hpp"
#include "core/host/unloading/chains.hpp"
#include "core/host/unloading/tidy.hpp"

namespace jarhost::host {
namespace {

using std::chrono::milliseconds;

constexpr std::size_t kKeptReports = 256;
// Finalizers, cleaners and the JIT's queue can each hold a loader through one collection.
constexpr int kCollectionsBeforePinned = 4;
constexpr milliseconds kQuietTime{100};
constexpr milliseconds kLongestDelay{2000};
// The collections that the host asks for take at most one part in this many of the time.
constexpr int kRestPerCollection = 10;

std::uint64_t method_area_bytes() {
  try {
    [[maybe_unused]] static const VmInfo first = read_memory_beans();  // Which itself takes method area.
    return read_memory_beans().method_area_bytes;
  } catch (const JavaError&) {
    return 0;  // The heap is full, which is when the collection matters most.
  }
}

std::string summary_of(const UnloadReport& report) {
  const std::string title = fmt::format("version {} ({})", report.version, report.reason);
  if (report.outcome == UnloadOutcome::Freed) {
    return fmt::format("{} is freed: {} {} unloaded, {} of method area came back", title, report.classes,
                       report.classes == 1 ? "class" : "classes", in_units(report.freed_bytes));
  }
  return fmt::format(
      "{} is still pinned: something refers to it, so its {} classes stay loaded; its unload report "
      "can name what",
      title, report.classes);
}

}  // namespace

std::string_view name_of(UnloadOutcome outcome) {
  static constexpr std::array<std::string_view, 4> kNames{"pending", "freed", "pinned", "draining"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

void Unloader::drain_and_stop(const std::shared_ptr<Instance>& instance) {
  // The watchdog ends the wait for each call, so this bound is only a backstop.
  instance->drain(instance->spec().limits.timeout + std::chrono::seconds(5));
  if (instance->broken()) return;
  try {
    stop_handler(instance);
  } catch (const Error& error) {
    instance->spec().log->write("host", Level::Warn, fmt::format("unloading although stop() failed: {}", error.what()));
  }
}

UnloadReport Unloader::unload(std::shared_ptr<Instance> instance, std::string reason, Confirm confirm) {
  const Clock::time_point start = Clock::now();
  drain_and_stop(instance);

  const auto unload = std::make_shared<Unload>();
  UnloadReport& report = unload->report;
  report.actions = Tidying(instance).run();
  const PluginLoader& loader = *instance->loader();
  loader.close();
  instance->spec().log->end_open_lines();

  report.plugin = instance->spec().name;
  report.version = instance->spec().version;
  report.reason = std::move(reason);
  report.time = std::chrono::system_clock::now();
  report.outcome = instance->stuck() > 0 ? UnloadOutcome::Draining : UnloadOutcome::Pending;
  report.classes = loader.classes();
  report.duration = std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - start);
  unload->id = loader.id();
  unload->loader = Weak(loader.java());
  unload->instance = instance;
  unload->log = instance->spec().log;
  unload->class_file_bytes = loader.class_file_bytes();
  if (report.outcome == UnloadOutcome::Draining) {
    unload->log->write("host", Level::Warn, "still pinned by a call that is stuck; it is freed if that call returns");
  }
  instance.reset();

  std::unique_lock lock(mutex_);
  report.id = ++last_id_;
  history_.push_front(unload);
  history_.resize(std::min(history_.size(), kKeptReports));
  unconfirmed_.push_back(unload);
  last_unload_ = Clock::now();
  if (!std::exchange(confirming_, true)) background_.run([this] { confirm_in_background(); });
  if (confirm == Confirm::Later) return report;

  lock.unlock();
  confirm_now(*unload);
  lock.lock();
  UnloadReport result = report;
  lock.unlock();
  if (confirm == Confirm::WithChains && result.outcome != UnloadOutcome::Freed) result.chains = chains_to(unload->id);
  return result;
}

void Unloader::unload_soon(std::shared_ptr<Instance> instance, std::string reason) {
  constexpr milliseconds kPatience{20};
  if (instance->drain(kPatience)) {
    unload(std::move(instance), std::move(reason), Confirm::Later);
    return;
  }
  background_.run([this, instance = std::move(instance), reason = std::move(reason)]() mutable {
    unload(std::move(instance), reason, Confirm::Later);
  });
}

void Unloader::confirm_now(const Unload& unload) {
  const auto pending = [&] {
    const std::lock_guard lock(mutex_);
    return unload.report.outcome == UnloadOutcome::Pending;
  };
  for (milliseconds pause{20}; pending(); pause = std::min(pause * 4, kLongestDelay)) {
    collect();
    if (pending()) std::this_thread::sleep_for(pause);
  }
}

bool Unloader::needs_collection() const {
  return std::ranges::any_of(unconfirmed_, [](const auto& unload) {
    const UnloadOutcome outcome = unload->report.outcome;
    return outcome == UnloadOutcome::Pending || (outcome == UnloadOutcome::Draining && unload->instance.expired());
  });
}

// One collection serves a whole burst of unloads.
void Unloader::confirm_in_background() {
  Clock::time_point last_collection = Clock::now();
  for (Clock::duration pause = kQuietTime; background_.pause(pause);) {
    pause = kQuietTime;
    {
      const std::lock_guard lock(mutex_);
      if (!needs_collection()) {
        confirming_ = std::ranges::any_of(
            unconfirmed_, [](const auto& unload) { return unload->report.outcome == UnloadOutcome::Draining; });
        if (confirming_) continue;
        return;
      }
      if (Clock::now() - last_unload_ < kQuietTime && Clock::now() - last_collection < kLongestDelay) continue;
    }
    const Clock::time_point start = Clock::now();
    collect();
    last_collection = Clock::now();
    pause = std::clamp<Clock::duration>((last_collection - start) * kRestPerCollection, kQuietTime,
                                        std::chrono::seconds(10));
  }
}

void Unloader::collect() {
  const std::lock_guard one_at_a_time(collecting_);
  std::unique_lock lock(mutex_);
  const std::vector<std::shared_ptr<Unload>> collected_for = unconfirmed_;
  lock.unlock();
  const std::uint64_t before = method_area_bytes();
  jvmti()->ForceGarbageCollection();
  const std::uint64_t after = method_area_bytes();
  judge(before > after ? before - after : 0, collected_for);
}

// A stock JVM tells only what the whole collection freed, so that is shared out by the size of the class files.
void Unloader::judge(std::uint64_t freed_bytes, const std::vector<std::shared_ptr<Unload>>& collected_for) {
  std::vector<std::pair<std::shared_ptr<PluginLog>, UnloadReport>> news;
  std::unique_lock lock(mutex_);
  double freed_class_files = 1;
  for (const auto& unload : collected_for) {
    if (unload->loader.ref().is({})) freed_class_files += static_cast<double>(unload->class_file_bytes);
  }
  for (const auto& unload : collected_for) {
    UnloadReport& report = unload->report;
    if (report.outcome == UnloadOutcome::Draining && unload->instance.expired())
      report.outcome = UnloadOutcome::Pending;
    if (unload->loader.ref().is({})) {
      report.outcome = UnloadOutcome::Freed;
      report.freed_bytes =
          static_cast<std::uint64_t>(static_cast<double>(freed_bytes * unload->class_file_bytes) / freed_class_files);
      news.emplace_back(std::move(unload->log), report);
    } else if (report.outcome == UnloadOutcome::Pending && ++unload->collections == kCollectionsBeforePinned) {
      report.outcome = UnloadOutcome::Pinned;
      news.emplace_back(unload->log, report);
    }
  }
  std::erase_if(unconfirmed_, [](const auto& unload) { return unload->report.outcome == UnloadOutcome::Freed; });
  lock.unlock();
  for (const auto& [log, report] : news) {
    log->write("host", report.outcome == UnloadOutcome::Freed ? Level::Info : Level::Warn, summary_of(report));
  }
}

std::vector<UnloadReport> Unloader::reports(bool with_chains) {
  std::vector<UnloadReport> reports;
  std::vector<LoadId> ids;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& unload : history_) {
      reports.push_back(unload->report);
      ids.push_back(unload->id);
      // The JVM's own collections may have taken it since.
      if (reports.back().outcome == UnloadOutcome::Pinned && unload->loader.ref().is({}))
        reports.back().outcome = UnloadOutcome::Freed;
    }
  }
  for (std::size_t i = 0; with_chains && i < reports.size(); ++i) {
    const UnloadOutcome outcome = reports[i].outcome;
    if (outcome == UnloadOutcome::Pinned || outcome == UnloadOutcome::Draining) reports[i].chains = chains_to(ids[i]);
  }
  return reports;
}

}  // namespace jarhost::host
