#include "core/vm/loading/loader.hpp"

#include <algorithm>

#include "core/vm/base/options.hpp"
#include "core/vm/base/text.hpp"
#include "core/vm/control/owner.hpp"
#include "core/vm/control/ownership.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/jni/native_calls.hpp"
#include "core/vm/loading/class_space.hpp"
#include "core/vm/loading/constraints.hpp"
#include "core/vm/loading/modules.hpp"

namespace jarhost::vm {
namespace {

struct LoaderList {
  std::mutex mutex;
  std::vector<Loader*> all;
  std::atomic<std::size_t> classes_loaded = 0;
  std::atomic<std::size_t> classes_unloaded = 0;
};

LoaderList& loader_list() {
  static auto* list = new LoaderList;
  return *list;
}

bool counts_as_loaded(const Class& type) { return !type.is_array() && !type.is_primitive(); }

}  // namespace

Loader::Loader(Object* object, Owner* owned_by) : object_ref(encode(object)), owner(nullptr) {
  give_loader_to(owned_by, *this);
}

Loader::~Loader() { give_loader_to(nullptr, *this); }

bool Loader::is_boot() const { return this == &boot_loader(); }

Class* Loader::find(std::string_view name) {
  const std::lock_guard lock{mutex};
  const auto found = table.find(name);
  return found == table.end() ? nullptr : found->second;
}

Class* Loader::enter(Class& type) {
  depend_on(*type.home);
  const std::lock_guard lock{mutex};
  return table.try_emplace(type.name, &type).first->second;
}

void Loader::adopt(Class& type) {
  if (counts_as_loaded(type)) ++loader_list().classes_loaded;
  const std::lock_guard lock{mutex};
  classes.push_back(&type);
  may_hold_young = true;
}

Ref* Loader::keep(Object* object) {
  const std::lock_guard lock{mutex};
  may_hold_young = true;
  return &kept.emplace_back(encode(object));
}

void Loader::depend_on(Loader& other) {
  if (&other == this || other.permanent) return;
  if (other.owner != nullptr && other.owner != owner) other.owner->was_linked_to = true;
  const std::lock_guard lock{mutex};
  if (std::ranges::find(dependencies, &other) == dependencies.end()) dependencies.push_back(&other);
}

Loader& boot_loader() {
  static Loader* const boot = [] {
    auto* loader = new Loader{nullptr, nullptr};
    loader->permanent = loader->is_trusted = true;
    loader_list().all.push_back(loader);
    return loader;
  }();
  return *boot;
}

Loader& loader_of(Object* class_loader) {
  if (class_loader == nullptr) return boot_loader();
  auto& record = class_loader->at<std::atomic<Loader*>>(kLoaderRecordOffset);
  if (Loader* loader = record.load(std::memory_order_acquire)) return *loader;

  const Class& type = class_loader->type();
  const bool is_platform =
      type.loader->is_boot() && type.name == "jdk/internal/loader/ClassLoaders$PlatformClassLoader";
  const bool is_application = type.loader->is_boot() && type.name == "jdk/internal/loader/ClassLoaders$AppClassLoader";
  Owner* owner = inherited_owner(class_loader);
  const std::lock_guard lock{loader_list().mutex};
  if (record.load() == nullptr) {
    auto* loader = new Loader{class_loader, owner};
    loader->permanent = is_platform || is_application;
    loader->is_trusted = is_platform;
    loader_list().all.push_back(loader);
    record.store(loader, std::memory_order_release);
  }
  return *record.load();
}

Loader& new_hidden_home(Loader& defining) {
  auto* home = new Loader{defining.object(), defining.owner};
  home->is_hidden_home = true;
  home->is_trusted = defining.is_trusted;
  home->pins = 1;
  home->depend_on(defining);
  const std::lock_guard lock{loader_list().mutex};
  loader_list().all.push_back(home);
  return *home;
}

void for_each_loader(FunctionRef<void(Loader&)> visit) {
  boot_loader();
  const std::lock_guard lock{loader_list().mutex};
  for (Loader* loader : loader_list().all) visit(*loader);
}

void report_unloading(const Class& type) {
  if (!counts_as_loaded(type) || type.is_revoked()) return;
  ++loader_list().classes_unloaded;
  if (vm_options.verbose_class) {
    log_line("class,unload",
             fmt::format("unloading class {} {:#018x}", type.java_name(), static_cast<u32>(id_of(&type))));
  }
}

void unload_unmarked_loaders(Thread& thread, FunctionRef<bool(const Class&)> is_marked) {
  std::vector<Loader*> going;
  std::vector<Loader*> losing_classes;
  {
    const std::lock_guard lock{loader_list().mutex};
    std::erase_if(loader_list().all, [&](Loader* loader) {
      if (!loader->marked) going.push_back(loader);
      if (!loader->marked ||
          (loader->revoked && !std::ranges::all_of(loader->classes, [&](Class* type) { return is_marked(*type); }))) {
        losing_classes.push_back(loader);
      }
      return !loader->marked;
    });
  }
  if (losing_classes.empty()) return;
  jit::loaders_will_go(thread, losing_classes);
  drop_constraints_of(going);
  std::vector<Class*> unloaded;
  for (Loader* loader : losing_classes) {
    std::erase_if(loader->classes, [&](Class* type) {
      if (is_marked(*type)) return false;
      unloaded.push_back(type);
      return true;
    });
  }
  for (Class* type : unloaded) {
    report_unloading(*type);
    if (type->is_array() && type->component->array_type == type) type->component->array_type = nullptr;
  }
  for (Loader* loader : going) release_modules(*loader);
  for (Class* type : unloaded) free_class_record(*type);
  for (Loader* loader : going) delete loader;
}

MethodAreaUsage method_area_usage() {
  MethodAreaUsage usage{0, 0, loader_list().classes_loaded, loader_list().classes_unloaded};
  for_each_loader([&](Loader& loader) {
    usage.loaders += loader.is_hidden_home ? 0 : 1;
    usage.bytes += loader.arena.size() + loader.record_bytes;
  });
  return usage;
}

}  // namespace jarhost::vm
