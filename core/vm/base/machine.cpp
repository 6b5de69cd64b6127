#include "core/vm/base/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

#include "core/vm/base/options.hpp"

namespace jarhost::vm {
namespace {

constexpr const char* kControlGroups = "/sys/fs/cgroup";

// The numbers that a file begins with. Both are 0 where it sets no limit, or is missing.
std::array<double, 2> limits_in(const std::string& path) {
  std::array<double, 2> numbers{};
  if (std::FILE* file = std::fopen(path.c_str(), "re")) {
    if (std::fscanf(file, "%lf %lf", &numbers[0], &numbers[1]) < 1 || numbers[0] < 0) numbers = {};
    std::fclose(file);
  }
  return numbers;
}

// The folders of this process's group and of those above it. Inside a container, its own group is the root.
std::vector<std::string> group_folders() {
  std::array<char, 1024> path{};
  std::string group;
  if (std::FILE* file = std::fopen("/proc/self/cgroup", "re")) {
    if (std::fscanf(file, "0::%1023[^\n]", path.data()) == 1) group = path.data();
    std::fclose(file);
  }
  std::vector<std::string> folders{kControlGroups};
  for (; group.size() > 1; group.resize(group.rfind('/'))) folders.push_back(kControlGroups + group);
  return folders;
}

void lower_to(double& amount, double limit) {
  if (limit > 0) amount = std::min(amount, limit);
}

// In processors, rounded up.
int processor_quota() {
  const std::string first_version = "/sys/fs/cgroup/cpu/cpu.cfs_";
  double share = CPU_SETSIZE;
  if (const double quota = limits_in(first_version + "quota_us")[0]; quota > 0) {
    lower_to(share, quota / limits_in(first_version + "period_us")[0]);
  }
  for (const std::string& folder : group_folders()) {
    if (const auto [quota, period] = limits_in(folder + "/cpu.max"); quota > 0) lower_to(share, quota / period);
  }
  return static_cast<int>(std::ceil(share));
}

}  // namespace

std::size_t usable_memory() {
  if (vm_options.memory != 0) return vm_options.memory;
  auto memory = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  lower_to(memory, limits_in("/sys/fs/cgroup/memory/memory.limit_in_bytes")[0]);
  for (const std::string& folder : group_folders()) lower_to(memory, limits_in(folder + "/memory.max")[0]);
  return static_cast<std::size_t>(memory);
}

int usable_processors() {
  if (vm_options.processors > 0) return vm_options.processors;
  static const int quota = processor_quota();
  cpu_set_t allowed;
  const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return std::min(quota, known ? CPU_COUNT(&allowed) : static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace jarhost::vm
