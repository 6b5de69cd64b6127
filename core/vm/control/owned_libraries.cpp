#include "core/vm/control/owned_libraries.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <mutex>
#include <unordered_set>
#include <vector>

#include "core/vm/control/owner.hpp"
#include "core/vm/heap/global_roots.hpp"
#include "core/vm/heap/references.hpp"
#include "core/vm/runtime/calls.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/monitors.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm {
namespace {

struct OwnedLibrary {
  void* handle;
  const link_map* map;
  std::unordered_set<Ref*> global_references;
};

struct OwnedLibraries {
  std::mutex mutex;
  std::vector<OwnedLibrary> all;
  std::atomic<bool> any = false;
};

OwnedLibraries& owned_libraries = *new OwnedLibraries;

const link_map* link_map_of(void* library) {
  link_map* map = nullptr;
  dlinfo(library, RTLD_DI_LINKMAP, &map);
  return map;
}

std::string_view dynamic_strings(const link_map& map) {
  const char* first = nullptr;
  std::size_t size = 0;
  for (const ElfW(Dyn)* entry = map.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) first = reinterpret_cast<const char*>(entry->d_un.d_ptr);
    if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
  }
  return {first, size};
}

bool can_start_threads(const link_map& map) {
  const std::string_view names = dynamic_strings(map);
  return std::ranges::any_of(std::array{"pthread_create", "thrd_create", "_M_start_thread"},
                             [&](const char* symbol) { return names.find(symbol) != std::string_view::npos; });
}

void keep_threaded_dependencies(const link_map& map) {
  for (const ElfW(Dyn)* entry = map.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag != DT_NEEDED) continue;
    void* needed = dlopen(dynamic_strings(map).data() + entry->d_un.d_val, RTLD_LAZY | RTLD_NOLOAD);
    if (needed != nullptr && !can_start_threads(*link_map_of(needed))) dlclose(needed);
  }
}

// The entries of the JDK's common cleaner that wait for this loader to be collected.
std::vector<Handle> cleanups_of(Thread& thread, Handle class_loader) {
  static KnownMethod common_cleaner{"jdk/internal/ref/CleanerFactory", "cleaner", "()Ljava/lang/ref/Cleaner;"};
  static KnownField<Object*> implementation{"java/lang/ref/Cleaner", "impl"};
  static KnownField<Object*> list{"jdk/internal/ref/CleanerImpl", "phantomCleanableList"};
  static KnownField<Object*> next{"jdk/internal/ref/PhantomCleanable", "next"};
  const Handle head = thread.hold(list.get(implementation.get(call<Object*>(thread, common_cleaner))));
  enter_monitor(thread, head.get());
  std::vector<Handle> cleanups;
  for (Object* entry = next.get(head.get()); entry != head.get(); entry = next.get(entry)) {
    if (reference_referent.get(entry) == class_loader.get()) cleanups.push_back(thread.hold(entry));
  }
  exit_monitor(thread, head.get());
  return cleanups;
}

}  // namespace

void note_library(Thread& thread, void* library) {
  static KnownMethod loading_class{"jdk/internal/loader/NativeLibraries", "getFromClass", "()Ljava/lang/Class;"};
  if (!any_owner_exists()) return;
  Object* mirror = call<Object*>(thread, loading_class);
  if (mirror == nullptr || class_of_mirror(mirror).home->owner == nullptr) return;
  const std::lock_guard lock{owned_libraries.mutex};
  owned_libraries.all.push_back({library, link_map_of(library), {}});
  owned_libraries.any = true;
}

void close_library(void* library) {
  std::unique_lock lock{owned_libraries.mutex};
  const auto found = std::ranges::find(owned_libraries.all, library, &OwnedLibrary::handle);
  if (found == owned_libraries.all.end()) {
    lock.unlock();
    dlclose(library);
    return;
  }
  const OwnedLibrary owned = std::move(*found);
  owned_libraries.all.erase(found);
  lock.unlock();

  void* const address = owned.map->l_ld;
  if (!can_start_threads(*owned.map)) {
    keep_threaded_dependencies(*owned.map);
    dlclose(library);
  }
  // Code that is still mapped, for whatever reason, may yet use or delete its references: they read as null.
  dl_find_object mapping{};
  const bool is_mapped = _dl_find_object(address, &mapping) == 0;
  const InJava in_java{*current_thread()};
  for (Ref* cell : owned.global_references) {
    *cell = Ref::Null;
    if (!is_mapped) delete_global_root(cell);
  }
}

void note_global_reference(Ref* cell, const void* caller) {
  dl_find_object found{};
  if (!owned_libraries.any || _dl_find_object(const_cast<void*>(caller), &found) != 0) return;
  const std::lock_guard lock{owned_libraries.mutex};
  const auto library = std::ranges::find(owned_libraries.all, found.dlfo_link_map, &OwnedLibrary::map);
  if (library != owned_libraries.all.end()) library->global_references.insert(cell);
}

void forget_global_reference(Ref* cell) {
  if (!owned_libraries.any) return;
  const std::lock_guard lock{owned_libraries.mutex};
  for (OwnedLibrary& library : owned_libraries.all) library.global_references.erase(cell);
}

u32 unload_libraries(Thread& thread, Handle class_loader) {
  static KnownField<Object*> native_libraries{"java/lang/ClassLoader", "libraries"};
  static KnownField<Object*> by_name{"jdk/internal/loader/NativeLibraries", "libraries"};
  static KnownMethod size{"java/util/Map", "size", "()I"};
  static KnownMethod clear{"java/util/Map", "clear", "()V"};
  static KnownMethod clean{"jdk/internal/ref/PhantomCleanable", "clean", "()V"};
  Object* libraries = native_libraries.get(class_loader.get());
  if (!owned_libraries.any || libraries == nullptr) return 0;
  const HandleScope scope{thread};
  const Handle table = thread.hold(by_name.get(libraries));
  try {
    const i32 count = call<i32>(thread, size, table);
    if (count == 0) return 0;
    call(thread, clear, table);
    for (const Handle cleanup : cleanups_of(thread, class_loader)) call(thread, clean, cleanup);
    return count;
  } catch (const JavaThrow&) {
    thread.take_exception();
    return 0;
  }
}

}  // namespace jarhost::vm
