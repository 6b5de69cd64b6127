#include "core/host/registry/plugin.hpp"

#include <fmt/core.h>

namespace jarhost::host {
namespace {

VersionInfo describe_version(const Version& version) {
  const StoredJar& jar = version.bundle.jar();
  return {version.number, jar.sha256, version.label, jar.bytes, version.installed};
}

void add_account(const vm::OwnerAccount& account, const Counters& counters, Usage& usage) {
  usage = {account.classes,
           account.threads,
           static_cast<double>(counters.cpu_nanoseconds + account.cpu_nanos) / 1e9,
           counters.allocated_bytes + account.allocated_bytes,
           account.live_bytes,
           account.metadata_bytes};
}

}  // namespace

std::shared_ptr<Instance> Plugin::retire_instance() {
  if (instance && instance->confinement() != nullptr) {
    const vm::OwnerAccount account = instance->confinement()->account();
    counters->cpu_nanoseconds += account.cpu_nanos;
    counters->allocated_bytes += account.allocated_bytes;
  }
  return std::move(instance);
}

std::string_view name_of(PluginState state) {
  static constexpr std::array<std::string_view, 4> kNames{"running", "restarting", "failed", "set-aside"};
  return kNames.at(static_cast<std::size_t>(state));
}

Limits limits_in_force(const Limits& defaults, const LimitOverrides& overrides) {
  return {overrides.timeout.value_or(defaults.timeout), overrides.memory_bytes.value_or(defaults.memory_bytes),
          overrides.threads.value_or(defaults.threads)};
}

PluginInfo describe(const Plugin& plugin, const Limits& defaults) {
  const Record& record = plugin.record;
  const Version& current = record.versions.front();
  PluginInfo info;
  info.name = record.name;
  info.state = plugin.state;
  info.problem = plugin.problem;
  info.url = file_url(current.uploaded ? current.bundle.jar().path : current.bundle.parts.front().origin);
  info.version = describe_version(current);
  for (std::size_t i = 1; i < record.versions.size(); ++i) info.history.push_back(describe_version(record.versions[i]));
  for (const Setting& setting : record.settings) {
    info.settings.push_back({setting.key, setting.secret ? "" : setting.value, setting.secret});
  }
  info.limits = limits_in_force(defaults, record.limits);
  info.limit_overrides = record.limits;
  info.restarts = plugin.restarts;
  info.stats = plugin.counters->snapshot();
  info.usage.cpu_seconds = static_cast<double>(plugin.counters->cpu_nanoseconds) / 1e9;
  if (const Instance* instance = plugin.instance.get()) {
    info.class_loader = fmt::format("PluginLoader[{}#{}]", record.name, instance->id());
    info.child_first = instance->loader()->child_first();
    info.boot_providers = instance->own_providers();
    info.handler = instance->handler_name();
    info.stats.in_flight = static_cast<std::uint64_t>(instance->in_flight());
    info.usage.classes = instance->loader()->classes();
    if (instance->confinement() != nullptr)
      add_account(instance->confinement()->account(), *plugin.counters, info.usage);
  }
  return info;
}

}  // namespace jarhost::host
