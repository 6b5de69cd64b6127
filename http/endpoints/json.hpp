// The host's reports as JSON, in the shapes that openapi.json describes.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "core/host/reports.hpp"
#include "http/message.hpp"

namespace jarhost::http {

using Json = nlohmann::json;

// A byte that is not UTF-8, as in a file's name, becomes U+FFFD.
std::string dump(const Json& value);
Response json_response(const Json& value, int status = 200);

std::string format_time(host::Timestamp time);
Json describe_config(const host::PluginInfo& plugin);

}  // namespace jarhost::http

namespace jarhost::host {

// Where nlohmann::json looks for them.
void to_json(nlohmann::json& out, const PluginInfo& plugin);
void to_json(nlohmann::json& out, const UnloadReport& report);
void to_json(nlohmann::json& out, const LogLine& line);
void to_json(nlohmann::json& out, const JvmInfo& jvm);
void to_json(nlohmann::json& out, const VmInfo& vm);

}  // namespace jarhost::host
