#pragma once

#include <cstddef>
#include <string>

namespace jarhost::bench {

// The bytes of one of the benchmark's plugins.
std::string jar_named(const std::string& name);
// The one-class plugin, with that many more entries, which together hold that many bytes that do not compress.
std::string padded_jar(std::size_t bytes, std::size_t entries);
// The same jar, with bytes that no earlier result had.
std::string made_unique(std::string jar);

}  // namespace jarhost::bench
