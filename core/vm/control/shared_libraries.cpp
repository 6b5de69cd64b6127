#include "core/vm/control/shared_libraries.hpp"

#include <algorithm>
#include <deque>
#include <unordered_set>

#include "core/vm/control/owner.hpp"
#include "core/vm/control/ownership.hpp"
#include "core/vm/heap/global_roots.hpp"
#include "core/vm/heap/object_slots.hpp"
#include "core/vm/jdk/known.hpp"

namespace jarhost::vm {
namespace {

// The nearest are looked at first, and the bound keeps an unload's cost apart from the heap's size.
constexpr std::size_t kMostObjectsWalked = 200'000;

// These lead to everything in the JVM, or are a plugin's.
bool ends_walk(Object* object) {
  static KnownClass thread{"java/lang/Thread"};
  static KnownClass group{"java/lang/ThreadGroup"};
  const Class& type = object->type();
  return type.home->owner != nullptr || type.layout == Layout::Mirror || type.layout == Layout::ClassLoader ||
         thread.has_instance(object) || group.has_instance(object);
}

std::unordered_set<Ref> held_by_libraries() {
  std::unordered_set<Ref> reached;
  std::deque<Object*> unscanned;
  const auto reach = [&](Ref ref) {
    if (ref == Ref::Null || reached.size() == kMostObjectsWalked || !reached.insert(ref).second) return;
    if (!ends_walk(decode(ref))) unscanned.push_back(decode(ref));
  };
  for_each_loader([&](const Loader& loader) {
    if (loader.owner != nullptr || loader.is_trusted) return;
    for (const Class* type : loader.classes) {
      const ReferenceRun statics = type->static_references;
      std::ranges::for_each(std::span{&type->mirror()->at<Ref>(statics.offset), statics.count}, reach);
    }
  });
  for (; !unscanned.empty() && reached.size() < kMostObjectsWalked; unscanned.pop_front()) {
    for_each_slot(unscanned.front(), unscanned.front()->type(), reach);
  }
  return reached;
}

}  // namespace

void note_made_through_library(Owner& owner, Object* object) {
  const std::lock_guard lock{owner.mutex};
  owner.made_through_libraries.add({new_weak_root(object), 0},
                                   [](const OwnedObject& made) { return *made.cell != Ref::Null; });
}

void leave_to_libraries(Owner& owner) {
  std::unordered_set<Ref> kept;
  for (const OwnedObject& made : owner.made_through_libraries.take()) {
    if (*made.cell != Ref::Null) kept.insert(*made.cell);
    made.free();
  }
  if (kept.empty()) return;
  const std::unordered_set<Ref> held = held_by_libraries();
  std::erase_if(kept, [&](Ref ref) { return !held.contains(ref); });

  owner.resources.keep_only([&](const OwnedObject& resource) { return !kept.contains(*resource.cell); });
  for (const Ref ref : kept) disown_if_pool(decode(ref));
  for (Thread* thread : all_threads()) {
    if (thread->owner != &owner) continue;
    if (kept.contains(thread->object_ref) || kept.contains(encode(pool_of(thread->object()))))
      settle_thread_account(*thread);
  }
}

}  // namespace jarhost::vm
