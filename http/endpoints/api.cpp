#include "core/host/support/text.hpp"
#include "http/endpoints/endpoints.hpp"
#include "http/endpoints/json.hpp"
#include "http/endpoints/parameters.hpp"

namespace jarhost::http::api {

Response list_plugins(const Call& call) { return json_response(call.site.host.plugins()); }

Response show_plugin(const Call& call) { return json_response(call.site.host.plugin(call.plugin)); }

Response deploy(const Call& call) {
  const auto [created, plugin] =
      call.site.host.deploy({host::JarSource::Kind::Upload, call.upload->path(), std::string(call.plugin)});
  Response response = json_response(plugin, created ? 201 : 200);
  if (created)
    response.headers.emplace_back("Location", "/api/v1/plugins/" + host::percent_encoded_segment(plugin.name));
  return response;
}

Response rollback(const Call& call) { return json_response(call.site.host.rollback(call.plugin)); }

Response unload(const Call& call) {
  const bool chains = flag_parameter(call.request, "chains", false);
  return json_response(call.site.host.unload(call.plugin, chains ? host::Confirm::WithChains : host::Confirm::Wait));
}

Response list_unloads(const Call& call) {
  return json_response(call.site.host.unload_reports(flag_parameter(call.request, "chains", false)));
}

Response show_vm(const Call& call) {
  Json vm = call.site.host.vm_info(flag_parameter(call.request, "loaders", true));
  vm["jvm"] = call.site.host.jvm();
  return json_response(vm);
}

}  // namespace jarhost::http::api
