// The VM's side of a class loader, and the unit of unloading: its classes, arena and roots go together.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/vm/base/arena.hpp"
#include "core/vm/base/function_ref.hpp"
#include "core/vm/loading/class.hpp"

namespace jarhost::vm {

struct LoaderModules;
struct Owner;

class Loader {
 public:
  Loader(Object* object, Owner* owned_by);
  ~Loader();

  // The java.lang.ClassLoader. Null for the boot loader; for a weakly hidden class's home, its defining loader's.
  [[nodiscard]] Object* object() const { return decode(object_ref); }
  [[nodiscard]] bool is_boot() const;

  // Classes that it has defined or initiated, by name. Never an array or a hidden class.
  Class* find(std::string_view name);
  // Returns the class that has the name now, which is another one if that came first.
  Class* enter(Class& type);

  // Makes `type` live and die with this loader.
  void adopt(Class& type);
  // A cell that holds `object` for as long as this loader lives.
  Ref* keep(Object* object);
  // Notes that this loader's classes point at `other`'s, so `other` must live as long.
  void depend_on(Loader& other);

  // While the world is stopped. Roots are the loader's object, its classes' mirrors and the kept cells.
  template <class Visit>
  void visit_roots(Visit&& visit) {
    visit(object_ref);
    for (Class* type : classes) visit(type->mirror_ref);
    for (Ref& cell : kept) visit(cell);
  }

  Ref object_ref;
  Owner* owner;
  Arena arena;
  std::atomic<std::size_t> record_bytes = 0;  // What its classes take of the class space.

  bool permanent = false;  // The boot, platform and application loaders.
  bool is_hidden_home = false;
  bool is_trusted = false;
  std::atomic<bool> revoked = false;
  // While positive, the loader is a root: a class is being defined in it.
  std::atomic<int> pins = 0;

  // Set whenever a root is added. A minor collection clears it once every root is old.
  std::atomic<bool> may_hold_young = true;
  std::atomic<bool> marked = false;  // The full collection's.

  // Guards what follows, and is never held across a safepoint.
  std::mutex mutex;
  std::unordered_map<std::string_view, Class*> table;
  std::vector<Class*> classes;  // Array classes too.
  std::deque<Ref> kept;
  std::vector<Loader*> dependencies;

  LoaderModules* modules = nullptr;  // See modules.hpp.
  void* compiled_code = nullptr;     // The JIT's.
};

Loader& boot_loader();
// Of a java.lang.ClassLoader, or the boot loader for null. Reaches no safepoint.
Loader& loader_of(Object* class_loader);
// A home for one weakly hidden class, pinned once.
Loader& new_hidden_home(Loader& defining);

// Hidden classes' homes too. `visit` must not reach a safepoint or make a loader.
void for_each_loader(FunctionRef<void(Loader&)> visit);

// For the full collection, once no object of an unmarked loader's classes will be looked at again: unloads every
// loader that is not marked, and a revoked loader's classes that are not.
void unload_unmarked_loaders(Thread& thread, FunctionRef<bool(const Class&)> is_marked);

// Counts and logs a class that is about to be revoked or collected, whichever comes first.
void report_unloading(const Class& type);

struct MethodAreaUsage {
  std::size_t loaders;
  std::size_t bytes;
  std::size_t total_classes_loaded;
  std::size_t total_classes_unloaded;
};
MethodAreaUsage method_area_usage();

}  // namespace jarhost::vm
