#include <fmt/core.h>

#include <limits>

#include "http/endpoints/endpoints.hpp"
#include "http/endpoints/json.hpp"
#include "http/endpoints/parameters.hpp"

namespace jarhost::http::api {
namespace {

constexpr std::size_t kAllLines = std::numeric_limits<std::size_t>::max();

// One line of the response for each line of the log, as text or as JSON.
std::string render_lines(const std::vector<host::LogLine>& lines, bool as_text) {
  std::string out;
  for (const host::LogLine& line : lines) {
    out += as_text ? fmt::format("{} {:5} [{}] {}", format_time(line.time), line.level, line.plugin, line.text)
                   : dump(line);
    out += '\n';
  }
  return out;
}

}  // namespace

Response logs(const Call& call) {
  const std::string format = call.request.parameter("format").value_or("json");
  if (format != "json" && format != "text") throw Refusal(400, "format must be json or text");
  const bool as_text = format == "text";
  const bool follow = flag_parameter(call.request, "follow", false);
  const std::size_t limit = number_parameter(call.request, "limit", 200);
  std::uint64_t after = number_parameter(call.request, "after", 0);

  // Even for a limit of 0, the newest line is needed to know where following begins.
  std::vector<host::LogLine> lines = call.site.host.logs(call.plugin, after, std::max<std::size_t>(limit, 1));
  if (!lines.empty()) after = lines.back().sequence;
  if (limit == 0) lines.clear();
  if (!as_text && !follow) return json_response(lines);

  Response response{.fixed_headers = as_text ? kTextHeaders : JARHOST_OWN_REPLY("application/x-ndjson"),
                    .body = render_lines(lines, as_text)};
  if (follow) {
    response.more = [&host = call.site.host, plugin = std::string(call.plugin), after, as_text]() mutable {
      const std::vector<host::LogLine> fresh = host.logs(plugin, after, kAllLines);
      if (!fresh.empty()) after = fresh.back().sequence;
      return render_lines(fresh, as_text);
    };
  }
  return response;
}

}  // namespace jarhost::http::api
