#pragma once

#include <string>

namespace jarhost::lite {

// Points spdlog's default logger at stderr. `format` is "text" or "json".
void set_up_logging(const std::string& level, const std::string& format);

}  // namespace jarhost::lite
