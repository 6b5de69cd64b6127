#pragma once

namespace jarhost::vm {

// While one exists, the thread's allocations go a little beyond a full heap's maximum rather than fail.
class Overdraft {
 public:
  Overdraft();
  Overdraft(const Overdraft&) = delete;
  Overdraft& operator=(const Overdraft&) = delete;
  ~Overdraft();
};

}  // namespace jarhost::vm
