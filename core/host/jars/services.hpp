#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace jarhost::host {

inline constexpr std::string_view kBootService = "com.demo.spi.BootSpi";
inline constexpr std::string_view kHandlerService = "jarhost.spi.Plugin";

// Adds to `providers` the class names in a services file that it lacks, by ServiceLoader's rules.
// `where` names the file in an error.
void parse_services(std::string_view text, std::string_view where, std::vector<std::string>& providers);

}  // namespace jarhost::host
