#include <array>

#include "http/endpoints/endpoints.hpp"
#include "http/route.hpp"

namespace jarhost::http {
namespace {

using enum Access;
using enum Effect;

constexpr std::string_view kLoadFailed = "load jar failed";
constexpr std::string_view kExecuteFailed = "execute failed";

// Searched in order, so the busiest come first.
constexpr std::array kRoutes{
    Route{"*", "/p/{name}/{path}", &call_handler, Local, RunsPlugin, {}, {}, Body::InMemory, true},

    Route{"GET", "/execute", &boot::execute, Local, RunsPlugin, kExecuteFailed, "pluginName"},
    Route{"GET", "/classpathLoad", &boot::execute_classpath, Local, RunsPlugin, kExecuteFailed},
    Route{"GET", "/loadFromRoot", &boot::load_from_root, Local, Changes, kLoadFailed, "jarName"},
    Route{"GET", "/loadFromPath", &boot::load_from_path, Local, Changes, kLoadFailed, "jarPath"},
    Route{"POST", "/loadFromFile", &boot::load_from_file, Token, Changes, kLoadFailed, {}, Body::JarInForm},
    Route{"GET", "/unload", &boot::unload, Local, Changes, "uninstall failed", "pluginName"},
    Route{"GET", "/lite", &boot::lite, Local},
    Route{"GET", "/info", &boot::info, Local},
    Route{"GET", "/classpath", &boot::classpath, Local},
    Route{"GET", "/rootJars", &boot::root_jars, Local},
    Route{"GET", "/plugins", &boot::plugins, Local},

    Route{"GET", "/api/v1/plugins", &api::list_plugins, Token},
    Route{"GET", "/api/v1/plugins/{name}", &api::show_plugin, Token},
    Route{"PUT", "/api/v1/plugins/{name}", &api::deploy, Token, Changes, {}, {}, Body::Jar},
    Route{"DELETE", "/api/v1/plugins/{name}", &api::unload, Token, Changes},
    Route{"POST", "/api/v1/plugins/{name}/rollback", &api::rollback, Token, Changes},
    Route{"GET", "/api/v1/plugins/{name}/config", &api::show_config, Token},
    Route{"PATCH", "/api/v1/plugins/{name}/config", &api::configure, Token, Changes},
    Route{"GET", "/api/v1/plugins/{name}/logs", &api::logs, Token},
    Route{"GET", "/api/v1/logs", &api::logs, Token},
    Route{"GET", "/api/v1/unloads", &api::list_unloads, Token},
    Route{"GET", "/api/v1/vm", &api::show_vm, Token},

    Route{"GET", "/healthz", &health, Open, Reads, {}, {}, Body::InMemory, true},
    Route{"GET", "/readyz", &readiness, Open, Reads, {}, {}, Body::InMemory, true},
    Route{"GET", "/metrics", &metrics, Local},
    Route{"GET", "/openapi.json", &openapi_document, Local},
    Route{"GET", "/", &console_file, Open},
    Route{"GET", "/console/{name}", &console_file, Open},
};

}  // namespace

std::span<const Route> routes() { return kRoutes; }

}  // namespace jarhost::http
