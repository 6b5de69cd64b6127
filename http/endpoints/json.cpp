#include "http/endpoints/json.hpp"

#include <fmt/chrono.h>

#include "http/endpoints/endpoints.hpp"
#include "http/transport/response_head.hpp"

namespace jarhost {
namespace {

using http::Json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace

std::string http::dump(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

http::Response http::json_response(const Json& value, int status) { return {status, kJsonHeaders, dump(value)}; }

http::Response http::problem_response(int status, std::string_view detail) {
  return {status, JARHOST_OWN_REPLY("application/problem+json"),
          dump({{"type", "about:blank"}, {"title", reason_phrase(status)}, {"status", status}, {"detail", detail}})};
}

std::string http::format_time(host::Timestamp time) {
  const auto millis = std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch()).count();
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(static_cast<std::time_t>(millis / 1000)), millis % 1000);
}

Json http::describe_config(const host::PluginInfo& plugin) {
  Json settings = Json::object();
  for (const host::Setting& setting : plugin.settings) {
    settings[setting.key] = setting.secret ? Json{{"secret", true}} : Json(setting.value);
  }
  const host::LimitOverrides& own = plugin.limit_overrides;
  return {{"settings", settings},
          {"limits",
           {{"timeoutMs", own.timeout ? Json(own.timeout->count()) : Json()},
            {"memoryBytes", or_null(own.memory_bytes)},
            {"threads", or_null(own.threads)}}}};
}

namespace host {

static void to_json(Json& out, const VersionInfo& version) {
  out = {{"number", version.number},
         {"sha256", version.sha256},
         {"label", or_null(version.label)},
         {"jarBytes", version.jar_bytes},
         {"installed", http::format_time(version.installed)}};
}

static void to_json(Json& out, const UnloadAction& action) {
  out = {{"verb", action.verb}, {"kind", action.kind}, {"detail", action.detail}};
}

static void to_json(Json& out, const LoaderInfo& loader) {
  out = {{"name", loader.name},
         {"plugin", or_null(loader.plugin)},
         {"parent", loader.parent < 0 ? Json() : Json(loader.parent)},
         {"classes", loader.classes},
         {"unloaded", loader.unloaded}};
}

static void to_json(Json& out, const MemorySpace& space) {
  out = {{"name", space.name},
         {"heap", space.heap},
         {"usedBytes", space.used},
         {"committedBytes", space.committed},
         {"maxBytes", or_null(space.max)}};
}

static void to_json(Json& out, const CollectorInfo& collector) {
  out = {{"name", collector.name}, {"collections", collector.collections}, {"seconds", collector.seconds}};
}

void to_json(Json& out, const PluginInfo& plugin) {
  const CallStats& stats = plugin.stats;
  const Usage& usage = plugin.usage;
  out = {{"name", plugin.name},
         {"state", name_of(plugin.state)},
         {"problem", or_null(plugin.problem)},
         {"url", plugin.url},
         {"classLoader", plugin.class_loader},
         {"childFirst", plugin.child_first},
         {"version", plugin.version},
         {"history", plugin.history},
         {"providers", plugin.boot_providers},
         {"handler", or_null(plugin.handler)},
         {"config", http::describe_config(plugin)},
         {"limits",
          {{"timeoutMs", plugin.limits.timeout.count()},
           {"memoryBytes", plugin.limits.memory_bytes},
           {"threads", plugin.limits.threads}}},
         {"restarts", plugin.restarts},
         {"calls",
          {{"total", stats.calls},
           {"errors", stats.errors},
           {"timeouts", stats.timeouts},
           {"inFlight", stats.in_flight},
           {"seconds", stats.total_seconds}}},
         {"classes", usage.classes},
         {"threads", or_null(usage.threads)},
         {"cpuSeconds", or_null(usage.cpu_seconds)},
         {"memory",
          {{"liveBytes", or_null(usage.live_bytes)},
           {"allocatedBytes", or_null(usage.allocated_bytes)},
           {"metadataBytes", or_null(usage.metadata_bytes)}}}};
}

void to_json(Json& out, const UnloadReport& report) {
  out = {{"id", report.id},
         {"plugin", report.plugin},
         {"version", report.version},
         {"reason", report.reason},
         {"time", http::format_time(report.time)},
         {"outcome", name_of(report.outcome)},
         {"classes", report.classes},
         {"freedBytes", report.freed_bytes},
         {"durationMs", std::chrono::duration<double, std::milli>(report.duration).count()},
         {"actions", report.actions},
         {"chains", report.chains}};
}

void to_json(Json& out, const LogLine& line) {
  out = {{"sequence", line.sequence}, {"time", http::format_time(line.time)},
         {"plugin", line.plugin},     {"source", line.source},
         {"level", line.level},       {"text", line.text}};
}

void to_json(Json& out, const JvmInfo& jvm) {
  out = {{"builtin", jvm.builtin},
         {"name", jvm.name},
         {"version", jvm.version},
         {"home", jvm.home},
         {"notices", jvm.notices}};
}

void to_json(Json& out, const VmInfo& vm) {
  out = {{"loaders", vm.loaders},
         {"classes", {{"loaded", vm.loaded_classes}, {"unloaded", vm.unloaded_classes}}},
         {"methodAreaBytes", vm.method_area_bytes},
         {"compiledCodeBytes", vm.compiled_code_bytes},
         {"threads", vm.threads},
         {"spaces", vm.spaces},
         {"collectors", vm.collectors}};
}

}  // namespace host
}  // namespace jarhost
