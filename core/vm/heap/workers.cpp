#include "core/vm/heap/workers.hpp"

#include <pthread.h>

#include <algorithm>

#include "core/vm/base/machine.hpp"

namespace jarhost::vm {
namespace {

constexpr int kMostCollectorThreads = 8;

class HelperPool {
 public:
  static int wanted() { return std::min(usable_processors(), kMostCollectorThreads) - 1; }

  void run(FunctionRef<void()> lead, FunctionRef<void()> help) {
    start_threads();
    {
      const std::lock_guard lock{mutex_};
      job_ = &help;
      ++jobs_so_far_;
    }
    offered_.notify_all();
    lead();
    std::unique_lock lock{mutex_};
    job_ = nullptr;
    left_.wait(lock, [this] { return working_ == 0; });
  }

 private:
  // If the system has no thread to spare, the collection is merely slower.
  void start_threads() {
    const auto enter = [](void* pool) -> void* { static_cast<HelperPool*>(pool)->serve(); };
    for (pthread_t id{}; missing_ > 0 && pthread_create(&id, nullptr, enter, this) == 0; --missing_) {
      pthread_setname_np(id, "GC helper");
      pthread_detach(id);
    }
  }

  [[noreturn]] void serve() {
    std::unique_lock lock{mutex_};
    for (unsigned long served = 0;;) {
      offered_.wait(lock, [&] { return job_ != nullptr && served != jobs_so_far_; });
      served = jobs_so_far_;
      const FunctionRef<void()> job = *job_;
      ++working_;
      lock.unlock();
      job();
      lock.lock();
      if (--working_ == 0) left_.notify_one();
    }
  }

  int missing_ = wanted();
  std::mutex mutex_;
  std::condition_variable offered_;
  std::condition_variable left_;
  const FunctionRef<void()>* job_ = nullptr;
  unsigned long jobs_so_far_ = 0;
  unsigned working_ = 0;
};

}  // namespace

bool has_helpers() {
  static const bool has = HelperPool::wanted() > 0;
  return has;
}

void run_with_helpers(FunctionRef<void()> lead, FunctionRef<void()> help) {
  static auto* pool = new HelperPool;
  pool->run(lead, help);
}

}  // namespace jarhost::vm
