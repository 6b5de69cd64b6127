#include "lite/option_sources.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>

#include "lite/failure.hpp"

namespace jarhost::lite {
namespace {

// Each option's long name, and its values as they would be typed.
using OptionValues = std::map<std::string, std::vector<std::string>>;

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

void apply_values(CLI::Option& option, const std::vector<std::string>& values, const std::string& source) {
  try {
    option.add_result(values)->run_callback();
  } catch (const CLI::ParseError& error) {
    throw Failure(ExitCode::Usage, fmt::format("{}: {}", source, error.what()));
  }
}

}  // namespace

// CLI11's own envname() would let the variable beat a typed option of another command that stores to the same place.
void apply_environment(CLI::Option& option) {
  std::string variable = "JARHOST_" + option.get_lnames().front();
  for (char& c : variable) c = c == '-' ? '_' : static_cast<char>(std::toupper(c));
  const char* value = std::getenv(variable.c_str());
  // Kubernetes sets JARHOST_PORT=tcp://... in every pod beside a service named jarhost.
  if (option.count() != 0 || value == nullptr || *value == '\0' || std::string_view(value).starts_with("tcp://"))
    return;
  const bool is_list = option.get_items_expected_max() > 1;
  apply_values(option, is_list ? CLI::detail::split_up(value) : std::vector<std::string>{value}, variable);
}

void complete_options(CLI::App& command, const std::string& file) {
  OptionValues from_file = file.empty() ? OptionValues{} : read_options_file(file);
  for (CLI::Option* option : command.get_options()) {
    if (!option->get_configurable()) continue;
    const auto in_file = from_file.extract(option->get_lnames().front());
    apply_environment(*option);
    if (in_file && option->count() == 0) apply_values(*option, in_file.mapped(), file);
  }
  if (!from_file.empty()) {
    throw Failure(ExitCode::Usage, fmt::format("{}: there is no option \"{}\"; `jarhost serve --help` lists them", file,
                                               from_file.begin()->first));
  }
}

}  // namespace jarhost::lite
