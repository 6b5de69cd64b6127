#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/host/loading/plugin_loader.hpp"
#include "core/host/running/counters.hpp"

namespace jarhost::host {

struct InstanceSpec {
  std::string name;  // Empty for the host's class path.
  std::uint64_t version = 0;
  Limits limits;
  std::shared_ptr<Counters> counters;
  std::shared_ptr<PluginLog> log;
  std::vector<std::string> host_providers;  // The BootSpi providers on the host's class path.
  // Told, once, that the instance can no longer be trusted. Must not block.
  std::function<void(LoadId, const std::string& why)> on_broken;
};

// One load of one version of a plugin: its loader, its providers, and the calls under way in it.
class Instance {
 public:
  // Checks the providers, and runs none of their code.
  Instance(InstanceSpec spec, const OpenBundle& opened);
  // The host's class path, called as if it were a plugin.
  explicit Instance(InstanceSpec spec);

  [[nodiscard]] const InstanceSpec& spec() const { return spec_; }
  [[nodiscard]] LoadId id() const { return loader_ ? loader_->id() : kNoPlugin; }
  [[nodiscard]] const PluginLoader* loader() const { return loader_.get(); }  // Null for the class path.
  [[nodiscard]] const Confinement* confinement() const { return loader_ ? loader_->confinement().get() : nullptr; }
  [[nodiscard]] bool can_be_revoked() const { return confinement() != nullptr && confinement()->can_revoke(); }
  [[nodiscard]] Ref java_loader() const { return java_loader_; }
  [[nodiscard]] std::string title() const;  // "plugin 'x'", for messages.

  // A BootSpi provider. Finding its constructor initialises it, so that waits for the first call.
  struct Provider {
    std::string name;
    std::atomic<bool> loaded = false;
    Global type;  // Once it is loaded.
    std::atomic<jmethodID> constructor = nullptr;
  };
  [[nodiscard]] const std::vector<std::unique_ptr<Provider>>& providers() const { return providers_; }
  void load(Provider& provider);
  [[nodiscard]] const std::vector<std::string>& own_providers() const { return own_providers_; }
  [[nodiscard]] const std::string& handler_name() const { return handler_name_; }
  [[nodiscard]] Ref handler_class() const { return handler_class_.ref(); }
  [[nodiscard]] Ref handler() const { return handler_.ref(); }  // Null until it has started.
  void set_handler(Ref handler) { handler_ = Global(handler); }

  // Counts a call from before the registry lets go of the instance until the call has ended.
  class Admission {
   public:
    explicit Admission(std::shared_ptr<Instance> instance);
    Admission(Admission&&) = default;
    ~Admission();
    Instance& operator*() const { return *instance_; }
    Instance* operator->() const { return instance_.get(); }
    [[nodiscard]] std::uint64_t number() const { return number_; }  // Counts from 0.

   private:
    std::shared_ptr<Instance> instance_;
    std::uint64_t number_;
  };
  [[nodiscard]] int in_flight() const { return in_flight_; }
  [[nodiscard]] int stuck() const { return stuck_; }  // Calls that were given up on and have not returned.
  void count_stuck(int change);
  // Waits until only stuck calls are left; false if that takes longer.
  bool drain(Clock::duration patience);

  void mark_broken(const std::string& why);
  [[nodiscard]] bool broken() const { return broken_; }
  // Of all the calls that a stop cuts short, the first to ask takes the blame.
  bool take_blame() { return !blamed_.exchange(true); }

  // Bit n is set while host thread n has thread locals put by for this plugin.
  std::atomic<std::uint64_t> threads_with_locals = 0;

 private:
  Provider& add_provider(const std::string& name);
  void wake_drainer();

  InstanceSpec spec_;
  Bundle bundle_;  // Keeps the stored jars while they are in use.
  std::unique_ptr<PluginLoader> loader_;
  Ref java_loader_;
  std::vector<std::unique_ptr<Provider>> providers_;
  std::vector<std::string> own_providers_;
  std::string handler_name_;
  Global handler_class_;
  Global handler_;

  std::atomic<std::uint64_t> admitted_ = 0;
  std::atomic<int> in_flight_ = 0;
  std::atomic<int> stuck_ = 0;
  std::atomic<bool> draining_ = false;
  std::atomic<bool> broken_ = false;
  std::atomic<bool> blamed_ = false;
  std::mutex mutex_;
  std::condition_variable drained_;
};

}  // namespace jarhost::host
