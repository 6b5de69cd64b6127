// Marks objects and loaders together: an instance keeps its class's home alive, a mirror the home of the class that it
// stands for, a ClassLoader its Loader, and a Loader its roots and dependencies.
//
// It also attributes live bytes. The JDK's and the embedder's roots go first, and wherever the trace meets something
// that is plainly a plugin's (an instance of its classes, its mirrors, loaders and threads), it leaves that for the
// plugin's own turn. So a plugin is charged for what only it keeps alive.
#include "core/vm/heap/marker.hpp"

#include <unordered_map>

#include "core/vm/control/husks.hpp"
#include "core/vm/control/owner.hpp"
#include "core/vm/control/ownership.hpp"
#include "core/vm/heap/live_map.hpp"
#include "core/vm/heap/object_slots.hpp"
#include "core/vm/heap/roots.hpp"
#include "core/vm/heap/work_stack.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/loading/loader.hpp"

namespace jarhost::vm {
namespace {

// Such a loader does not keep its classes: each lives for its own instances, mirror and subtypes.
bool holds_classes_weakly(const Loader& loader) {
  return loader.owner != nullptr && loader.owner->hollow && !loader.owner->keeps_arenas;
}

const Loader& home_of(Object* object) {
  const Loader* denoted = loader_denoted_by(object);
  return denoted != nullptr && denoted->owner != nullptr ? *denoted : *object->type().home;
}

class Marker {
 public:
  explicit Marker(const SoftReferencePolicy& soft_references) : soft_references_(soft_references) {}

  void run() {
    mark_roots();
    const auto mark_cell = [this](Ref& cell) { mark(cell); };
    references_.process({[](Ref& slot) { return live_map.is_marked(slot); }, mark_cell, [this] { drain(); }});
    const auto sweep = [](Ref& cell) {
      if (!live_map.is_marked(cell)) cell = Ref::Null;
    };
    visit_weak_roots(sweep);
    visit_interned_strings(sweep, false);
    jit::visit_code_roots(sweep, false);
    for (Owner* owner : all_owners()) {
      const Share& share = shares_[owner];
      owner->live_bytes = share.bytes;
      owner->live_objects = share.objects;
      owner->has_soft_referents = share.has_soft_referents;
    }
  }

 private:
  struct Share {
    std::vector<Ref> waiting;  // Marked, but not scanned.
    std::vector<Thread*> threads;
    std::size_t bytes = 0;
    std::size_t objects = 0;
    bool has_soft_referents = false;
    bool is_due = false;
  };

  void mark_roots() {
    for_each_loader([](Loader& loader) { loader.marked = false; });
    for_each_loader([this](Loader& loader) {
      if (loader.permanent || loader.pins > 0) mark_loader(loader);
    });
    for (Thread* thread : all_threads()) {
      due_share(has_owners_ ? served_owner(*thread) : nullptr).threads.push_back(thread);
      if (thread->owner != nullptr && thread->object() != nullptr && map_.try_mark(thread->object_ref)) {
        due_share(thread->owner).waiting.push_back(thread->object_ref);
      }
    }
    visit_shared_roots([this](Ref& cell) { mark(cell); });
    drain();
  }

  Share& due_share(Owner* owner) {
    Share& share = shares_[owner];
    if (!std::exchange(share.is_due, true) && owner != nullptr) due_.push_back(owner);
    return share;
  }

  [[gnu::always_inline]] void mark(Ref ref) {
    if (ref != Ref::Null && map_.try_mark(ref)) objects_.push(ref);
  }

  void mark_loader(Loader& loader) {
    if (loader.marked.load(std::memory_order_relaxed)) return;
    loader.marked.store(true, std::memory_order_relaxed);
    loaders_.push_back(&loader);
  }

  // False if the object waits for its owner's turn.
  [[gnu::noinline]] bool scan_owned(Object* object, const Loader& home) {
    if (home.owner != turn_) {
      due_share(home.owner).waiting.push_back(encode(object));
      return false;
    }
    if (!home.owner->hollow.load(std::memory_order_relaxed)) return true;
    const Class& type = object->type();
    mark(type.mirror_ref);
    if (type.is_revoked()) cut_husk_references(object);
    if (type.layout != Layout::Mirror) return true;
    const Class& denoted = class_of_mirror(object);
    for (const Class* related : {denoted.super, denoted.component}) {
      if (related != nullptr) mark(related->mirror_ref);
    }
    for (const Class* interface : denoted.direct_interfaces) mark(interface->mirror_ref);
    return true;
  }

  bool keeps_softly(Object* reference) {
    if (!soft_references_.keeps(reference) || (turn_ != nullptr && turn_->loses_soft_referents)) return false;
    return shares_[turn_].has_soft_referents = true;
  }

  void scan_referent(Object* reference, Layout layout) {
    const Ref referent = referent_slot(reference);
    if (referent == Ref::Null) return;
    if (has_owners_ && layout <= Layout::WeakReference) {
      if (const Owner* owner = home_of(decode(referent)).owner; owner != nullptr && owner->hollow) {
        references_.add_to_clear(reference);
        return;
      }
    }
    if (map_.is_marked(referent)) return;
    if (layout == Layout::SoftReference ? keeps_softly(reference) : awaits_finalization(reference)) {
      mark(referent);
    } else {
      references_.add(reference, layout);
    }
  }

  // All but a plain instance or array of a class that no plugin owns. False if it waits for its owner's turn.
  [[gnu::noinline]] bool scan_special(Object* object, const Class& type) {
    if (const Loader& home = home_of(object); home.owner != nullptr && !scan_owned(object, home)) return false;
    if (Loader* denoted = loader_denoted_by(object)) mark_loader(*denoted);
    if (is_reference_layout(type.layout)) scan_referent(object, type.layout);
    return true;
  }

  [[gnu::always_inline]] void scan(Ref ref) {
    Object* object = decode(ref);
    const Class& type = object->type();
    const bool is_plain = type.layout == Layout::Plain || type.layout >= Layout::ReferenceArray;
    if (!is_plain || type.home->owner != nullptr) [[unlikely]] {
      if (!scan_special(object, type)) return;
    }
    const std::size_t size = size_in_heap(object, type);
    bytes_ += size;
    ++count_;
    map_.mark_extent(ref, size);
    mark_loader(*type.home);
    for_each_slot(
        object, type, [this](Ref & slot) __attribute__((always_inline)) { mark(slot); });
  }

  // Each object waits in a short queue while its header is fetched from memory.
  void drain_objects() {
    constexpr unsigned kQueueSize = 8;
    std::array<Ref, kQueueSize> queue{};
    for (unsigned head = 0, tail = 0;;) {
      while (tail - head < kQueueSize && !objects_.empty()) {
        const Ref ref = objects_.pop();
        __builtin_prefetch(decode(ref));
        queue[tail++ % kQueueSize] = ref;
      }
      if (head == tail) return;
      scan(queue[head++ % kQueueSize]);
    }
  }

  void take_turn(Owner* owner) {
    turn_ = owner;
    Share& share = shares_[owner];
    share.is_due = false;
    for (const Ref ref : std::exchange(share.waiting, {})) objects_.push(ref);
    for (Thread* thread : std::exchange(share.threads, {})) {
      visit_thread_roots(*thread, [this](Ref& cell) { mark(cell); });
    }
    for (drain_objects(); !loaders_.empty(); drain_objects()) {
      Loader& loader = *loaders_.back();
      loaders_.pop_back();
      if (holds_classes_weakly(loader)) {
        mark(loader.object_ref);
      } else {
        loader.visit_roots([this](Ref& cell) { mark(cell); });
      }
      for (Loader* other : loader.dependencies) mark_loader(*other);
    }
    share.bytes += std::exchange(bytes_, 0);
    share.objects += std::exchange(count_, 0);
  }

  void drain() {
    take_turn(nullptr);
    while (!due_.empty()) {
      Owner* owner = due_.back();
      due_.pop_back();
      take_turn(owner);
    }
  }

  const SoftReferencePolicy& soft_references_;
  const bool has_owners_ = any_owner_exists();
  LiveMap map_ = live_map;
  WorkStack<Ref> objects_;
  std::vector<Loader*> loaders_;
  DiscoveredReferences references_;

  Owner* turn_ = nullptr;
  std::size_t bytes_ = 0;
  std::size_t count_ = 0;
  std::unordered_map<Owner*, Share> shares_;
  std::vector<Owner*> due_;
};

}  // namespace

void mark_live_objects(const SoftReferencePolicy& soft_references) { Marker{soft_references}.run(); }

bool is_class_marked(const Class& type) {
  return type.home->marked && (!holds_classes_weakly(*type.home) || live_map.is_marked(type.mirror_ref));
}

}  // namespace jarhost::vm
