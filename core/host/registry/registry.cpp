#include "core/host/registry/registry.hpp"

#include "core/host/jars/services.hpp"
#include "core/host/running/calls.hpp"
#include "core/host/support/fail.hpp"
#include "core/host/support/text.hpp"
#include "core/host/unloading/defaults.hpp"

namespace jarhost::host {
namespace {

bool lacks_providers(const Instance& instance) {
  return instance.own_providers().empty() && instance.handler_name().empty();
}

std::string no_providers_in(const OpenBundle& opened) {
  return fmt::format("{} has no providers: neither META-INF/services/{} nor META-INF/services/{} names a class",
                     opened.archives.front()->label(), kHandlerService, kBootService);
}

UnloadReport nothing_to_unload(const Record& record) {
  UnloadReport report;
  report.plugin = record.name;
  report.version = record.versions.empty() ? record.last_number : record.versions.front().number;
  report.reason = "unload";
  report.time = std::chrono::system_clock::now();
  report.outcome = UnloadOutcome::Freed;
  return report;
}

}  // namespace

Registry::Turn::Turn(Registry& registry, std::string_view name) : registry_(registry), name_(name) {
  std::unique_lock lock(registry_.mutex_);
  registry_.turn_ended_.wait(lock, [this] { return !registry_.changing_.contains(name_); });
  if (registry_.stopping_) fail(ErrorKind::Unavailable, "the host is stopping");
  registry_.changing_.insert(name_);
}

Registry::Turn::~Turn() {
  const std::lock_guard lock(registry_.mutex_);
  registry_.changing_.erase(name_);
  registry_.turn_ended_.notify_all();
}

Registry::Registry(Surroundings surroundings)
    : around_(std::move(surroundings)), store_(around_.workspace.jars(), around_.workspace.durable()) {
  if (!around_.workspace.durable()) return;
  store_.keep_all(true);  // If the state cannot be read, no jar of it may be lost.
  database_.emplace(around_.workspace.folder() + "/state.db");
  for (Record& record : database_->read_all(store_)) {
    if (record.versions.empty()) {
      withdrawn_[record.name].record = record;
      continue;
    }
    Plugin& plugin = plugins_[record.name];
    plugin.record = std::move(record);
    plugin.problem = "the host is still starting its plugins";
  }
  store_.prune();
  store_.keep_all(false);
}

const Plugin& Registry::find(std::unique_lock<std::mutex>& lock, std::string_view name) const {
  auto found = plugins_.find(name);
  if (found == plugins_.end()) found = plugins_.find(without_jar_suffix(name));
  if (found != plugins_.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(plugins_.size());
  for (const auto& [known, plugin] : plugins_) names.push_back(known);
  lock.unlock();  // Ranking a thousand names takes long, and every call needs the lock.
  fail(ErrorKind::NotFound, "no plugin named '{}' is loaded; {}", printable(name.substr(0, 250)),
       names.empty() ? "the host has no plugins" : "loaded: " + closest_names(name, names));
}

Record Registry::record_of(std::string_view name) const {
  std::unique_lock lock(mutex_);
  return find(lock, name).record;
}

std::optional<Record> Registry::record_if_installed(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = plugins_.find(name);
  return found == plugins_.end() ? std::nullopt : std::optional(found->second.record);
}

Instance::Admission Registry::admit(std::string_view name) const {
  std::unique_lock lock(mutex_);
  const Plugin& plugin = find(lock, name);
  if (!plugin.instance) {
    fail(ErrorKind::Unavailable, "plugin '{}' is not running ({}): {}", plugin.record.name, name_of(plugin.state),
         plugin.problem);
  }
  return Instance::Admission(plugin.instance);
}

std::vector<PluginInfo> Registry::list() const {
  // One at a time, so that a long list does not hold up calls.
  std::vector<PluginInfo> all;
  for (;;) {
    const std::lock_guard lock(mutex_);
    const auto next = all.empty() ? plugins_.begin() : plugins_.upper_bound(all.back().name);
    if (next == plugins_.end()) return all;
    all.push_back(describe(next->second, around_.limits));
  }
}

PluginInfo Registry::info(std::string_view name) const {
  std::unique_lock lock(mutex_);
  return describe(find(lock, name), around_.limits);
}

std::map<std::string, Registry::Origin> Registry::origins() const {
  const std::lock_guard lock(mutex_);
  std::map<std::string, Origin> all;
  for (const auto& [name, plugin] : plugins_) all[name] = {plugin.record.file, plugin.record.stamp};
  return all;
}

bool Registry::load(const JarFile& file) {
  const Turn turn(*this, file.name);
  const std::optional<Record> installed = record_if_installed(file.name);
  if (!installed) {
    install_file(file, record_to_install(file.name), Providers::Optional);
    return true;
  }
  const bool unchanged = !file.uploaded && installed->file == file.origin && file_stamp(file.path) == installed->stamp;
  if (!unchanged && file_stamp(file.path) && sha256_of(file.path) != installed->versions.front().bundle.jar().sha256) {
    log(Level::Warn,
        "plugin '{}' is already loaded, from a jar whose bytes differ from this one's; to swap, use `jarhost "
        "deploy` or PUT /api/v1/plugins/{}, or unload it first",
        file.name, percent_encoded(file.name));
  }
  return false;
}

Deployment Registry::deploy(const JarFile& file) {
  const Turn turn(*this, file.name);
  const std::optional<Record> installed = record_if_installed(file.name);
  install_file(file, installed ? *installed : record_to_install(file.name), Providers::Required);
  return {!installed, info(file.name)};
}

void Registry::follow(const JarFile& file) {
  const Turn turn(*this, file.name);
  if (std::optional<Record> installed = record_if_installed(file.name)) {
    take_changed_file(file, std::move(*installed));
    return;
  }
  Record record = record_to_install(file.name);
  const OpenBundle opened = read_jar(file, record);
  if (!record.is_current(opened.bundle)) record.add_version(opened, false);
  install(std::move(record), opened, "swap", Providers::Optional);
}

PluginInfo Registry::rollback(std::string_view name) {
  const Turn turn(*this, record_of(name).name);
  Record record = record_of(name);
  if (record.versions.size() < 2) fail(ErrorKind::Conflict, "plugin '{}' has no earlier version", record.name);
  record.versions.erase(record.versions.begin());
  const OpenBundle opened = open_bundle(record.versions.front().bundle);
  install(std::move(record), opened, "rollback", Providers::Optional);
  return info(name);
}

PluginInfo Registry::configure(std::string_view name, const Reconfiguration& change) {
  const Turn turn(*this, record_of(name).name);
  Record record = record_of(name);
  record.reconfigure(change);
  const OpenBundle opened = open_bundle(record.versions.front().bundle);
  install(std::move(record), opened, "configuration", Providers::Optional);
  return info(name);
}

UnloadReport Registry::unload(std::string_view given_name, Confirm confirm) {
  if (const std::optional<Record> forgotten = forget_withdrawn(given_name)) return nothing_to_unload(*forgotten);
  Plugin leaving;
  {
    const std::string name = record_of(given_name).name;
    const Turn turn(*this, name);
    if (!record_if_installed(name)) fail(ErrorKind::NotFound, "plugin '{}' has just been unloaded", name);
    if (database_) database_->remove(name);
    const std::lock_guard lock(mutex_);
    leaving = std::move(plugins_.extract(name).mapped());
  }
  if (leaving.instance) return around_.unloader.unload(std::move(leaving.instance), "unload", confirm);
  return nothing_to_unload(leaving.record);
}

JarReport Registry::check(const JarFile& file) {
  Record record;
  record.name = file.name;
  const OpenBundle opened = read_jar(file, record);
  record.add_version(opened, false);
  const Instance instance(spec_for(record), opened);
  JarReport report{instance.own_providers(), instance.handler_name(), opened.warnings};
  if (lacks_providers(instance)) report.warnings.push_back(no_providers_in(opened));
  return report;
}

OpenBundle Registry::read_jar(const JarFile& file, Record& record) {
  around_.root.require(file);
  // The stamp comes first, so that a change during the copy shows as a change later.
  record.file = file.uploaded ? "" : file.origin;
  record.stamp = file.uploaded ? "" : file_stamp(file.path).value_or("");
  OpenBundle opened = gather_bundle(store_, file.path, file.origin);
  if (file.check_contents) opened.archives.front()->check_contents();
  return opened;
}

void Registry::install_file(const JarFile& file, Record record, Providers providers) {
  const OpenBundle opened = read_jar(file, record);
  record.add_version(opened, file.uploaded);
  install(std::move(record), opened, "swap", providers);
}

// A file that was only touched or copied again leaves the running version alone.
void Registry::take_changed_file(const JarFile& file, Record record) {
  const OpenBundle opened = read_jar(file, record);
  if (!record.is_current(opened.bundle)) {
    record.add_version(opened, false);
    install(std::move(record), opened, "swap", Providers::Optional);
    return;
  }
  save(record);
  const std::lock_guard lock(mutex_);
  std::swap(plugins_.at(record.name).record, record);
}

void Registry::install(Record record, const OpenBundle& opened, const std::string& reason, Providers providers) {
  std::shared_ptr<Instance> instance = start(record, opened, providers);
  record.set_aside = false;
  try {
    save(record);
  } catch (const Error&) {
    around_.unloader.unload_soon(std::move(instance), "failed start");
    throw;
  }
  take_over(std::move(record), instance, reason);
}

void Registry::save(const Record& record) {
  if (database_) database_->save(record);
}

InstanceSpec Registry::spec_for(const Record& record) {
  InstanceSpec spec{record.name,
                    record.versions.front().number,
                    limits_in_force(around_.limits, record.limits),
                    std::make_shared<Counters>(),
                    around_.logs.open(record.name),
                    around_.host_providers,
                    [this, name = record.name](LoadId id, const std::string& why) { on_broken(name, id, why); }};
  const std::lock_guard lock(mutex_);
  if (const auto known = plugins_.find(record.name); known != plugins_.end()) spec.counters = known->second.counters;
  return spec;
}

std::shared_ptr<Instance> Registry::start(const Record& record, const OpenBundle& opened, Providers providers) {
  auto instance = std::make_shared<Instance>(spec_for(record), opened);
  PluginLog& plugin_log = *instance->spec().log;
  if (lacks_providers(*instance)) {
    if (providers == Providers::Required) throw Error(ErrorKind::NoProvider, no_providers_in(opened));
    plugin_log.write("host", Level::Warn, no_providers_in(opened));
  }
  for (const std::string& warning : opened.warnings) plugin_log.write("host", Level::Warn, warning);
  if (!instance->handler_class()) return instance;
  try {
    const DefaultsWatch watch(instance->id());
    start_handler(instance, record.settings, around_.workspace.data_of(record.name));
  } catch (const Error&) {
    around_.unloader.unload_soon(std::move(instance), "failed start");
    throw;
  }
  return instance;
}

void Registry::take_over(Record record, const std::shared_ptr<Instance>& instance, const std::string& reason) {
  std::shared_ptr<Instance> leaving;
  {
    const std::lock_guard lock(mutex_);
    withdrawn_.erase(record.name);
    Plugin& plugin = plugins_[record.name];
    std::swap(plugin.record, record);  // The old one is released outside the lock.
    leaving = plugin.retire_instance();
    plugin.instance = instance;
    plugin.counters = instance->spec().counters;
    plugin.state = PluginState::Running;
    plugin.problem.clear();
    plugin.started = Clock::now();
  }
  instance->spec().log->write("host", Level::Info, fmt::format("version {} is running", instance->spec().version));
  if (instance->broken()) on_broken(instance->spec().name, instance->id(), "it broke a limit while it started");
  if (leaving) around_.unloader.unload_soon(std::move(leaving), reason);
}

void Registry::shut_down() {
  std::vector<std::shared_ptr<Instance>> running;
  {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    turn_ended_.wait(lock, [this] { return changing_.empty(); });
    for (auto& [name, plugin] : plugins_) {
      if (plugin.instance) running.push_back(std::move(plugin.instance));
      plugin.state = PluginState::Restarting;
      plugin.problem = "the host is stopping";
    }
  }
  background_.finish();
  // Side by side, so that slow plugins cost one timeout and not one each.
  constexpr std::size_t kStoppers = 8;
  std::atomic<std::size_t> next = 0;
  Background stoppers;
  for (std::size_t i = 0; i < std::min(kStoppers, running.size()); ++i) {
    stoppers.run([&] {
      for (std::size_t mine = next++; mine < running.size(); mine = next++) Unloader::drain_and_stop(running[mine]);
    });
  }
  stoppers.finish();
  store_.keep_all(true);
  database_.reset();
  // The shutdown hooks that run next may still load the plugins' classes.
  stopped_ = std::move(running);
}

}  // namespace jarhost::host
