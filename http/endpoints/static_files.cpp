#include <span>

#include "http/embedded.hpp"
#include "http/endpoints/endpoints.hpp"

namespace jarhost {
std::span<const http::EmbeddedFile> console_files();
std::span<const http::EmbeddedFile> description_files();
}  // namespace jarhost

namespace jarhost::http {
namespace {

// The opener policy keeps a plugin's page from holding on to a console window that it opened.
constexpr std::string_view kPageHeaders = JARHOST_OWN_REPLY("text/html; charset=utf-8")
    "Content-Security-Policy: default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'\r\n"
    "Cross-Origin-Opener-Policy: same-origin\r\n";

std::string_view headers_for(std::string_view path) {
  if (path.ends_with(".html")) return kPageHeaders;
  if (path.ends_with(".js")) return JARHOST_OWN_REPLY("text/javascript; charset=utf-8");
  if (path.ends_with(".css")) return JARHOST_OWN_REPLY("text/css; charset=utf-8");
  return JARHOST_OWN_REPLY("image/svg+xml");
}

}  // namespace

Response console_file(const Call& call) {
  const std::string_view path = call.plugin.empty() ? "index.html" : call.plugin;
  for (const EmbeddedFile& file : console_files()) {
    if (file.path == path) return {200, headers_for(path), std::string(file.bytes)};
  }
  throw Refusal(404, "the console has no such file");
}

Response openapi_document(const Call&) { return {200, kJsonHeaders, std::string(description_files().front().bytes)}; }

}  // namespace jarhost::http
