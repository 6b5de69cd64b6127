#include "tests/bench/running_host.hpp"

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <sstream>
#include <system_error>
#include <thread>

namespace jarhost::bench {
namespace {

// Chosen beforehand, so that a host can be called the moment it listens.
int free_port() {
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof address;
  const int probe = socket(AF_INET, SOCK_STREAM, 0);
  const bool found = bind(probe, reinterpret_cast<sockaddr*>(&address), size) == 0 &&
                     getsockname(probe, reinterpret_cast<sockaddr*>(&address), &size) == 0;
  close(probe);
  if (!found) throw std::runtime_error("no free port");
  return ntohs(address.sin_port);
}

}  // namespace

RunningHost::RunningHost(Contender contender) : contender_(std::move(contender)), port_(free_port()) {}

// Asks first, so that an ephemeral host removes its temporary files.
void RunningHost::stop() {
  if (!process_) return;
  client_.reset();
  process_->signal(SIGTERM);
  e2e::eventually([this] { return !process_->running(); }, std::chrono::seconds(10));
  process_.reset();
}

std::string RunningHost::place(const std::string& name, const std::string& jar) {
  std::filesystem::remove(root_ / (name + ".jar"));
  return e2e::write_file(root_ / (name + ".jar"), made_unique(jar));
}

void RunningHost::start() {
  e2e::Command command{
      {contender_.program}, {{"JARHOST_TOKEN", kBenchToken}, {"JAVA_HOME", e2e::in_jdk()}}, "", root_.path()};
  for (const e2e::Arguments& part : {contender_.options, contender_.arguments, {std::to_string(port_)}}) {
    command.arguments.insert(command.arguments.end(), part.begin(), part.end());
  }
  process_ = std::make_unique<e2e::Process>(command);
  for (const Stopwatch waited; !client_;) {
    try {
      client_ = std::make_unique<e2e::Client>(port_);
    } catch (const std::system_error&) {
      if (!process_->running() || waited.milliseconds() > 60'000)
        throw std::runtime_error("did not start: " + process_->out() + process_->err());
      std::this_thread::sleep_for(std::chrono::microseconds(500));
    }
  }
}

void RunningHost::install(const std::string& name, const std::string& jar) {
  place(name, jar);
  load(name);
  execute(name);
}

void RunningHost::expect(std::string_view method, const std::string& target, std::string_view reply,
                         std::string_view body) try {
  e2e::Headers headers;
  if (target.starts_with("/api/")) headers.emplace("Authorization", std::string("Bearer ") + kBenchToken);
  if (!body.empty()) headers.emplace("Content-Length", std::to_string(body.size()));
  // A large body goes out from where it is, so that the client's copying is not timed.
  const std::string_view with_head = body.size() <= 65536 ? body : "";
  client_->send(e2e::http_request(method, target, headers, with_head));
  client_->send(body.substr(with_head.size()));
  const e2e::Reply answer = client_->receive();
  if (answer.status >= 300 || answer.body.find(reply) == std::string::npos) {
    throw std::runtime_error(fmt::format("{} {:.500}", answer.status, answer.body));
  }
} catch (const std::exception& error) {
  const std::string log = process_->err();
  throw std::runtime_error(fmt::format("{} {}: {}\nIts log ends:\n{}", method, target, error.what(),
                                       log.substr(log.size() - std::min<std::size_t>(log.size(), 2000))));
}

std::string RunningHost::url(const std::string& target) const {
  return fmt::format("http://127.0.0.1:{}{}", port_, target);
}

double RunningHost::resident_megabytes() const {
  double virtual_pages = 0;
  double resident_pages = 0;
  std::istringstream(e2e::read_file(fmt::format("/proc/{}/statm", process_->pid()))) >> virtual_pages >> resident_pages;
  return resident_pages * getpagesize() / 1e6;
}

double RunningHost::cpu_seconds() const {
  clockid_t clock = 0;
  timespec used{};
  if (clock_getcpuclockid(process_->pid(), &clock) != 0 || clock_gettime(clock, &used) != 0) {
    throw std::runtime_error("the host has ended");
  }
  return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
}

}  // namespace jarhost::bench
