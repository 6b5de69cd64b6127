#include "core/vm/control/ownership.hpp"

#include <algorithm>

#include "core/vm/control/owner.hpp"
#include "core/vm/control/resources.hpp"
#include "core/vm/control/shared_libraries.hpp"
#include "core/vm/jdk/known.hpp"
#include "core/vm/loading/initialization.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/frames.hpp"

namespace jarhost::vm {
namespace {

constexpr const char* kExecutorClass = "java/util/concurrent/AbstractExecutorService";
KnownClass executor_class{kExecutorClass};
KnownField<i32> executor_owner{kExecutorClass, "vm_owner"};

// Most of the JDK's lazy singletons are made in an initialiser or a privileged action. These are the rest: linking,
// class loading, and caches of open files and connections.
struct SharedService {
  std::string_view class_prefix;
  std::string_view method_prefix = {};
};
constexpr SharedService kSharedServices[]{
    {"java/lang/ClassLoader"},
    {"java/lang/invoke/MethodHandleNatives"},
    {"java/util/logging/LogManager"},
    {"java/util/zip/ZipFile$Source"},
    {"jdk/internal/jimage/"},
    {"jdk/internal/jrtfs/JrtFileSystemProvider", "getTheFileSystem"},
    {"jdk/internal/loader/BuiltinClassLoader"},
    {"sun/net/www/http/HttpClient"},
    {"sun/net/www/protocol/https/HttpsClient"},
    {"sun/net/www/protocol/jar/"},
    {"sun/nio/ch/LinuxAsynchronousChannelProvider", "defaultEventPort"},
    {"sun/security/provider/FileInputStreamPool"},
};

bool is_shared_service(const Method& method) {
  return method.holder->has(kTrustedClass) && std::ranges::any_of(kSharedServices, [&](const SharedService& service) {
           return method.holder->name.starts_with(service.class_prefix) &&
                  method.name.starts_with(service.method_prefix);
         });
}

struct Maker {
  Owner* owner = nullptr;
  bool is_through_library = false;

  void note(Object* made) const {
    if (owner != nullptr && is_through_library) note_made_through_library(*owner, made);
  }
};

Maker find_maker(Thread& thread) {
  if (!any_owner_exists()) return {};
  Maker maker{thread.owner};
  bool privileged = false;
  for_each_activation(thread, [&](const Activation& activation) {
    const Method& method = *activation.method;
    const Class& holder = *method.holder;
    if (holder.name == "java/security/AccessController") return privileged = true;
    if (holder.home->owner == nullptr && !privileged && !method.is_class_initializer() && !is_shared_service(method)) {
      maker.is_through_library |= !holder.has(kTrustedClass);
      return true;
    }
    maker.owner = holder.home->owner;
    return false;
  });
  return maker;
}

// A pool replaces its workers from whichever thread notices the need, so they belong with the pool.
Owner* owner_of_new_thread(Thread& thread, Object* java_thread) {
  if (Object* pool = pool_of(java_thread)) {
    if (executor_owner.get(pool) == 0) return nullptr;
    // One that has outlived its maker serves whoever uses it next.
    Owner* owner = find_owner(executor_owner.get(pool));
    if (owner != nullptr && !owner->hollow) return owner;
  }
  const Maker maker = find_maker(thread);
  maker.note(java_thread);
  return maker.owner;
}

}  // namespace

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

void disown_if_pool(Object* object) {
  if (executor_class.has_instance(object)) executor_owner.set(object, 0);
}

Owner* acting_owner(Thread& thread) { return find_maker(thread).owner; }

Owner* served_owner(Thread& thread) {
  Owner* owner = nullptr;
  for_each_activation(thread, [&](const Activation& activation) {
    owner = activation.method->holder->home->owner;
    return owner == nullptr;
  });
  return owner != nullptr ? owner : thread.owner;
}

bool is_in_shared_initializer(Thread& thread) {
  return is_initializing(thread, [](const Class& type) { return type.home->owner == nullptr; });
}

bool is_ownable_class(std::string_view name) {
  return name == "java/lang/ClassLoader" || name == kExecutorClass || is_resource_class(name);
}

void note_ownable(Thread& thread, Object* object) {
  const Maker maker = find_maker(thread);
  Owner* owner = maker.owner;
  if (owner == nullptr) return;
  maker.note(object);
  if (object->type().layout == Layout::ClassLoader) give_loader_to(owner, loader_of(object));
  if (executor_class.has_instance(object)) executor_owner.set(object, owner->id);
  check_descriptor_share(thread, *owner, object);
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
