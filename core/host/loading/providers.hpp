#pragma once

#include <string>
#include <string_view>

#include "core/host/jvm/jni.hpp"

namespace jarhost::host {

// Loads and links a provider without initialising it, and checks all that ServiceLoader would demand of it.
Ref load_provider(Ref loader, const std::string& name, std::string_view service);

}  // namespace jarhost::host
