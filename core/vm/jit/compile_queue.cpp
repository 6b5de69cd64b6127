#include "core/vm/jit/compile_queue.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "core/vm/base/text.hpp"
#include "core/vm/jit/dependencies.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/jit/passes/passes.hpp"
#include "core/vm/jit/policy.hpp"
#include "core/vm/jit/settings.hpp"
#include "core/vm/loading/loader.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm::jit {
namespace {

constexpr std::size_t kCompilerStackSize = std::size_t{512} << 10;

struct Job {
  Code* code;  // Null once its class has gone.
  LoopInsn* loop;
  Tier tier;
  u32 urgency;
};

struct Queue {
  std::mutex mutex;  // Never held across a safepoint.
  std::condition_variable has_work;
  std::vector<Job> waiting;
  std::vector<Job*> running;
  unsigned threads = 0;
  unsigned idle_threads = 0;
  std::atomic<bool> is_open = false;
  std::atomic<std::size_t> compiled_methods = 0;
  std::atomic<u64> compile_nanos = 0;
};
Queue& queue = *new Queue;

void note_installed(const Job& job, u32 size) {
  History& history = history_of(*job.code);
  ++queue.compiled_methods;
  if (history.compilations != UINT8_MAX) ++history.compilations;
  if (job.loop == nullptr && history.method_exits >= exits_to_bear(history)) note_relearning(history);
  history.has_new_raises = false;
  if (job.loop != nullptr) {
    history.loop_exits = 0;
    return;
  }
  history.tier = job.tier;
  history.method_exits = 0;
  if (job.tier == Tier::Full) history.full_size = size;
  job.code->method->countdown = 0;
}

// Starts and ends in Java state.
void compile(Thread& thread, Job& job, bool in_background) {
  const auto started = std::chrono::steady_clock::now();
  const std::string name = settings.log ? name_of(*job.code) : "";
  History& history = history_of(*job.code);
  if (job.tier == Tier::Quick && history.tier != Tier::Quick)
    history.countdown = settings.eager ? 100 : settings.full_calls * kCallWeight;
  const char* outcome = "done";
  u32 size = 0;
  try {
    Compilation unit{thread, *job.code, job.loop, job.tier, in_background};
    unit.use(*job.code->method->holder);
    unit.leave_heap();
    size = build_and_optimize(unit);
    unit.seal();
    MachineCodePtr code = generate_code(unit.graph, unit.root, unit.loop);
    unit.enter_heap();
    if (code == nullptr) throw Abandoned{"the backend refused it"};
    for (Class* type : unit.classes()) {
      if (type->home->revoked) throw Abandoned{"a class is revoked"};
    }
    install_if_still_right(unit, std::move(code));
    note_installed(job, size);
  } catch (const Abandoned& abandoned) {
    outcome = abandoned.why;
    if (job.code != nullptr && !abandoned.may_succeed_later) ++history.failures;
  }
  const auto nanos = (std::chrono::steady_clock::now() - started).count();
  queue.compile_nanos += nanos;
  if (settings.log) {
    log_line("jit", fmt::format("{} {}{}: {}, {} nodes, {} us", job.tier == Tier::Quick ? "quick" : "full", name,
                                job.loop != nullptr ? " (loop)" : "", outcome, size, nanos / 1000));
  }
}

// Quick code gains most for its cost. Among equals, what was asked for most often comes first.
std::optional<Job> take_job() {
  if (queue.waiting.empty()) return std::nullopt;
  const auto best = std::ranges::max_element(queue.waiting, {}, [](const Job& job) {
    return job.urgency * (job.tier == Tier::Quick || job.loop != nullptr ? 16 : 1);
  });
  const Job job = *best;
  queue.waiting.erase(best);
  return job;
}

void serve_queue() {
  pthread_setname_np(pthread_self(), "jit");
  Thread* thread = attach_thread();
  while (thread != nullptr) {
    {
      std::unique_lock lock{queue.mutex};
      ++queue.idle_threads;
      queue.has_work.wait(lock, [] { return !queue.waiting.empty(); });
      --queue.idle_threads;
    }
    const InJava in_java{*thread};
    std::unique_lock lock{queue.mutex};
    if (std::optional<Job> job = take_job()) {
      queue.running.push_back(&*job);
      lock.unlock();
      compile(*thread, *job, true);
      lock.lock();
      std::erase(queue.running, &*job);
    }
  }
}

}  // namespace

std::string name_of(const Code& code) { return fmt::format("{}.{}", code.method->holder->name, code.method->name); }

void open_compile_queue() { queue.is_open = true; }

void request_compilation(Thread& thread, Code& code, LoopInsn* loop, Tier tier) {
  if (!queue.is_open || code.method->holder->home->revoked ||
      std::cmp_greater_equal(queue.compiled_methods.load(), settings.limit))
    return;
  Job job{&code, loop, tier, 1};
  if (settings.wait) {
    const auto stack = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    if (stack > thread.native_stack_limit + kCompilerStackSize) compile(thread, job, false);
    return;
  }
  const auto is_same = [&](const Job& other) { return other.code == &code && other.loop == loop; };
  const std::lock_guard lock{queue.mutex};
  if (std::ranges::any_of(queue.running, [&](const Job* other) { return is_same(*other); })) return;
  if (const auto same = std::ranges::find_if(queue.waiting, is_same); same != queue.waiting.end()) {
    same->tier = std::max(same->tier, tier);
    same->urgency = std::min(same->urgency + 1, 1U << 20);
    return;
  }
  queue.waiting.push_back(job);
  static const unsigned most_threads = std::clamp(std::thread::hardware_concurrency() / 2, 1U, 4U);
  if (queue.idle_threads != 0) {
    queue.has_work.notify_one();
  } else if (queue.threads < most_threads) {
    try {
      std::thread{serve_queue}.detach();
      ++queue.threads;
    } catch (const std::system_error&) {
      // The next request tries again.
    }
  }
}

void forget_loaders(std::span<Loader* const> loaders) {
  Compilation::abandon_users_of(loaders);
  const auto goes = [&](const Job& job) {
    return job.code != nullptr && std::ranges::count(loaders, job.code->method->holder->home) != 0;
  };
  const std::lock_guard lock{queue.mutex};
  std::erase_if(queue.waiting, goes);
  for (Job* job : queue.running) {
    if (goes(*job)) job->code = nullptr;
  }
}

void visit_compiler_roots(RootVisitor visit) { Compilation::visit_roots(visit); }

Usage usage() { return {code_cache_bytes(), queue.compiled_methods, queue.compile_nanos}; }

}  // namespace jarhost::vm::jit
