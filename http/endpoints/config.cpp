// A plugin's settings and limits, changed by JSON merge patch (RFC 7396).
#include <fmt/core.h>

#include <limits>

#include "http/endpoints/endpoints.hpp"
#include "http/endpoints/json.hpp"

namespace jarhost::http::api {
namespace {

const Json& expect_object(const Json& value, std::string_view what) {
  if (!value.is_object()) throw Refusal(400, fmt::format("{} must be a JSON object", what));
  return value;
}

Json parse_body(std::string_view body) {
  // A patch is three levels deep; copying or printing one of a million would overflow the stack.
  const auto bound_depth = [](int depth, Json::parse_event_t, const Json&) {
    if (depth > 8) throw Refusal(400, "the body is nested too deeply");
    return true;
  };
  try {
    return Json::parse(body, bound_depth);
  } catch (const Json::parse_error& error) {  // Its message quotes the body, which may hold a secret.
    throw Refusal(400, fmt::format("the body is not JSON, from byte {} on", error.byte));
  } catch (const Json::out_of_range&) {
    throw Refusal(400, "the body holds a number that is out of range");
  }
}

std::string setting_text(const std::string& key, const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number() || value.is_boolean()) return value.dump();
  throw Refusal(400, fmt::format(R"(the setting {} must be text, null, or {{"value": text, "secret": true}})", key));
}

void patch_setting(const std::string& key, const Json& value, host::Reconfiguration& change) {
  if (value.is_null()) {
    change.unset.push_back(key);
  } else if (value.is_object() && value.contains("value")) {
    const Json secret = value.value("secret", Json(false));
    if (!secret.is_boolean() || value.size() != 1 + value.count("secret")) {
      throw Refusal(400, fmt::format(R"(beside "value", the setting {} takes only "secret": true or false)", key));
    }
    change.set.push_back({key, setting_text(key, value["value"]), secret.get<bool>()});
  } else if (value != Json{{"secret", true}}) {  // Which is how a secret is shown, so it means "as it is".
    change.set.push_back({key, setting_text(key, value), false});
  }
}

template <class Limit>
Limit limit_from(const std::string& key, const Json& value, std::uint64_t largest) {
  if (value.is_null()) return Limit{0};
  if (!value.is_number_unsigned() || value == 0 || value.get<std::uint64_t>() > largest) {
    throw Refusal(400, fmt::format("the limit {} must be a whole number from 1 to {}, or null", key, largest));
  }
  return Limit(value.get<std::uint64_t>());
}

void patch_limit(const std::string& key, const Json& value, host::LimitOverrides& limits) {
  constexpr std::uint64_t kLargestCount = std::numeric_limits<std::int32_t>::max();
  if (key == "timeoutMs") {
    limits.timeout = limit_from<std::chrono::milliseconds>(key, value, kLargestCount);
  } else if (key == "memoryBytes") {
    limits.memory_bytes = limit_from<std::uint64_t>(key, value, std::numeric_limits<std::int64_t>::max());
  } else if (key == "threads") {
    limits.threads = limit_from<std::uint32_t>(key, value, kLargestCount);
  } else {
    throw Refusal(400, fmt::format("there is no limit {}; there are timeoutMs, memoryBytes and threads", key));
  }
}

}  // namespace

Response show_config(const Call& call) { return json_response(describe_config(call.site.host.plugin(call.plugin))); }

Response configure(const Call& call) {
  const Json patch = parse_body(call.request.body);
  host::Reconfiguration change;
  for (const auto& [section, members] : expect_object(patch, "the body").items()) {
    if (section == "settings") {
      for (const auto& [key, value] : expect_object(members, section).items()) patch_setting(key, value, change);
    } else if (section == "limits") {
      for (const auto& [key, value] : expect_object(members, section).items()) patch_limit(key, value, change.limits);
    } else {
      throw Refusal(400, fmt::format(R"(the body may have "settings" and "limits", but not "{}")", section));
    }
  }
  return json_response(describe_config(call.site.host.configure(call.plugin, change)));
}

}  // namespace jarhost::http::api
