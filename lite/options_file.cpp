#include "lite/options_file.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>

#include "lite/failure.hpp"

namespace jarhost::lite {
namespace {

[[noreturn]] void reject(const std::string& path, const toml::source_region& place, std::string_view cause) {
  const std::string line = place.begin ? fmt::format(", line {}", place.begin.line) : "";
  throw Failure(ExitCode::Usage, fmt::format("{}{}: {}", path, line, cause));
}

std::string as_typed(const std::string& path, const toml::node& value) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* number = value.as_integer()) return std::to_string(number->get());
  if (const auto* flag = value.as_boolean()) return flag->get() ? "true" : "false";
  reject(path, value.source(), "an option takes text, a whole number, true or false, and there are no [sections]");
}

}  // namespace

OptionValues read_options_file(const std::string& path) {
  toml::table file;
  try {
    file = toml::parse_file(path);
  } catch (const toml::parse_error& error) {
    reject(path, error.source(), error.description());
  }
  OptionValues options;
  for (const auto& [key, value] : file) {
    std::string name(key.str());
    std::ranges::replace(name, '_', '-');
    if (const toml::array* list = value.as_array()) {
      for (const toml::node& item : *list) options[name].push_back(as_typed(path, item));
    } else {
      options[name].push_back(as_typed(path, value));
    }
  }
  return options;
}

}  // namespace jarhost::lite
