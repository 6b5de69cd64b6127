#include "lite/quantities.hpp"

#include <fmt/core.h>

#include <charconv>

#include "core/host/support/text.hpp"

namespace jarhost::lite {
namespace {

constexpr std::uint64_t kLongestMilliseconds = 7ULL * 24 * 3'600'000;
constexpr std::uint64_t kMostBytes = 1ULL << 50;

CLI::Validator quantity(std::map<std::string, std::uint64_t> units, const std::string& example, std::uint64_t least,
                        std::uint64_t most, const std::string& range) {
  // CLI11's own reader would take "010s" for octal, and "m" for "1m".
  const auto validate = [=, units = std::move(units)](std::string& text) -> std::string {
    const std::string_view typed = host::trimmed(text);
    std::uint64_t count = 0;
    const auto [rest, error] = std::from_chars(typed.begin(), typed.end(), count);
    const auto unit = typed == "0" ? units.begin() : units.find(host::lower_case(host::trimmed({rest, typed.end()})));
    if (error == std::errc::invalid_argument || unit == units.end()) {
      return fmt::format("\"{}\" is not a whole number with a unit, such as {}", typed, example);
    }
    if (error != std::errc{} || count > most / unit->second || count * unit->second < least) {
      return fmt::format("{} is out of range: it takes {}", typed, range);
    }
    text = std::to_string(count * unit->second);
    return "";
  };
  return {validate, ""};
}

}  // namespace

CLI::Validator milliseconds(std::uint64_t least) {
  return quantity({{"ms", 1}, {"s", 1000}, {"m", 60'000}, {"h", 3'600'000}}, "500ms, 30s or 2m", least,
                  kLongestMilliseconds, fmt::format("{} ms to a week", least));
}

CLI::Validator bytes(std::uint64_t least) {
  std::map<std::string, std::uint64_t> units{{"b", 1}};
  for (const auto& [prefix, shift] : {std::pair{"k", 10}, {"m", 20}, {"g", 30}}) {
    for (const char* suffix : {"", "b", "ib"}) units[std::string(prefix) + suffix] = 1ULL << shift;
  }
  return quantity(units, "512k, 256m or 2g", least, kMostBytes,
                  fmt::format("{} to {}", host::in_units(least), host::in_units(kMostBytes)));
}

}  // namespace jarhost::lite
