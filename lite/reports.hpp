// The API's replies, as people read them.
#pragma once

#include "lite/output.hpp"

namespace jarhost::lite {

void print_running_version(const Json& plugin);
void print_plugin_table(const Json& plugins);
void print_plugin(const Json& plugin);
void print_config(const Json& config);
void print_unload_report(const Json& report);
void print_unload_reports(const Json& reports);

}  // namespace jarhost::lite
