#include "lite/remote.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <utility>

#include "core/host/support/text.hpp"
#include "http/text.hpp"
#include "http/transport/client.hpp"
#include "lite/failure.hpp"
#include "lite/output.hpp"
#include "lite/reports.hpp"
#include "lite/token.hpp"

namespace jarhost::lite {
namespace {

std::string plugin_path(const std::string& name) { return "/api/v1/plugins/" + host::percent_encoded_segment(name); }

http::ClientResponse send_with_token(const Remote& remote, http::ClientRequest request) {
  const bool authorized = std::ranges::any_of(
      request.headers, [](const auto& header) { return http::equals_ignoring_case(header.first, "Authorization"); });
  if (const auto token = find_token(remote.token_file); token && !authorized) {
    request.headers.emplace_back("Authorization", "Bearer " + token->value);
  }
  try {
    return http::fetch(remote.url, remote.ca_file, request);
  } catch (const std::invalid_argument& error) {
    throw Failure(ExitCode::Usage, fmt::format("--url: {}", error.what()));
  } catch (const http::NoAnswer& error) {
    throw Failure(ExitCode::NoAnswer, fmt::format("{}; is `jarhost serve` running there? See --url.", error.what()));
  }
}

// The body of a successful response.
std::string ask(const Remote& remote, const http::ClientRequest& request) {
  http::ClientResponse response = send_with_token(remote, request);
  if (response.ok()) return std::move(response.body);
  const Json problem = Json::parse(response.body, nullptr, false);
  if (remote.json && problem.is_object()) print_json(problem);
  std::string cause = problem.is_object() ? problem.value("detail", response.body) : response.body;
  if (cause.ends_with('\n')) cause.pop_back();
  if (response.status == 401) {
    cause = "the host did not accept the token; set JARHOST_TOKEN or --token-file to the one that it uses";
  }
  throw Failure(response.status == 401 || response.status == 403 ? ExitCode::NotAllowed : ExitCode::Failed,
                fmt::format("{} (HTTP {})", cause, response.status));
}

Json ask_json(const Remote& remote, const http::ClientRequest& request) {
  Json reply = Json::parse(ask(remote, request), nullptr, false);
  if (!reply.is_structured()) throw Failure(ExitCode::NoAnswer, fmt::format("{} is not a jarhost", remote.url));
  return reply;
}

void show(const Remote& remote, const http::ClientRequest& request, void (*for_people)(const Json&)) {
  (remote.json ? print_json : for_people)(ask_json(remote, request));
}

void write_out(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
}

std::ifstream open_input(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (file) file.peek();  // A folder opens, but cannot be read.
  if (file.fail()) throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  return file;
}

std::string read_all(std::istream&& in) {
  std::string all;
  std::array<char, 64 << 10> block{};
  while (const std::streamsize count = in.rdbuf()->sgetn(block.data(), block.size())) all.append(block.data(), count);
  return all;
}

std::string call_body(const std::string& data) {
  if (!data.starts_with('@')) return data;
  return data == "@-" ? read_all(std::istream(std::cin.rdbuf())) : read_all(open_input(data.substr(1)));
}

// Keeps what is already a URL's syntax, and encodes what a person typed as it reads.
std::string encode_typed_path(std::string_view path) {
  std::string encoded = path.starts_with('/') ? "" : "/";
  for (const char c : path) encoded += c > ' ' && c <= '~' ? std::string(1, c) : host::percent_encoded_segment({&c, 1});
  return encoded;
}

std::pair<std::string, std::string> split_pair(std::string_view text, char separator, std::string_view shape) {
  if (text.find(separator) == std::string_view::npos) {
    throw Failure(ExitCode::Usage, fmt::format("\"{}\" is not of the form {}", text, shape));
  }
  const std::string_view key = http::take_until(text, separator);
  return {std::string(key), std::string(text)};
}

void check_head(const CallOptions& options) {
  const auto has_line_break = [](const std::string& text) { return text.find_first_of("\r\n") != std::string::npos; };
  if (has_line_break(options.method) || std::ranges::any_of(options.headers, has_line_break)) {
    throw Failure(ExitCode::Usage, "a method or header cannot hold a line break");
  }
}

std::pair<std::string, std::string> secret_setting(const std::string& argument) {
  if (argument.find('=') != std::string::npos) return split_pair(argument, '=', "KEY=VALUE");
  std::string value(host::without_byte_order_mark(read_all(std::istream(std::cin.rdbuf()))));
  value.erase(value.find_last_not_of("\r\n") + 1);
  if (value.empty()) throw Failure(ExitCode::Usage, fmt::format("stdin holds no value for the secret {}", argument));
  return {argument, value};
}

std::string patch_text(const Json& patch) try { return patch.dump(); } catch (const Json::type_error&) {
  throw Failure(ExitCode::Usage,
                "a setting must be text in UTF-8; save a secret's file as that, or encode it as Base64");
}

Json config_patch(const ConfigOptions& options) {
  Json patch = Json::object();
  for (const std::string& argument : options.set) {
    const auto [key, value] = split_pair(argument, '=', "KEY=VALUE");
    patch["settings"][key] = value;
  }
  for (const std::string& argument : options.secrets) {
    const auto [key, value] = secret_setting(argument);
    patch["settings"][key] = {{"value", value}, {"secret", true}};
  }
  for (const std::string& key : options.unset) patch["settings"][key] = nullptr;
  const auto set_limit = [&](const char* key, std::optional<std::uint64_t> value) {
    if (value) patch["limits"][key] = *value != 0 ? Json(*value) : Json();
  };
  set_limit("timeoutMs", options.timeout_ms);
  set_limit("memoryBytes", options.memory_bytes);
  set_limit("threads", options.threads);
  return patch;
}

}  // namespace

void print_token(const Remote& remote) {
  const Token token = find_or_make_token(remote.token_file);
  const std::string_view base = std::string_view(remote.url).substr(0, remote.url.find_last_not_of('/') + 1);
  // A browser never sends the fragment, so the token stays out of logs and Referer headers.
  const std::string link = fmt::format("{}/#token={}", base, host::percent_encoded_segment(token.value));
  if (remote.json) return print_json({{"token", token.value}, {"console", link}, {"source", token.source}});
  fmt::print("{}\n{}\n", token.value, link);
}

void deploy(const Remote& remote, const std::string& jar, const std::string& name) {
  std::ifstream file = open_input(jar);
  const std::uint64_t size = std::filesystem::file_size(jar);
  const std::string plugin = name.empty() ? std::filesystem::path(jar).filename().string() : name;
  http::ClientRequest request{"PUT", plugin_path(plugin), {{"Content-Type", "application/java-archive"}}, &file, size};
  if (isatty(STDERR_FILENO) != 0) {
    request.on_progress = [size, shown = std::uint64_t{0}](std::uint64_t sent) mutable {
      const std::uint64_t percent = sent * 100 / size;
      if (std::exchange(shown, percent) == percent) return;
      fmt::print(stderr, "\r{}\x1b[K",
                 sent < size ? fmt::format("uploading {:3}% of {}", percent, size_cell(size)) : "");
    };
  }
  show(remote, request, print_running_version);
}

void list_plugins(const Remote& remote) { show(remote, {"GET", "/api/v1/plugins"}, print_plugin_table); }

void show_plugin(const Remote& remote, const std::string& name) {
  show(remote, {"GET", plugin_path(name)}, print_plugin);
}

void print_logs(const Remote& remote, const std::string& name, std::uint64_t lines, bool follow) {
  ask(remote,
      {.method = "GET",
       .target = fmt::format("{}/logs?limit={}&follow={}&format={}", name.empty() ? "/api/v1" : plugin_path(name),
                             lines, follow, remote.json ? "json" : "text"),
       .on_body = write_out});
}

void call_plugin(const Remote& remote, const std::string& name, const CallOptions& options) {
  const bool bare = options.path.empty() && options.method.empty() && !options.data;
  if (bare && ask_json(remote, {"GET", plugin_path(name)}).at("handler").is_null()) {
    const std::string reply = ask(remote, {"GET", "/execute?pluginName=" + host::percent_encoded_segment(name)});
    return remote.json ? print_json({{"status", 200}, {"contentType", "text/plain"}, {"body", reply}})
                       : write_out(reply + "\n");
  }

  http::ClientRequest request{options.method,
                              "/p/" + host::percent_encoded_segment(name) + encode_typed_path(options.path)};
  if (request.method.empty()) request.method = options.data ? "POST" : "GET";
  for (const std::string& header : options.headers) request.headers.push_back(split_pair(header, ':', "NAME: VALUE"));
  check_head(options);
  std::istringstream body(options.data ? call_body(*options.data) : "");
  if (options.data) {
    request.body = &body;
    request.body_size = body.view().size();
  }
  const http::ClientResponse response = send_with_token(remote, request);
  if (remote.json) {
    print_json({{"status", response.status}, {"contentType", response.content_type}, {"body", response.body}});
  } else {
    const bool needs_line_end = isatty(STDOUT_FILENO) != 0 && !response.body.empty() && !response.body.ends_with('\n');
    write_out(needs_line_end ? response.body + "\n" : response.body);
  }
  if (!response.ok()) throw Failure(ExitCode::Failed, fmt::format("the call ended with HTTP {}", response.status));
}

void configure(const Remote& remote, const std::string& name, const ConfigOptions& options) {
  const Json patch = config_patch(options);
  const std::string path = plugin_path(name) + "/config";
  if (patch.empty()) return show(remote, {"GET", path}, print_config);
  std::istringstream body(patch_text(patch));
  show(remote, {"PATCH", path, {{"Content-Type", "application/merge-patch+json"}}, &body, body.view().size()},
       print_config);
}

void roll_back(const Remote& remote, const std::string& name) {
  show(remote, {"POST", plugin_path(name) + "/rollback", {{"Content-Length", "0"}}}, print_running_version);
}

void remove_plugin(const Remote& remote, const std::string& name, bool chains) {
  show(remote, {"DELETE", fmt::format("{}?chains={}", plugin_path(name), chains)}, print_unload_report);
}

void list_unloads(const Remote& remote, bool chains) {
  show(remote, {"GET", fmt::format("/api/v1/unloads?chains={}", chains)}, print_unload_reports);
}

}  // namespace jarhost::lite
