// Options such as "30s" and "256m". Each validator turns its text into a number of the smallest unit.
#pragma once

#include <CLI/CLI.hpp>
#include <cstdint>

namespace jarhost::lite {

CLI::Validator milliseconds(std::uint64_t least);
CLI::Validator bytes(std::uint64_t least);

}  // namespace jarhost::lite
