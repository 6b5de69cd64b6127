// Threads that a plugin started are asked to end; threads that it only touched lose their references to it.
#include <algorithm>
#include <array>

#include "core/host/jvm/host_classes.hpp"
#include "core/host/running/caller.hpp"
#include "core/host/unloading/object_walk.hpp"
#include "core/host/unloading/rules.hpp"

namespace jarhost::host {
namespace {

constexpr std::chrono::seconds kHookPatience{5};
constexpr std::chrono::milliseconds kThreadPatience{2000};
constexpr std::chrono::milliseconds kGraceBeforeRevoking{200};

// Read on every thread at every unload, so looked up once.
struct ThreadFields {
  static jfieldID find(const char* name, const char* signature) {
    jfieldID id = jni()->GetFieldID(find_class("java/lang/Thread").as_class(), name, signature);
    jni()->ExceptionClear();  // Later JDKs have moved some.
    return id;
  }

  jfieldID name = find("name", "Ljava/lang/String;");
  jfieldID target = find("target", "Ljava/lang/Runnable;");
  jfieldID context_loader = find("contextClassLoader", "Ljava/lang/ClassLoader;");
  jfieldID exception_handler = find("uncaughtExceptionHandler", "Ljava/lang/Thread$UncaughtExceptionHandler;");
  jfieldID locals = find("threadLocals", "Ljava/lang/ThreadLocal$ThreadLocalMap;");
  jfieldID inheritable_locals = find("inheritableThreadLocals", "Ljava/lang/ThreadLocal$ThreadLocalMap;");
};

const ThreadFields& thread_fields() {
  static const ThreadFields fields;
  return fields;
}

Ref read(Ref thread, jfieldID field) { return field == nullptr ? nullptr : jni()->GetObjectField(thread.get(), field); }

std::string name_of_thread(Ref thread) { return read(thread, thread_fields().name).text(); }

Ref task_of(Ref thread) {
  if (thread_fields().target != nullptr) return read(thread, thread_fields().target);
  const Ref holder = thread.field("holder", "Ljava/lang/Thread$FieldHolder;");
  return holder ? holder.field("task", "Ljava/lang/Runnable;") : Ref();
}

bool runs_own_code(const Tidying& tidying, Ref thread) {
  const Ref task = task_of(thread);
  return owner_of_class(thread.type()) == tidying.plugin() || (task && owner_of_class(task.type()) == tidying.plugin());
}

bool has_context_of(const Tidying& tidying, Ref thread) {
  const Ref loader = read(thread, thread_fields().context_loader);
  return loader && !loader.is(host_loader()) && owner_of_loader(loader) == tidying.plugin();
}

// A ForkJoinPool gives its workers no trace of who made it, so only the task that one is running can tell.
bool works_for(const Tidying& tidying, Ref thread) {
  return thread.type().class_name() == "java.util.concurrent.ForkJoinWorkerThread" &&
         owner_of_stack(thread) == tidying.plugin();
}

// The JDK starts these for whoever needs them first, and they then serve everyone.
bool is_jdk_singleton(Ref thread) {
  static constexpr std::array<std::string_view, 7> kNames{"CompletableFutureDelayScheduler",
                                                          "ForkJoinPool.commonPool-",
                                                          "process reaper",
                                                          "Keep-Alive-",
                                                          "RMI ",
                                                          "AWT-",
                                                          "Java2D "};
  const std::string name = name_of_thread(thread);
  const Ref task = task_of(thread);
  return std::ranges::any_of(kNames, [&](std::string_view prefix) { return name.starts_with(prefix); }) ||
         (task && task.type().class_name().starts_with("sun.nio.ch.AsynchronousChannelGroupImpl"));
}

// Drops the threads of pools and timers that a class on the host's class path, or the JDK, keeps in a static field.
void drop_shared_pools(std::vector<Ref>& threads) {
  static constexpr std::array<std::string_view, 3> kJdkHolders{"sun.nio.ch.LinuxAsynchronousChannelProvider",
                                                               "sun.nio.ch.ThreadPool$DefaultThreadPoolHolder",
                                                               "java.util.prefs.FileSystemPreferences"};
  constexpr int kDepthOfWorker = 10;
  constexpr std::size_t kBudget = 200'000;
  ObjectWalk walk;
  for (const Ref type : loaded_classes()) {
    const Ref loader = loader_of(type);
    if (loader ? loader.is(host_loader()) : std::ranges::count(kJdkHolders, type.class_name()) != 0)
      walk.add_statics(type);
  }
  walk.run(kBudget, [&](const ObjectWalk::Edge& edge) {
    if (edge.shape->kind == Shape::Kind::Thread)
      std::erase_if(threads, [&](Ref thread) { return thread.is(edge.target); });
    const bool follow = edge.owner == kNoPlugin && edge.is_container() && edge.depth < kDepthOfWorker;
    return follow ? ObjectWalk::Next::Follow : ObjectWalk::Next::Skip;
  });
}

std::vector<Ref> threads_of(const Tidying& tidying) {
  if (const Confinement* confinement = tidying.instance().confinement()) {
    std::vector<Ref> threads = live_threads();
    std::erase_if(threads, [&](Ref thread) { return !confinement->owns_thread(thread); });
    return threads;
  }
  std::vector<Ref> own;
  std::vector<Ref> inherited;  // They run the JDK's code, but the plugin's started them.
  for (const Ref thread : live_threads()) {
    if (runs_own_code(tidying, thread)) {
      own.push_back(thread);
    } else if ((has_context_of(tidying, thread) || works_for(tidying, thread)) && !Caller::is_host_thread(thread) &&
               !is_jdk_singleton(thread)) {
      inherited.push_back(thread);
    }
  }
  if (!inherited.empty()) drop_shared_pools(inherited);
  own.insert(own.end(), inherited.begin(), inherited.end());
  return own;
}

Ref pool_of(Ref thread) {
  if (thread.is_a(find_class("java/util/concurrent/ForkJoinWorkerThread"))) {
    return thread.field("pool", "Ljava/util/concurrent/ForkJoinPool;");
  }
  const Ref task = task_of(thread);
  if (!task || task.type().class_name() != "java.util.concurrent.ThreadPoolExecutor$Worker") return {};
  return task.field("this$0", "Ljava/util/concurrent/ThreadPoolExecutor;");
}

// What Timer.cancel does; the Timer itself cannot be reached from its thread.
void cancel_timer(Ref thread) {
  const Ref queue = thread.field("queue", "Ljava/util/TaskQueue;");
  jni()->SetBooleanField(thread.get(), thread.type().field_id("newTasksMayBeScheduled", "Z"), JNI_FALSE);
  const Monitor monitor(queue);
  queue.call("clear", "()V");
}

// Not virtually: an override is the plugin's code, and may not return.
void call_on_thread(Ref thread, const char* method) {
  jclass type = find_class("java/lang/Thread").as_class();
  jni()->CallNonvirtualVoidMethod(thread.get(), type, checked(jni()->GetMethodID(type, method, "()V")));
  check_pending(jni());
}

// Returns those that are still alive.
std::vector<Ref> wait_for_threads(std::vector<Ref> threads, Clock::duration patience) {
  poll_until(patience, [&] {
    const Frame frame;
    std::erase_if(threads, [](Ref thread) { return thread.call_number("isAlive", "()Z") == 0; });
    return threads.empty();
  });
  return threads;
}

bool clear_thread_locals(const Tidying& tidying, Ref locals) {
  constexpr int kDepth = 4;
  bool cleared = false;
  for (const Ref entry : locals.field("table", "[Ljava/lang/ThreadLocal$ThreadLocalMap$Entry;").elements()) {
    if (!entry) continue;
    if (!tidying.owns(entry.field("value", "Ljava/lang/Object;"), kDepth)) continue;
    // An entry without a key is one that its thread will drop by itself.
    entry.call("clear", "()V");
    entry.set_field("value", "Ljava/lang/Object;", {});
    cleared = true;
  }
  return cleared;
}

// Returns what it took off the thread, or nothing.
std::string_view release_thread(const Tidying& tidying, Ref thread) {
  const ThreadFields& fields = thread_fields();
  std::string_view released;
  if (tidying.owns(read(thread, fields.exception_handler), 2)) {
    jni()->SetObjectField(thread.get(), fields.exception_handler, nullptr);
    released = "exception handler";
  }
  for (jfieldID field : {fields.locals, fields.inheritable_locals}) {
    const Ref locals = read(thread, field);
    if (locals && !Caller::is_host_thread(thread) && clear_thread_locals(tidying, locals)) released = "thread local";
  }
  if (has_context_of(tidying, thread) && !Caller::is_host_thread(thread)) {
    jni()->SetObjectField(thread.get(), fields.context_loader, host_loader().get());
    released = "context loader";
  }
  return released;
}

void remove_groups_below(Tidying& tidying, const TidyRule& rule, Ref parent) {
  for (const Ref group : parent.field("groups", "[Ljava/lang/ThreadGroup;").elements()) {
    if (!group) continue;
    if (owner_of_class(group.type()) != tidying.plugin()) {
      remove_groups_below(tidying, rule, group);
      continue;
    }
    parent.call("remove", "(Ljava/lang/ThreadGroup;)V", group);
    tidying.note("tidied", rule, group.field("name", "Ljava/lang/String;").text());
  }
}

}  // namespace

// A hook is the plugin's last chance to flush its data, so it is run, not just removed.
void run_shutdown_hooks(Tidying& tidying, const TidyRule& rule, Ref type) {
  std::vector<Ref> started;
  std::vector<Ref> hooks;
  {
    const Monitor monitor(type);
    const Ref all = type.static_field(rule.field, rule.signature);
    if (all) hooks = all.call("keySet", "()Ljava/util/Set;").members();
  }
  for (const Ref hook : hooks) {
    if (!runs_own_code(tidying, hook)) {
      release_thread(tidying, hook);
      continue;
    }
    const Ref runtime = find_class("java/lang/Runtime").call_static("getRuntime", "()Ljava/lang/Runtime;");
    runtime.call("removeShutdownHook", "(Ljava/lang/Thread;)Z", hook);
    tidying.note("tidied", rule, name_of_thread(hook));
    if (tidying.instance().broken()) continue;
    tidying.call_guarded(hook, "start", "()V");
    started.push_back(hook);
  }
  wait_for_threads(started, kHookPatience);
}

void stop_threads(Tidying& tidying, const TidyRule& rule, Ref /*type*/) {
  const std::vector<Ref> threads = threads_of(tidying);
  std::vector<Ref> pools;
  for (const Ref thread : threads) {
    const Ref pool = pool_of(thread);
    if (pool && std::ranges::none_of(pools, [&](Ref known) { return known.is(pool); })) {
      pools.push_back(pool);
      tidying.call_guarded(pool, "shutdownNow", "()Ljava/util/List;");
    }
    if (thread.type().class_name() == "java.util.TimerThread") cancel_timer(thread);
    call_on_thread(thread, "interrupt");
  }
  const bool revoking = tidying.instance().can_be_revoked();
  const std::vector<Ref> alive = wait_for_threads(threads, revoking ? kGraceBeforeRevoking : kThreadPatience);
  for (const Ref thread : threads) {
    const bool left = std::ranges::count(alive, thread.get(), &Ref::get) != 0;
    tidying.note(!left ? "stopped" : revoking ? "revoked" : "left", rule, name_of_thread(thread));
    // An ended thread keeps its context loader, and the JDK may keep the thread, as it does a Timer's.
    if (!left) release_thread(tidying, thread);
  }
}

void release_shared_threads(Tidying& tidying, const TidyRule& rule, Ref /*type*/) {
  for (const Ref thread : live_threads()) {
    const std::string_view released = release_thread(tidying, thread);
    if (!released.empty()) tidying.note("tidied", rule, fmt::format("{} of {}", released, name_of_thread(thread)));
  }
}

void remove_thread_groups(Tidying& tidying, const TidyRule& rule, Ref /*type*/) {
  Ref top = current_java_thread().call("getThreadGroup", "()Ljava/lang/ThreadGroup;");
  while (const Ref parent = top.field("parent", "Ljava/lang/ThreadGroup;")) top = parent;
  remove_groups_below(tidying, rule, top);
}

void cancel_delayed_tasks(Tidying& tidying, const TidyRule& rule, Ref type) {
  // A task also refers to its executor, and so to every other task; that must not count.
  constexpr int kDepth = 6;
  const Ref executor = type.static_field(rule.field, rule.signature);
  for (const Ref task : executor.call("getQueue", "()Ljava/util/concurrent/BlockingQueue;").members()) {
    if (nearest_owner(task, kDepth, {executor}) != tidying.plugin()) continue;
    executor.call("remove", "(Ljava/lang/Runnable;)Z", task);
    tidying.note("tidied", rule, "CompletableFuture");
  }
}

}  // namespace jarhost::host
