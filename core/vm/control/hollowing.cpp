#include "core/vm/control/hollowing.hpp"

#include <algorithm>
#include <cstring>

#include "core/vm/control/husks.hpp"
#include "core/vm/control/owner.hpp"
#include "core/vm/control/stopping.hpp"
#include "core/vm/heap/critical_regions.hpp"
#include "core/vm/heap/object_slots.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/loading/constraints.hpp"
#include "core/vm/loading/lookup.hpp"
#include "core/vm/runtime/calls.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm {
namespace {

constexpr const char* kClassClass = "java/lang/Class";
constexpr const char* kLoaderClass = "java/lang/ClassLoader";

std::array<KnownField<Object*>, 10> mirror_caches{{{kClassClass, "reflectionData"},
                                                   {kClassClass, "cachedConstructor"},
                                                   {kClassClass, "genericInfo"},
                                                   {kClassClass, "enumConstants"},
                                                   {kClassClass, "enumConstantDirectory"},
                                                   {kClassClass, "annotationData"},
                                                   {kClassClass, "annotationType"},
                                                   {kClassClass, "classValueMap"},
                                                   {kClassClass, "classData"},
                                                   {kClassClass, "vm_initialization_error"}}};

std::array<KnownField<Object*>, 5> loader_tables{{{kLoaderClass, "classes"},
                                                  {kLoaderClass, "packages"},
                                                  {kLoaderClass, "package2certs"},
                                                  {kLoaderClass, "parallelLockMap"},
                                                  {kLoaderClass, "classLoaderValueMap"}}};

// The VM holds a class's mirror or loader in a handle while it calls Java code in the middle of work on that class.
bool is_at_work_on(const Thread& thread, const Owner& owner) {
  if (thread.top_frame->caller == nullptr) return false;
  return std::any_of(thread.handle_base, thread.handle_top, [&](Ref cell) {
    const Loader* loader = cell == Ref::Null ? nullptr : loader_denoted_by(decode(cell));
    return loader != nullptr && loader->owner == &owner;
  });
}

bool is_in_use(const Owner& owner) {
  // A thread that waits for its turn to collect may be anywhere in the VM, with a pointer into an arena.
  return owner.threads != 0 || world_is_wanted() || CriticalRegionBar::is_down() ||
         std::ranges::any_of(all_threads(),
                             [&](Thread* each) { return is_bound_to(*each, owner) || is_at_work_on(*each, owner); });
}

bool has_outside_dependents(const Owner& owner) {
  bool found = false;
  for_each_loader([&](const Loader& loader) {
    if (loader.owner == &owner) return;
    for (const Loader* other : loader.dependencies) found |= other->owner == &owner;
  });
  return found;
}

void empty_mirror(const Class& type) {
  Object* mirror = type.mirror();
  const u32 first_static = mirror->type().instance_size;
  std::memset(&mirror->at<char>(first_static), 0, type.mirror_size - first_static);
  for (KnownField<Object*>& cache : mirror_caches) cache.set(mirror, nullptr);
}

void drop_members(Class& type) {
  // No class has an empty pool, so readers need not expect one.
  static constexpr std::array<u32, 1> kNoConstants{};
  type.fields = {};
  type.methods = {};
  type.class_bytes = {};
  type.pool = {nullptr, kNoConstants};
  type.resolved = nullptr;
  type.attributes = {};
  type.nest_host = &type;
  type.traits &= ~(kRecordClass | kHasFinalizer);
}

}  // namespace

bool try_hollow(Thread& thread, Owner& owner) {
  const StoppedWorld stopped{thread};
  if (owner.hollow) return true;
  if (is_in_use(owner)) return false;
  const std::vector<Loader*> loaders = owner.present_loaders();
  std::vector<Class*> classes;
  for (const Loader* loader : loaders) classes.insert(classes.end(), loader->classes.begin(), loader->classes.end());
  jit::loaders_will_go(thread, loaders);

  // Step by step over all classes: a class's tables are sized by its interfaces' members, and filled from the rest.
  for (Class* type : classes) {
    empty_mirror(*type);
    if (type->is_array()) continue;
    report_unloading(*type);
    type->state = ClassState::Revoked;
    ++owner.revocation.classes;
  }
  for (Class* type : classes) redirect_dispatch(*type);
  for (Class* type : classes) drop_members(*type);
  owner.hollow = true;
  owner.keeps_arenas = owner.was_linked_to && has_outside_dependents(owner);
  drop_constraints_of(loaders);
  for (Loader* loader : loaders) {
    loader->table = {};
    if (owner.keeps_arenas) continue;
    loader->kept = {};
    loader->dependencies = {};
    owner.revocation.freed_bytes += loader->arena.size();
    loader->arena.release();
  }
  return true;
}

void empty_class_loader(Thread& thread, Handle class_loader) {
  for (KnownField<Object*>& field : loader_tables) {
    Object* table = field.get(class_loader.get());
    if (table == nullptr) continue;
    const Slot receiver = to_slot(table);
    invoke_leaving_exception(thread, *find_method(table->type(), "clear", "()V"), &receiver);
    thread.take_exception();
  }
}

}  // namespace jarhost::vm
