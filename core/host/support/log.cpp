#include "core/host/support/log.hpp"

#include <spdlog/spdlog.h>

#include <array>

#include "core/host/support/text.hpp"

namespace jarhost::host {

void write_log(Level level, std::string_view text) {
  static constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                      spdlog::level::err};
  spdlog::default_logger_raw()->log(kLevels.at(static_cast<std::size_t>(level)), printable(text));
}

}  // namespace jarhost::host
