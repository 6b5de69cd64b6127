// How plugins come back: after the host's restart, and after they were stopped by force.
#include "core/host/jvm/heap_reserve.hpp"
#include "core/host/registry/registry.hpp"
#include "core/host/support/fail.hpp"

namespace jarhost::host {
namespace {

constexpr Clock::duration kFirstBackOff = std::chrono::milliseconds(100);
constexpr Clock::duration kLongestBackOff = std::chrono::seconds(30);
// A plugin that has run this long starts again from the shortest pause.
constexpr Clock::duration kHealthyRun = std::chrono::minutes(1);

Clock::duration next_back_off(Clock::duration last) { return std::clamp(last * 2, kFirstBackOff, kLongestBackOff); }

}  // namespace

void Registry::restore() {
  if (!database_) return;
  StartMarker marker(around_.workspace.folder());
  const auto set_aside = [&](Record record) {
    record.set_aside = true;
    record.stamp = file_stamp(record.file).value_or("");  // Only a later change of its file earns another try.
    {
      const std::lock_guard lock(mutex_);
      plugins_.at(record.name).record = record;
    }
    save(record);
  };
  std::vector<std::string> names;
  for (const auto& [name, origin] : origins())
    names.insert(name == marker.culprit() ? names.begin() : names.end(), name);
  for (const std::string& name : names) {
    const Turn turn(*this, name);
    {
      const std::lock_guard lock(mutex_);
      const auto plugin = plugins_.find(name);
      if (plugin == plugins_.end() || plugin->second.instance) continue;  // A request has changed it meanwhile.
    }
    try {
      if (name == marker.culprit()) {
        set_aside(record_of(name));
        marker.forget_crash();
      }
      marker.begin(name);
      restore_one(record_of(name));
    } catch (const Error& error) {
      mark(name, PluginState::Failed, error.what());
    }
    marker.end();
  }
}

void Registry::restore_one(Record record) {
  const std::string name = record.name;
  const std::optional<std::string> stamp = file_stamp(record.file);
  if (stamp && stamp != record.stamp) {
    try {
      take_changed_file({name, record.file, record.file, false, true}, record);
      if (info(name).state == PluginState::Running) return;
      record = record_of(name);
    } catch (const Error& error) {
      around_.logs.open(name)->write(
          "host", Level::Warn, fmt::format("its file has changed, but the stored version stays: {}", error.what()));
    }
  }
  if (record.set_aside) {
    mark(name, PluginState::SetAside,
         "the host died while this plugin was starting; deploy, configure or roll it back to try again");
    return;
  }
  start_again(std::move(record));
}

void Registry::start_again(Record record) {
  const auto instance = start(record, open_bundle(record.versions.front().bundle), Providers::Optional);
  take_over(std::move(record), instance, "restart");
}

void Registry::mark(const std::string& name, PluginState state, const std::string& problem) {
  {
    const std::lock_guard lock(mutex_);
    Plugin& plugin = plugins_.at(name);
    plugin.state = state;
    plugin.problem = problem;
  }
  around_.logs.open(name)->write("host", Level::Error, fmt::format("not running ({}): {}", name_of(state), problem));
}

void Registry::restart_stopped() {
  std::vector<std::shared_ptr<Instance>> stopped;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [name, plugin] : plugins_) {
      const Confinement* confinement = plugin.instance ? plugin.instance->confinement() : nullptr;
      if (confinement != nullptr && confinement->broken_limit()) stopped.push_back(plugin.instance);
    }
  }
  for (const auto& instance : stopped) instance->mark_broken(instance->confinement()->broken_limit().value_or(""));
}

void Registry::on_broken(const std::string& name, LoadId id, const std::string& why) {
  const std::lock_guard lock(mutex_);
  const auto found = plugins_.find(name);
  if (found == plugins_.end() || !found->second.instance || found->second.instance->id() != id) return;
  Plugin& plugin = found->second;
  plugin.state = PluginState::Restarting;
  plugin.problem = why;
  plugin.back_off = next_back_off(Clock::now() - plugin.started > kHealthyRun ? Clock::duration() : plugin.back_off);
  ++plugin.restarts;
  background_.run([this, name, why, broken = plugin.retire_instance()]() mutable {
    broken->spec().log->write("host", Level::Error, fmt::format("restarting in a fresh loader, because {}", why));
    const bool confined = broken->confinement() != nullptr;
    try {
      around_.unloader.unload(std::move(broken), "restart", Confirm::Later);
    } catch (const Error& error) {
      log(Level::Warn, "plugin '{}' was dropped without tidying: {}", name, error.what());
    }
    restart(name);
    if (!confined) keep_heap_reserve();
  });
}

void Registry::restart(const std::string& name) {
  // Null once someone has deployed or unloaded it instead.
  const auto waiting = [&]() -> Plugin* {
    const auto found = plugins_.find(name);
    return found != plugins_.end() && found->second.state == PluginState::Restarting && !stopping_ ? &found->second
                                                                                                   : nullptr;
  };
  for (;;) {
    std::unique_lock lock(mutex_);
    if (waiting() == nullptr) return;
    const Clock::duration pause = waiting()->back_off;
    lock.unlock();
    if (!background_.pause(pause)) return;

    const Turn turn(*this, name);
    Record record;
    {
      const std::lock_guard still_waiting(mutex_);  // Released before the turn ends, which takes it too.
      if (waiting() == nullptr) return;
      record = waiting()->record;
    }
    try {
      return start_again(std::move(record));
    } catch (const Error& error) {
      mark(name, PluginState::Restarting, error.what());
      lock.lock();
      plugins_.at(name).back_off = next_back_off(pause);
      lock.unlock();
    }
  }
}

}  // namespace jarhost::host
