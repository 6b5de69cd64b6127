#include "lite/serve.hpp"

#include <fmt/core.h>
#include <semaphore.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>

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
  std::string banner = fmt::format("jarhost {} is serving\n  url     {}\n", JARHOST_VERSION, server.url());
  if (const std::string url = server.public_url(); !url.empty()) banner += fmt::format("  public  {}\n", url);
  banner += fmt::format("  root    {}\n  state   {}\n  jvm     {}: {} {}, {}\n  token   {}\n",
                        std::filesystem::weakly_canonical(options.host.root).string(),
                        options.host.state_dir.value_or("none (ephemeral)"), jvm.builtin ? "builtin" : "system",
                        jvm.name, jvm.version, jvm.home, token.source);
  for (const std::string& notice : jvm.notices) banner += fmt::format("  note    {}\n", notice);
  std::fputs(banner.c_str(), stdout);
  std::fflush(stdout);
}

}  // namespace

void serve(const ServeOptions& options) {
  set_up_logging(options.log_level, options.log_format);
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
