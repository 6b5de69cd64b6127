#include "lite/quantities.hpp"

#include <fmt/core.h>

#include "core/host/support/text.hpp"

namespace jarhost::lite {
namespace {

constexpr std::uint64_t kLongestMilliseconds = 7ULL * 24 * 3'600'000;
constexpr std::uint64_t kMostBytes = 1ULL << 50;

CLI::Validator quantity(std::map<std::string, std::uint64_t> units, const std::string& example, std::uint64_t least,
                        std::uint64_t most, const std::string& range) {
  const CLI::AsNumberWithUnit convert(std::move(units), CLI::AsNumberWithUnit::UNIT_REQUIRED);
  const auto validate = [=](std::string& text) -> std::string {
    const std::string typed = text;
    if (text != "0" && (text.starts_with('-') || !convert(text).empty())) {
      return fmt::format("\"{}\" is not a whole number with a unit, such as {}", typed, example);
    }
    return CLI::Range(least, most)(text).empty() ? "" : fmt::format("{} is out of range: it takes {}", typed, range);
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
