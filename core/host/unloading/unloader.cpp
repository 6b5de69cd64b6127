#include "core/host/unloading/unloader.hpp"

#include <algorithm>

#include "core/host/running/calls.hpp"
#include "core/host/support/text.hpp"
#include "core/host/unloading/chains.hpp"
#include "core/host/unloading/tidy.hpp"
#include "core/host/unloading/visitors.hpp"

namespace jarhost::host {
namespace {

constexpr std::size_t kKeptReports = 256;
constexpr std::chrono::milliseconds kRevocationPatience{5000};

}  // namespace

std::string_view name_of(UnloadOutcome outcome) {
  static constexpr std::array<std::string_view, 4> kNames{"pending", "freed", "pinned", "draining"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

void Unloader::Unload::announce() {
  const std::string title = fmt::format("version {} ({})", report.version, report.reason);
  const std::string classes = fmt::format("{} {}", report.classes, report.classes == 1 ? "class" : "classes");
  switch (report.outcome) {
    case UnloadOutcome::Freed:
      std::exchange(log, nullptr)
          ->write("host", Level::Info,
                  fmt::format("{} is freed: {} unloaded, {} of method area came back", title, classes,
                              in_units(report.freed_bytes)));
      break;
    case UnloadOutcome::Pinned:
      log->write("host", Level::Warn,
                 fmt::format("{} is still pinned, with {}; GET /api/v1/unloads?chains=true shows what refers to it",
                             title, classes));
      break;
    case UnloadOutcome::Draining:
      log->write("host", Level::Warn,
                 fmt::format("{} is still pinned by a thread that is stuck, and is freed if that returns", title));
      break;
    case UnloadOutcome::Pending: break;
  }
}

void Unloader::Unload::take(const vm::Revocation& revocation) {
  report.outcome = revocation.complete ? UnloadOutcome::Freed : UnloadOutcome::Draining;
  if (!revocation.complete) return;
  report.classes = revocation.classes;
  report.freed_bytes = revocation.freed_bytes;
  for (const auto& [kind, count] : {std::pair("files and sockets", revocation.resources_closed),
                                    std::pair("JNI libraries", revocation.libraries_unloaded)}) {
    if (count > 0) report.actions.push_back({"revoked", kind, std::to_string(count)});
  }
}

void Unloader::drain_and_stop(const std::shared_ptr<Instance>& instance) {
  // The watchdog ends the wait for each call, so this bound is only a backstop.
  instance->drain(instance->spec().limits.timeout + std::chrono::seconds(5));
  if (instance->broken()) return;
  try {
    stop_handler(instance);
  } catch (const Error&) {
    instance->spec().log->write("host", Level::Warn, "going on although stop() failed");
  }
}

UnloadReport Unloader::unload(std::shared_ptr<Instance> instance, std::string reason, Confirm confirm) {
  const Clock::time_point start = Clock::now();
  const PluginLoader& loader = *instance->loader();
  const auto unload = std::make_shared<Unload>();
  unload->id = loader.id();
  unload->log = instance->spec().log;
  UnloadReport& report = unload->report;
  report.plugin = instance->spec().name;
  report.version = instance->spec().version;
  report.reason = std::move(reason);

  drain_and_stop(instance);
  report.actions = Tidying(instance).run();
  report.classes = loader.classes();
  std::uint64_t allocated = 0;
  if (instance->can_be_revoked()) {
    if (confirm == Confirm::WithChains) report.chains = chains_to(unload->id);  // Afterwards it would be too late.
    if (!instance->broken() && std::ranges::count(report.actions, "tidied", &UnloadAction::verb) != 0)
      let_visitors_leave(*instance);
    unload->revoking = loader.confinement();
    unload->take(unload->revoking->revoke(kRevocationPatience));
    allocated = instance->spec().counters->allocated_bytes + unload->revoking->account().allocated_bytes;
  } else {
    report.outcome = instance->stuck() > 0 ? UnloadOutcome::Draining : UnloadOutcome::Pending;
    unload->loader = Weak(loader.java());
    unload->instance = instance;
    unload->class_file_bytes = loader.class_file_bytes();
  }
  loader.close();
  instance.reset();
  report.time = std::chrono::system_clock::now();
  report.duration = std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - start);
  unload->log->end_open_lines();
  unload->announce();

  std::unique_lock lock(mutex_);
  report.id = ++last_id_;
  history_.push_front(unload);
  history_.resize(std::min(history_.size(), kKeptReports));
  if (report.outcome != UnloadOutcome::Freed) unconfirmed_.push_back(unload);
  last_unload_ = Clock::now();
  much_garbage_ = much_garbage_ || (unload->revoking && unload->revoking->broken_limit());
  most_garbage_ += allocated;
  if (!confirming_) background_.run([this] { confirm_in_background(); });
  confirming_ = true;
  if (confirm == Confirm::Later || unload->revoking) return report;

  lock.unlock();
  confirm_now(*unload);
  lock.lock();
  UnloadReport result = report;
  lock.unlock();
  if (confirm == Confirm::WithChains && result.outcome != UnloadOutcome::Freed) result.chains = chains_to(unload->id);
  return result;
}

void Unloader::unload_soon(std::shared_ptr<Instance> instance, std::string reason) {
  constexpr std::chrono::milliseconds kPatience{20};
  if (instance->drain(kPatience)) {
    unload(std::move(instance), std::move(reason), Confirm::Later);
    return;
  }
  background_.run([this, instance = std::move(instance), reason = std::move(reason)]() mutable {
    unload(std::move(instance), reason, Confirm::Later);
  });
}

std::vector<UnloadReport> Unloader::reports(bool with_chains) {
  std::vector<UnloadReport> reports;
  std::vector<LoadId> ids;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& unload : history_) {
      UnloadReport& report = reports.emplace_back(unload->report);
      ids.push_back(unload->id);
      // The JVM's own collections may have taken it since.
      if (report.outcome == UnloadOutcome::Pinned && unload->loader.ref().is({})) report.outcome = UnloadOutcome::Freed;
    }
  }
  for (std::size_t i = 0; with_chains && i < reports.size(); ++i) {
    const UnloadOutcome outcome = reports[i].outcome;
    if (outcome == UnloadOutcome::Pinned || outcome == UnloadOutcome::Draining) reports[i].chains = chains_to(ids[i]);
  }
  return reports;
}

}  // namespace jarhost::host
