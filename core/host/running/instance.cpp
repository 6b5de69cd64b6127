#include "core/host/running/instance.hpp"

#include <algorithm>

#include "core/host/jars/services.hpp"
#include "core/host/jvm/host_classes.hpp"
#include "core/host/loading/providers.hpp"
#include "core/host/support/fail.hpp"

namespace jarhost::host {

Instance::Instance(InstanceSpec spec, const OpenBundle& opened)
    : spec_(std::move(spec)),
      bundle_(opened.bundle),
      loader_(std::make_unique<PluginLoader>(spec_.name, opened, spec_.limits, spec_.log)),
      java_loader_(loader_->java()),
      own_providers_(loader_->providers(kBootService)) {
  const Frame frame;
  for (const std::string& name : spec_.host_providers) add_provider(name);
  for (const std::string& name : own_providers_) {
    if (std::ranges::count(spec_.host_providers, name) == 0) load(add_provider(name));
  }

  const std::vector<std::string> handlers = loader_->providers(kHandlerService);
  if (handlers.size() > 1) {
    fail(ErrorKind::BadJar, "META-INF/services/{} names both {} and {}; a plugin has one handler", kHandlerService,
         handlers[0], handlers[1]);
  }
  if (handlers.empty()) return;
  handler_name_ = handlers.front();
  handler_class_ = Global(load_provider(java_loader_, handler_name_, kHandlerService));
}

Instance::Instance(InstanceSpec spec) : spec_(std::move(spec)), java_loader_(host_loader()) {
  for (const std::string& name : spec_.host_providers) add_provider(name);
}

Instance::Provider& Instance::add_provider(const std::string& name) {
  Provider& provider = *providers_.emplace_back(std::make_unique<Provider>());
  provider.name = name;
  return provider;
}

// Loading may throw or take long, so calls that race each load the class, and the first to finish keeps it.
void Instance::load(Provider& provider) {
  if (provider.loaded) return;
  Global type(load_provider(java_loader_, provider.name, kBootService));
  const std::lock_guard lock(mutex_);
  if (provider.loaded) return;
  provider.type = std::move(type);
  provider.loaded = true;
}

std::string Instance::title() const {
  return loader_ ? fmt::format("plugin '{}'", spec_.name) : "the host's class path";
}

Instance::Admission::Admission(std::shared_ptr<Instance> instance)
    : instance_(std::move(instance)), number_(instance_->admitted_++) {
  ++instance_->in_flight_;
}

Instance::Admission::~Admission() {
  if (!instance_) return;
  --instance_->in_flight_;
  instance_->wake_drainer();
}

void Instance::count_stuck(int change) {
  stuck_ += change;
  wake_drainer();
}

void Instance::wake_drainer() {
  if (!draining_) return;
  const std::lock_guard lock(mutex_);
  drained_.notify_all();
}

bool Instance::drain(Clock::duration patience) {
  draining_ = true;
  std::unique_lock lock(mutex_);
  return drained_.wait_for(lock, patience, [this] { return in_flight_ <= stuck_; });
}

void Instance::mark_broken(const std::string& why) {
  if (!broken_.exchange(true) && spec_.on_broken) spec_.on_broken(id(), why);
}

}  // namespace jarhost::host
