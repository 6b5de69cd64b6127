#pragma once

#include <memory>
#include <string>

#include "core/host/running/instance.hpp"
#include "core/host/state/record.hpp"

namespace jarhost::host {

// An installed plugin, as the registry holds it.
struct Plugin {
  Record record;
  std::shared_ptr<Instance> instance;  // Set exactly when the state is Running.
  PluginState state = PluginState::Restarting;
  std::string problem;
  std::shared_ptr<Counters> counters = std::make_shared<Counters>();
  std::uint64_t restarts = 0;
  Clock::duration back_off{};  // Before its next restart.
  Clock::time_point started;

  // Takes the instance out. What its own threads have used stays in the counters, which must never fall.
  std::shared_ptr<Instance> retire_instance();
};

Limits limits_in_force(const Limits& defaults, const LimitOverrides& overrides);
PluginInfo describe(const Plugin& plugin, const Limits& defaults);

}  // namespace jarhost::host
