#include "lite/reports.hpp"

#include <fmt/core.h>

namespace jarhost::lite {
namespace {

std::string version_cell(const Json& version) {
  const Json& label = version.at("label");
  return cell(version.at("number")) + (label.is_null() ? "" : fmt::format(" ({})", cell(label)));
}

std::string version_details(const Json& version) {
  return fmt::format("{}, {}, sha256 {:.12}, installed {}", version_cell(version), size_cell(version.at("jarBytes")),
                     cell(version.at("sha256")), cell(version.at("installed")));
}

std::string mean_latency(const Json& calls) {
  const auto total = calls.at("total").get<double>();
  return total == 0 ? "-" : fmt::format("{:.2f} ms", 1000 * calls.at("seconds").get<double>() / total);
}

void add_settings(std::vector<Row>& rows, const Json& config) {
  for (const auto& [key, value] : config.at("settings").items()) {
    rows.push_back({"setting", fmt::format("{} = {}", cell(key), value.is_object() ? "(secret)" : cell(value))});
  }
}

}  // namespace

void print_running_version(const Json& plugin) {
  fmt::print("{}: version {} is {}\n", cell(plugin.at("name")), version_cell(plugin.at("version")),
             cell(plugin.at("state")));
}

void print_plugin_table(const Json& plugins) {
  std::vector<Row> rows{{"NAME", "STATE", "VERSION", "CALLS", "ERRORS", "MEAN", "CLASSES", "THREADS", "MEMORY"}};
  for (const Json& plugin : plugins) {
    const Json& calls = plugin.at("calls");
    rows.push_back({cell(plugin.at("name")), cell(plugin.at("state")), version_cell(plugin.at("version")),
                    cell(calls.at("total")), cell(calls.at("errors")), mean_latency(calls), cell(plugin.at("classes")),
                    cell(plugin.at("threads")), size_cell(plugin.at("memory").at("liveBytes"))});
  }
  print_table(rows);
}

void print_plugin(const Json& plugin) {
  const Json& calls = plugin.at("calls");
  const Json& limits = plugin.at("limits");
  std::vector<Row> rows{{"name", cell(plugin.at("name"))}, {"state", cell(plugin.at("state"))}};
  if (!plugin.at("problem").is_null()) rows.push_back({"problem", cell(plugin.at("problem"))});
  rows.push_back({"version", version_details(plugin.at("version"))});
  for (const Json& version : plugin.at("history")) rows.push_back({"earlier", version_details(version)});
  rows.push_back({"handler", cell(plugin.at("handler"))});
  for (const Json& provider : plugin.at("providers")) rows.push_back({"provider", cell(provider)});
  rows.push_back({"calls", fmt::format("{}, of which {} failed; mean {}", cell(calls.at("total")),
                                       cell(calls.at("errors")), mean_latency(calls))});
  rows.push_back({"classes", cell(plugin.at("classes"))});
  rows.push_back({"threads", fmt::format("{} of {}", cell(plugin.at("threads")), cell(limits.at("threads")))});
  rows.push_back({"memory", fmt::format("{} of {}", size_cell(plugin.at("memory").at("liveBytes")),
                                        size_cell(limits.at("memoryBytes")))});
  rows.push_back({"timeout", cell(limits.at("timeoutMs")) + " ms"});
  add_settings(rows, plugin.at("config"));
  print_table(rows);
}

void print_config(const Json& config) {
  std::vector<Row> rows;
  add_settings(rows, config);
  for (const auto& [key, value] : config.at("limits").items()) {
    rows.push_back({"limit", fmt::format("{} = {}", key, value.is_null() ? "(the host's)" : cell(value))});
  }
  print_table(rows);
}

void print_unload_report(const Json& report) {
  fmt::print("{} version {} ({}): {}; {} {}, {} of method area freed, {:.1f} ms\n", cell(report.at("plugin")),
             cell(report.at("version")), cell(report.at("reason")), cell(report.at("outcome")),
             cell(report.at("classes")), report.at("classes") == 1 ? "class" : "classes",
             size_cell(report.at("freedBytes")), report.at("durationMs").get<double>());
  for (const Json& action : report.at("actions")) {
    fmt::print("  {} {}: {}\n", cell(action.at("verb")), cell(action.at("kind")), cell(action.at("detail")));
  }
  for (const Json& chain : report.at("chains")) {
    fmt::print("  held by\n");
    for (const Json& step : chain) fmt::print("    {}\n", cell(step));
  }
}

void print_unload_reports(const Json& reports) {
  for (const Json& report : reports) {
    fmt::print("{} ", cell(report.at("time")));
    print_unload_report(report);
  }
}

}  // namespace jarhost::lite
