// Every way in which the host runs a plugin's code. Each has the plugin's deadline, and throws what went wrong.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "core/host/call.hpp"
#include "core/host/running/instance.hpp"

namespace jarhost::host {

// On this thread.
void execute_providers(const Instance::Admission& call, Waiter* waiter);
Response call_handler(const Instance::Admission& call, const Request& request, Waiter* waiter);

// On a thread of their own, so that they return even if the plugin never does.
void start_handler(const std::shared_ptr<Instance>& instance, std::span<const Setting> settings,
                   const std::string& data_folder);
void stop_handler(const std::shared_ptr<Instance>& instance);
// `body` may outlive this call, so it must own what it uses.
void call_apart(const std::shared_ptr<Instance>& instance, std::string what, std::function<void()> body);

}  // namespace jarhost::host
