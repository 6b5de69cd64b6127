#pragma once

#include <string>

#include "core/host/reports.hpp"

namespace jarhost::lite {

// Points spdlog's default logger at stderr. `format` is "text" or "json".
void set_up_logging(const std::string& level, const std::string& format);

// A line that a plugin printed, in the shape of the JSON log.
std::string as_json_log_line(const host::LogLine& line);

}  // namespace jarhost::lite
