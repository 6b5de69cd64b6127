#include "core/host/host.hpp"

#include <csignal>

#include "core/host/jars/services.hpp"
#include "core/host/jvm/jvm.hpp"
#include "core/host/jvm/memory_beans.hpp"
#include "core/host/loading/loader_tree.hpp"
#include "core/host/registry/watcher.hpp"
#include "core/host/running/caller.hpp"
#include "core/host/running/calls.hpp"
#include "core/host/running/interception.hpp"
#include "core/host/support/spare_buffers.hpp"
#include "core/host/unloading/defaults.hpp"
#include "core/host/unloading/tidy.hpp"

namespace jarhost::host {
namespace {

constexpr std::chrono::milliseconds kWatchdogInterval{25};
constexpr unsigned kRoundsPerLimitCheck = 8;
constexpr std::chrono::seconds kShutdownHookPatience{10};

// Plugins set their JVM-wide defaults early, and looking for changes would double the cost of a trivial call.
std::optional<DefaultsWatch> watch_if_early(const Instance::Admission& call) {
  constexpr std::uint64_t kWatchedCalls = 16;
  if (call.number() >= kWatchedCalls) return std::nullopt;
  return std::optional<DefaultsWatch>(std::in_place, call->id());
}

// Returns the BootSpi providers on the host's class path.
std::vector<std::string> set_up_loaders(const Jvm& jvm, const Workspace& workspace) {
  const SearchPath class_path(jvm.class_path_entries(), jvm.release());
  PluginLoader::set_up(workspace.loads(), jvm.release(),
                       jvm.has_other_class_sources() ? std::nullopt : class_path.packages());
  return class_path.providers(kBootService);
}

Limits with_memory_default(Limits limits, const Jvm& jvm) {
  if (limits.memory_bytes == 0) limits.memory_bytes = jvm.max_heap_bytes() / 4;
  return limits;
}

}  // namespace

struct Host::Parts {
  explicit Parts(const Options& options)
      : watch(options.watch),
        root(options.root),
        workspace(options.state_dir),
        jvm(options.jvm, StartMarker::note_crash),
        limits(with_memory_default(options.limits, jvm)),
        host_providers(set_up_loaders(jvm, workspace)),
        logs(options.format_line),
        class_path(std::make_shared<Instance>(
            InstanceSpec{"", 0, limits, std::make_shared<Counters>(), logs.open(""), host_providers, nullptr})),
        registry({workspace, root, logs, unloader, limits, host_providers}) {
    std::signal(SIGXFSZ, SIG_IGN);  // A file size limit is then an error like a full disk.

    intercept_output(logs);
    intercept_properties();
    intercept_exit();
    set_up_tidying();
    record_original_defaults();
    background.run([this] { watch_deadlines(); });
    background.run([this] {
      if (background.pause(std::chrono::seconds(5))) Workspace::sweep_abandoned();
    });
  }

  void watch_deadlines() {
    for (unsigned round = 0; background.pause(kWatchdogInterval); ++round) {
      try {
        drop_idle_buffers();
        delete_left_over_references();
        Caller::enforce_deadlines();
        if (round % kRoundsPerLimitCheck == 0) registry.restart_stopped();
      } catch (const Error& error) {
        log(Level::Debug, "the watchdog will try again: {}", error.what());  // The heap may be full just now.
      }
    }
  }

  bool watch;
  RootFolder root;
  Workspace workspace;
  Jvm jvm;
  Limits limits;
  std::vector<std::string> host_providers;
  LogBook logs;
  std::shared_ptr<Instance> class_path;
  Unloader unloader;
  Registry registry;
  std::optional<Watcher> watcher;
  Background background;
};

Host::Host(const Options& options) : parts_(std::make_unique<Parts>(options)) {}

Host::~Host() {
  // The parts are never freed: a stuck call or a plugin's thread may still reach them.
  Parts& parts = *parts_.release();
  if (parts.watcher) parts.watcher->finish();
  parts.registry.shut_down();
  parts.unloader.finish();
  Jvm::run_shutdown_hooks(kShutdownHookPatience);
  parts.background.finish();
  parts.workspace.clean_up();
}

void Host::restore() {
  record_signal_handlers();
  parts_->registry.restore();
  if (parts_->watch) parts_->watcher.emplace(parts_->root, parts_->registry);
}

bool Host::load(const JarSource& source) { return parts_->registry.load(parts_->root.resolve(source)); }

Deployment Host::deploy(const JarSource& source) { return parts_->registry.deploy(parts_->root.resolve(source)); }

PluginInfo Host::rollback(std::string_view name) { return parts_->registry.rollback(name); }

PluginInfo Host::configure(std::string_view name, const Reconfiguration& change) {
  return parts_->registry.configure(name, change);
}

UnloadReport Host::unload(std::string_view name, Confirm confirm) { return parts_->registry.unload(name, confirm); }

JarReport Host::check(const std::string& path) {
  JarFile file = parts_->root.resolve({JarSource::Kind::Path, absolute_path(path), ""});
  file.check_contents = true;
  return parts_->registry.check(file);
}

void Host::execute(std::string_view name, Waiter* waiter) {
  const Instance::Admission call = parts_->registry.admit(name);
  const auto watch = watch_if_early(call);
  execute_providers(call, waiter);
}

void Host::execute_classpath(Waiter* waiter) {
  if (!parts_->host_providers.empty()) execute_providers(Instance::Admission(parts_->class_path), waiter);
}

Response Host::handle(std::string_view name, const Request& request, Waiter* waiter) {
  const Instance::Admission call = parts_->registry.admit(name);
  const auto watch = watch_if_early(call);
  return call_handler(call, request, waiter);
}

std::vector<PluginInfo> Host::plugins() const { return parts_->registry.list(); }

PluginInfo Host::plugin(std::string_view name) const { return parts_->registry.info(name); }

std::vector<RootJar> Host::root_jars() const { return parts_->root.jars(); }

std::vector<UnloadReport> Host::unload_reports(bool with_chains) const { return parts_->unloader.reports(with_chains); }

std::vector<LogLine> Host::logs(std::string_view name, std::uint64_t after, std::size_t limit) const {
  if (name.empty() || parts_->logs.has(name)) return parts_->logs.read(name, after, limit);
  return parts_->logs.read(plugin(name).name, after, limit);
}

const JvmInfo& Host::jvm() const { return parts_->jvm.info(); }

VmInfo Host::vm_info(bool with_loaders) const {
  VmInfo info = read_memory_beans();
  if (with_loaders) info.loaders = loader_tree();
  return info;
}

std::vector<SystemProperty> Host::system_properties() const { return parts_->jvm.system_properties(); }

const std::string& Host::classpath() const { return parts_->jvm.class_path(); }

const std::string& Host::upload_dir() const { return parts_->workspace.uploads(); }

}  // namespace jarhost::host
