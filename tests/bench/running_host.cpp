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

constexpr const char* kBenchToken = "token-for-benchmarks";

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

std::vector<Contender> contenders() {
  const std::string jarhost = e2e::built("bin/jarhost");
  const std::string java = e2e::in_jdk("bin/java");
  // The serial collector gives the peers their quickest start and smallest memory, and has no threads to wake.
  const std::string collector = "-XX:+UseSerialGC";
  return {
      {"builtin", true, {jarhost, "serve", "--jvm", "builtin", "--ephemeral", "--port"}},
      {"system", true, {jarhost, "serve", "--jvm", "system", "--ephemeral", "--port"}},
      {"durable", true, {jarhost, "serve", "--port"}},
      {"netty-pool", false, {java, collector, "-cp", JARHOST_NETTY_CLASSPATH, "peers.NettyHost", "pool"}},
      {"netty-loop", false, {java, collector, "-cp", JARHOST_NETTY_CLASSPATH, "peers.NettyHost", "loop"}},
      {"tomcat", false, {java, collector, "-cp", JARHOST_TOMCAT_CLASSPATH, "peers.TomcatHost"}},
  };
}

RunningHost::RunningHost(const Contender& contender) : contender_(contender), port_(free_port()) {}

// Asks first, so that an ephemeral host removes its temporary files.
RunningHost::~RunningHost() {
  if (!process_) return;
  process_->signal(SIGTERM);
  e2e::eventually([this] { return !process_->running(); }, std::chrono::seconds(10));
}

void RunningHost::place(const std::string& name, const std::string& jar) {
  std::string bytes = e2e::read_file(e2e::built("bench/" + jar + ".jar"));
  const std::string comment = std::to_string(++copies_);
  bytes[bytes.size() - 2] = static_cast<char>(comment.size());  // A zip file ends with its comment's length and text.
  std::filesystem::remove(root_ / (name + ".jar"));
  e2e::write_file(root_ / (name + ".jar"), bytes + comment);
}

void RunningHost::start() {
  e2e::Command command{
      contender_.command, {{"JARHOST_TOKEN", kBenchToken}, {"JAVA_HOME", e2e::in_jdk()}}, "", root_.path()};
  command.arguments.push_back(std::to_string(port_));
  process_ = std::make_unique<e2e::Process>(command);
  for (const Stopwatch waited; !client_;) {
    try {
      client_ = std::make_unique<e2e::Client>(port_);
    } catch (const std::system_error&) {
      if (!process_->running() || waited.milliseconds() > 60'000)
        throw std::runtime_error("did not start: " + process_->err());
      std::this_thread::sleep_for(std::chrono::microseconds(500));
    }
  }
}

void RunningHost::unload_and_confirm(const std::string& name) {
  if (!contender_.ours) return unload(name);
  expect("DELETE", "/api/v1/plugins/" + name, R"("outcome":"freed")",
         {{"Authorization", std::string("Bearer ") + kBenchToken}});
}

void RunningHost::expect(const char* method, const std::string& target, const char* reply,
                         const e2e::Headers& headers) {
  const std::string body = client_->request(method, target, headers).body;
  if (body.find(reply) == std::string::npos) throw std::runtime_error(fmt::format("{} answered: {}", target, body));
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
