// The handlers that the route table names.
#pragma once

#include <string_view>

#include "http/route.hpp"

namespace jarhost::http {

// boot-pkg's endpoints, whose replies are fixed to the byte.
namespace boot {
Response lite(const Call& call);
Response info(const Call& call);
Response classpath(const Call& call);
Response root_jars(const Call& call);
Response load_from_root(const Call& call);
Response load_from_path(const Call& call);
Response load_from_file(const Call& call);
Response execute(const Call& call);
Response execute_classpath(const Call& call);
Response plugins(const Call& call);
Response unload(const Call& call);
}  // namespace boot

// /api/v1
namespace api {
Response list_plugins(const Call& call);
Response show_plugin(const Call& call);
Response deploy(const Call& call);
Response rollback(const Call& call);
Response unload(const Call& call);
Response show_config(const Call& call);
Response configure(const Call& call);
Response logs(const Call& call);
Response list_unloads(const Call& call);
Response show_vm(const Call& call);
}  // namespace api

Response call_handler(const Call& call);
Response health(const Call& call);
Response readiness(const Call& call);
Response metrics(const Call& call);
Response openapi_document(const Call& call);
Response console_file(const Call& call);

// RFC 9457.
Response problem_response(int status, std::string_view detail);

}  // namespace jarhost::http
