// The commands for a plugin's author, which need no running host.
#pragma once

#include <string>

#include "core/host/options.hpp"

namespace jarhost::lite {

// Writes a Maven project, named after its folder. An empty `package` is derived from that name.
void new_project(const std::string& folder, const std::string& package);

// Says whether the jar would load; if not, throws the reason.
void check_jar(const std::string& jar, const host::JvmOptions& jvm, bool json);

}  // namespace jarhost::lite
