#include "lite/serve.hpp"

#include <fmt/format.h>
#include <semaphore.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "http/endpoints/json.hpp"
#include "lite/logging.hpp"
#include "lite/token.hpp"

namespace jarhost::lite {
namespace {

sem_t stop_requested;

void on_stop_signal(int signal) {
  static std::atomic_flag asked_before;
  if (asked_before.test_and_set() && signal == SIGINT) _exit(128 + signal);  // Ctrl-C twice: do not wait.
  sem_post(&stop_requested);
}

// After the JVM has started, since it installs handlers of its own.
void catch_stop_signals() {
  sem_init(&stop_requested, 0, 0);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) {
    if (std::signal(signal, on_stop_signal) == SIG_IGN && signal == SIGHUP) std::signal(signal, SIG_IGN);  // nohup
  }
}

void allow_all_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void print_banner(const ServeOptions& options, const http::Server& server, const host::JvmInfo& jvm,
                  const Token& token) {
  std::vector<std::pair<std::string_view, std::string>> facts{{"url", server.url()}};
  if (!server.public_url().empty()) facts.emplace_back("public", server.public_url());
  facts.emplace_back("root", std::filesystem::weakly_canonical(options.host.root));
  facts.emplace_back("state", options.host.state_dir.value_or("none (ephemeral)"));
  facts.emplace_back("jvm",
                     fmt::format("{}: {} {}, {}", jvm.builtin ? "builtin" : "system", jvm.name, jvm.version, jvm.home));
  facts.emplace_back("token", token.source);
  if (!jvm.notices.empty()) facts.emplace_back("note", fmt::format("{}", fmt::join(jvm.notices, "; ")));

  std::string text = "jarhost " JARHOST_VERSION " is serving";
  http::Json json{{"time", http::format_time(std::chrono::system_clock::now())}, {"level", "info"}, {"message", text}};
  for (const auto& [name, value] : facts) {
    text += fmt::format("\n  {:7} {}", name, value);
    json[name] = value;
  }
  std::puts((options.log_format == "json" ? http::dump(json) : text).c_str());
  std::fflush(stdout);
}

}  // namespace

void serve(ServeOptions options) {
  set_up_logging(options.log_level, options.log_format);
  if (options.log_format == "json") options.host.format_line = as_json_log_line;
  allow_all_descriptors();
  std::signal(SIGPIPE, SIG_IGN);
  const Token token = find_or_make_token(options.token_file);
  unsetenv("JARHOST_TOKEN");  // Plugins dump their environment into logs and hand it to child processes.

  http::Server server(options.server);  // First, so that a busy port is known at once.
  // Never freed: a call that is stuck in a plugin outlives this function.
  auto& site = *new http::Site{*new host::Host(options.host), token.value};
  catch_stop_signals();
  server.start(site);
  print_banner(options, server, site.host.jvm(), token);
  site.host.restore();
  site.ready = true;
  site.ready.notify_all();

  while (sem_wait(&stop_requested) != 0) {
  }
  spdlog::info("stopping");
  server.stop(options.host.limits.timeout);
  std::destroy_at(&site.host);
  spdlog::info("stopped");
}

}  // namespace jarhost::lite
