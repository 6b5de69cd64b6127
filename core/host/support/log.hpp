// The host's own log lines. This keeps spdlog's headers in one file.
#pragma once

#include <fmt/core.h>

#include <string_view>

namespace jarhost::host {

enum class Level { Debug, Info, Warn, Error };

void write_log(Level level, std::string_view text);

template <class... Args>
void log(Level level, fmt::format_string<Args...> format, Args&&... args) {
  write_log(level, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace jarhost::host
