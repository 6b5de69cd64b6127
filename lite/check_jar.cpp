#include <fmt/core.h>

#include "core/host/host.hpp"
#include "lite/authoring.hpp"
#include "lite/failure.hpp"
#include "lite/logging.hpp"
#include "lite/output.hpp"

namespace jarhost::lite {

void check_jar(const std::string& jar, const host::JvmOptions& jvm, bool json) {
  set_up_logging("error", "text");
  host::Options options;
  options.jvm = jvm;
  host::Host host(options);
  host::JarReport report;
  try {
    report = host.check(jar);
  } catch (const host::Error& error) {
    if (json) print_json({{"loads", false}, {"problem", error.what()}});
    throw Failure(ExitCode::Failed, fmt::format("{} would not load: {}", jar, error.what()));
  }

  if (json) {
    return print_json({{"loads", true},
                       {"handler", report.handler.empty() ? Json() : Json(report.handler)},
                       {"providers", report.boot_providers},
                       {"warnings", report.warnings}});
  }
  fmt::print("{} would load\n", cell(jar));
  std::vector<Row> rows;
  if (!report.handler.empty()) rows.push_back({"  handler", cell(report.handler)});
  for (const std::string& provider : report.boot_providers) rows.push_back({"  provider", cell(provider)});
  for (const std::string& warning : report.warnings) rows.push_back({"  warning", cell(warning)});
  print_table(rows);
}

}  // namespace jarhost::lite
