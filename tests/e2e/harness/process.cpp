#include "tests/e2e/harness/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <stdexcept>
#include <thread>

namespace jarhost::e2e {
namespace {

Arguments environment_with(const Environment& changes) {
  Arguments entries;
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string entry = *inherited;
    if (!entry.starts_with("JARHOST_") && !changes.contains(entry.substr(0, entry.find('=')))) entries.push_back(entry);
  }
  for (const auto& [name, value] : changes) {
    if (!value.empty()) entries.push_back(std::string(name).append("=").append(value));
  }
  return entries;
}

std::vector<char*> pointers_to(const Arguments& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(),
                         [](const std::string& text) { return const_cast<char*>(text.c_str()); });
  return pointers;
}

}  // namespace

bool eventually(const std::function<bool()>& condition, std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (int pause_ms = 1; !condition(); pause_ms = std::min(pause_ms + 1, 25)) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(pause_ms));
  }
  return true;
}

Process::Process(const Command& command) {
  const std::string in_path = write_file(files_ / "in", command.input);
  const std::string out_path = write_file(files_ / "out", "");
  const std::string err_path = write_file(files_ / "err", "");
  const Arguments environment = environment_with(command.environment);
  const std::vector<char*> argv = pointers_to(command.arguments);
  const std::vector<char*> envp = pointers_to(environment);

  pid_ = fork();
  if (pid_ < 0) throw std::runtime_error("cannot fork");
  if (pid_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // Fires when the starting thread ends, so start processes on the test's own.
  setpgid(0, 0);
  dup2(open(in_path.c_str(), O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(open(out_path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), STDOUT_FILENO);
  dup2(open(err_path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), STDERR_FILENO);
  if (command.folder.empty() || chdir(command.folder.c_str()) == 0) execvpe(argv[0], argv.data(), envp.data());
  perror(argv[0]);
  _exit(127);
}

Process::~Process() {
  if (code_) return;
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);  // In case it has no group of its own yet.
  waitpid(pid_, nullptr, 0);
}

void Process::signal(int number) {
  if (running()) kill(pid_, number);
}

bool Process::running() {
  int status = 0;
  rusage usage{};
  if (!code_ && wait4(pid_, &status, WNOHANG, &usage) == pid_) {
    peak_resident_kib_ = usage.ru_maxrss;
    code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return !code_;
}

int Process::wait(std::chrono::milliseconds patience) {
  if (running()) {
    pollfd end{static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)), POLLIN, 0};
    poll(&end, 1, static_cast<int>(patience.count()));
    close(end.fd);
  }
  if (running()) throw std::runtime_error("a process did not end:\n" + out() + err());
  return code_.value_or(-1);
}

Outcome run(const Command& command) {
  Process process(command);
  const int code = process.wait();
  return {code, process.out(), process.err()};
}

}  // namespace jarhost::e2e
