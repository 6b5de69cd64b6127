// An option that was not typed comes from the environment, else from a TOML file. Both throw a Failure that names the
// variable, or the file and its line.
#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace jarhost::lite {

// --plugin-memory is JARHOST_PLUGIN_MEMORY.
void apply_environment(CLI::Option& option);

// For every option of the command; `file` may be empty.
void complete_options(CLI::App& command, const std::string& file);

}  // namespace jarhost::lite
