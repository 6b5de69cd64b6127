#include "core/vm/control/ownership.hpp"

#include <algorithm>
#include <array>

#include "core/vm/control/owner.hpp"
#include "core/vm/control/resources.hpp"
#include "core/vm/jdk/known.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/frames.hpp"

namespace jarhost::vm {
namespace {

constexpr const char* kExecutorClass = "java/util/concurrent/AbstractExecutorService";
KnownClass executor_class{kExecutorClass};
KnownField<i32> executor_owner{kExecutorClass, "vm_owner"};

// Most of the JDK's lazy singletons are made in an initialiser or a privileged action. These are the rest: linking,
// class loading, and caches of open files and connections. Each is a prefix of class names.
constexpr std::array<std::string_view, 9> kSharedServices{"java/lang/ClassLoader",
                                                          "java/lang/invoke/MethodHandleNatives",
                                                          "java/util/logging/LogManager",
                                                          "java/util/zip/ZipFile$Source",
                                                          "jdk/internal/loader/BuiltinClassLoader",
                                                          "sun/net/www/http/HttpClient",
                                                          "sun/net/www/protocol/https/HttpsClient",
                                                          "sun/net/www/protocol/jar/",
                                                          "sun/security/provider/FileInputStreamPool"};

bool is_shared_service(const Class& type) {
  return type.has(kTrustedClass) &&
         std::ranges::any_of(kSharedServices, [&](std::string_view prefix) { return type.name.starts_with(prefix); });
}

// A pool replaces its workers from whichever thread notices the need, so they belong with the pool.
Object* pool_of(Object* java_thread) {
  static KnownClass fork_join_worker{"java/util/concurrent/ForkJoinWorkerThread"};
  static KnownField<Object*> fork_join_pool{"java/util/concurrent/ForkJoinWorkerThread", "pool"};
  static KnownField<Object*> thread_target{"java/lang/Thread", "target"};
  static KnownClass pool_worker{"java/util/concurrent/ThreadPoolExecutor$Worker"};
  static KnownField<Object*> worker_pool{"java/util/concurrent/ThreadPoolExecutor$Worker", "this$0"};
  if (fork_join_worker.has_instance(java_thread)) return fork_join_pool.get(java_thread);
  Object* target = thread_target.get(java_thread);
  return pool_worker.has_instance(target) ? worker_pool.get(target) : nullptr;
}

Owner* owner_of_new_thread(Thread& thread, Object* java_thread) {
  Object* pool = pool_of(java_thread);
  if (pool == nullptr) return acting_owner(thread);
  if (executor_owner.get(pool) == 0) return nullptr;
  // A pool that has outlived its maker, in a shared library's hands, serves whoever uses it next.
  Owner* maker = find_owner(executor_owner.get(pool));
  return maker != nullptr && !maker->hollow ? maker : acting_owner(thread);
}

}  // namespace

Owner* acting_owner(Thread& thread) {
  if (!any_owner_exists()) return nullptr;
  Owner* owner = thread.owner;
  bool privileged = false;
  for_each_activation(thread, [&](const Activation& activation) {
    const Class& holder = *activation.method->holder;
    if (holder.name == "java/security/AccessController") return privileged = true;
    if (holder.home->owner == nullptr && !privileged && !activation.method->is_class_initializer() &&
        !is_shared_service(holder)) {
      return true;
    }
    owner = holder.home->owner;
    return false;
  });
  return owner;
}

Owner* served_owner(Thread& thread) {
  Owner* owner = nullptr;
  for_each_activation(thread, [&](const Activation& activation) {
    owner = activation.method->holder->home->owner;
    return owner == nullptr;
  });
  return owner != nullptr ? owner : thread.owner;
}

bool is_in_shared_initializer(Thread& thread) {
  bool found = false;
  for_each_activation(thread, [&](const Activation& activation) {
    found = activation.method->holder->home->owner == nullptr && activation.method->is_class_initializer();
    return !found;
  });
  return found;
}

bool is_ownable_class(std::string_view name) {
  return name == "java/lang/ClassLoader" || name == kExecutorClass || is_resource_class(name);
}

void note_ownable(Thread& thread, Object* object) {
  Owner* owner = acting_owner(thread);
  if (owner == nullptr) return;
  if (object->type().layout == Layout::ClassLoader) give_loader_to(owner, loader_of(object));
  if (executor_class.has_instance(object)) executor_owner.set(object, owner->id);
  note_resource(*owner, object);
}

Owner* inherited_owner(Object* class_loader) {
  static KnownField<Object*> parent{"java/lang/ClassLoader", "parent"};
  if (!any_owner_exists()) return nullptr;
  for (Object* each = class_loader; each != nullptr; each = parent.get(each)) {
    if (const Loader* loader = each->at<Loader*>(kLoaderRecordOffset)) return loader->owner;
    if (Owner* owner = each->type().home->owner) return owner;
  }
  return nullptr;
}

Owner* admit_thread(Thread& thread, Handle java_thread) {
  Owner* owner = any_owner_exists() ? owner_of_new_thread(thread, java_thread.get()) : nullptr;
  if (owner == nullptr) return nullptr;
  if (owner->is_stopped()) {
    raise(thread, JavaError::IllegalState, fmt::format("plugin '{}' is stopped, and starts no threads", owner->name));
  }
  if (++owner->threads > owner->limits.threads && owner->limits.threads != 0 && !is_in_shared_initializer(thread)) {
    --owner->threads;
    raise(thread, JavaError::OutOfMemory,
          fmt::format("unable to create native thread: plugin '{}' has reached its limit of {} threads "
                      "(--plugin-threads)",
                      owner->name, owner->limits.threads));
  }
  return owner;
}

}  // namespace jarhost::vm
