#include <fmt/core.h>

#include "http/access.hpp"
#include "http/endpoints/endpoints.hpp"
#include "http/endpoints/json.hpp"

namespace jarhost::http::boot {
namespace {

using Source = host::JarSource::Kind;

Response load(const Call& call, const host::JarSource& source) {
  return {.body = call.site.host.load(source) ? "jar load successfully" : "jar already exists"};
}

}  // namespace

Response lite(const Call&) { return {.body = "lite is running"}; }

Response info(const Call& call) {
  Json properties = Json::object();
  for (const host::SystemProperty& property : call.site.host.system_properties()) {
    properties[property.key] = property.from_jvm || call.has_token ? property.value : "******";
  }
  return json_response(properties);
}

Response classpath(const Call& call) { return {.body = call.site.host.classpath()}; }

Response root_jars(const Call& call) {
  Json jars = Json::object();
  for (const host::RootJar& jar : call.site.host.root_jars()) jars[jar.name] = jar.path;
  return json_response(jars);
}

Response load_from_root(const Call& call) { return load(call, {Source::Root, std::string(call.plugin), {}}); }

Response load_from_path(const Call& call) {
  try {
    return load(call, {call.has_token ? Source::Path : Source::PathInRoot, std::string(call.plugin), {}});
  } catch (const host::Error& error) {
    if (error.kind() != host::ErrorKind::Forbidden || call.has_token) throw;
    throw Refusal(403, fmt::format("{}. For any other path, {}.", error.what(), kWayIn));
  }
}

Response load_from_file(const Call& call) {
  return load(call, {Source::Upload, call.upload->path(), std::string(call.plugin)});
}

Response execute(const Call& call) {
  call.site.host.execute(call.plugin, call.waiter);
  return {.body = "execute successfully"};
}

Response execute_classpath(const Call& call) {
  call.site.host.execute_classpath(call.waiter);
  return {};
}

// Needs no token, so it leaves out the settings.
Response plugins(const Call& call) {
  Json listing = Json::object();
  for (const host::PluginInfo& plugin : call.site.host.plugins()) {
    listing[plugin.name] = {{"name", plugin.name},
                            {"url", plugin.url},
                            {"classLoader", plugin.class_loader},
                            {"state", name_of(plugin.state)},
                            {"version", plugin.version.number},
                            {"providers", plugin.boot_providers}};
  }
  return json_response(listing);
}

Response unload(const Call& call) {
  call.site.host.unload(call.plugin, host::Confirm::Later);
  return {.body = "uninstall successfully"};
}

}  // namespace jarhost::http::boot
