#include "lite/logging.hpp"

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "http/endpoints/json.hpp"
#include "lite/output.hpp"

namespace jarhost::lite {
namespace {

// A message may quote a name or an exception, which must not pass for a line of the log.
class SafeMessage final : public spdlog::custom_flag_formatter {
 public:
  explicit SafeMessage(bool json) : json_(json) {}

  void format(const spdlog::details::log_msg& message, const std::tm&, spdlog::memory_buf_t& out) override {
    const std::string_view text(message.payload.data(), message.payload.size());
    out.append(json_ ? http::dump(text) : printable_lines(text));
  }

  [[nodiscard]] std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<SafeMessage>(json_);
  }

 private:
  bool json_;
};

}  // namespace

std::string as_json_log_line(const host::LogLine& line) {
  return http::dump({{"time", http::format_time(line.time)},
                     {"level", line.level},
                     {"message", line.text},
                     {"plugin", line.plugin},
                     {"source", line.source}});
}

void set_up_logging(const std::string& level, const std::string& format) {
  const bool json = format == "json";
  auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
  formatter->add_flag<SafeMessage>('*', json).set_pattern(
      json ? R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l","message":%*})" : "%Y-%m-%dT%T.%eZ %^%l%$ %*");
  auto logger = std::make_shared<spdlog::logger>("jarhost", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
  logger->set_formatter(std::move(formatter));
  logger->set_level(spdlog::level::from_str(level));
  spdlog::set_default_logger(std::move(logger));
}

}  // namespace jarhost::lite
