#pragma once

#include <map>
#include <string>
#include <vector>

namespace jarhost::lite {

// Each option's long name, and its values as they would be typed.
using OptionValues = std::map<std::string, std::vector<std::string>>;

// Reads a TOML file of `option = value` lines. Throws a Failure that names the line.
OptionValues read_options_file(const std::string& path);

}  // namespace jarhost::lite
