// Marks objects and loaders together: an instance keeps its class's home alive, a mirror the home of the class that it
// stands for, a ClassLoader its Loader, and a Loader its roots and dependencies.
//
// It also attributes live bytes. The JDK's and the embedder's roots go first, and wherever the trace meets something
// that is plainly a plugin's (an instance of its classes, its mirrors, loaders and threads), it leaves that for the
// plugin's own turn. So a plugin is charged for what only it keeps alive.
#include "core/vm/heap/marker.hpp"

#include <mutex>
#include <unordered_map>

#include "core/vm/control/husks.hpp"
#include "core/vm/control/memory_limits.hpp"
#include "core/vm/control/owner.hpp"
#include "core/vm/control/ownership.hpp"
#include "core/vm/heap/live_map.hpp"
#include "core/vm/heap/object_slots.hpp"
#include "core/vm/heap/roots.hpp"
#include "core/vm/heap/workers.hpp"
#include "core/vm/jdk/known.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/loading/loader.hpp"

namespace jarhost::vm {
namespace {

constexpr unsigned kObjectsMarkedAlone = 50'000;
constexpr unsigned kObjectsPerRound = 512;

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

  // One thread's part.
  struct Tracer {
    WorkStack<Ref> objects;
    WorkExchange<Ref>* exchange = nullptr;  // Set while other threads are marking too.
    std::size_t bytes = 0;
    std::size_t count = 0;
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
      if (has_owners_ && thread->owner == nullptr && thread->object() != nullptr) charge_thread_locals(*thread);
    }
    visit_shared_roots([this](Ref& cell) { mark(cell); });
    drain();
  }

  // A thread that is lent to a plugin, context loader and all, has that plugin's thread locals.
  void charge_thread_locals(Thread& thread) {
    static KnownField<Object*> context_loader{"java/lang/Thread", "contextClassLoader"};
    static KnownField<Object*> locals{"java/lang/Thread", "threadLocals"};
    static KnownField<Object*> inheritable_locals{"java/lang/Thread", "inheritableThreadLocals"};
    Object* loader = context_loader.get(thread.object());
    Owner* borrower = loader == nullptr ? nullptr : home_of(loader).owner;
    if (borrower == nullptr || borrower != served_owner(thread)) return;
    for (KnownField<Object*>* field : {&locals, &inheritable_locals}) {
      const Ref map = encode(field->get(thread.object()));
      if (map != Ref::Null && map_.try_mark(map)) due_share(borrower).waiting.push_back(map);
    }
  }

  Share& due_share(Owner* owner) {
    Share& share = shares_[owner];
    if (!std::exchange(share.is_due, true) && owner != nullptr) due_.push_back(owner);
    return share;
  }

  [[gnu::always_inline]] void mark(Tracer& tracer, Ref ref) {
    if (ref != Ref::Null && map_.try_mark(ref, tracer.exchange != nullptr)) tracer.objects.push(ref);
  }
  void mark(Ref ref) { mark(leader_, ref); }

  void mark_loader(Loader& loader) {
    if (loader.marked.load(std::memory_order_relaxed)) return;
    loader.marked.store(true, std::memory_order_relaxed);
    loaders_.push_back(&loader);
  }

  // False if the object waits for its owner's turn.
  bool scan_owned(Tracer& tracer, Object* object, const Loader& home) {
    if (home.owner != turn_) {
      due_share(home.owner).waiting.push_back(encode(object));
      return false;
    }
    if (!home.owner->hollow.load(std::memory_order_relaxed)) return true;
    const Class& type = object->type();
    mark(tracer, type.mirror_ref);
    if (type.is_revoked()) cut_husk_references(object);
    if (type.layout != Layout::Mirror) return true;
    const Class& denoted = class_of_mirror(object);
    for (const Class* related : {denoted.super, denoted.component}) {
      if (related != nullptr) mark(tracer, related->mirror_ref);
    }
    for (const Class* interface : denoted.direct_interfaces) mark(tracer, interface->mirror_ref);
    return true;
  }

  bool keeps_softly(Object* reference) {
    if (!soft_references_.keeps(reference) || (turn_ != nullptr && turn_->loses_soft_referents)) return false;
    return shares_[turn_].has_soft_referents = true;
  }

  void scan_referent(Tracer& tracer, Object* reference, Layout layout) {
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
      mark(tracer, referent);
    } else {
      references_.add(reference, layout);
    }
  }

  // All that takes more than following an object's slots, one thread at a time. False if it waits for its owner's turn.
  [[gnu::noinline]] bool scan_special(Tracer& tracer, Object* object, const Class& type) {
    const std::lock_guard lock{mutex_};
    if (const Loader& home = home_of(object); home.owner != nullptr && !scan_owned(tracer, object, home)) return false;
    mark_loader(*type.home);
    if (Loader* denoted = loader_denoted_by(object)) mark_loader(*denoted);
    if (is_reference_layout(type.layout)) scan_referent(tracer, object, type.layout);
    if (&type == direct_buffer_) tracer.bytes += native_bytes_of(object);
    return true;
  }

  [[gnu::always_inline]] void scan(Tracer& tracer, Ref ref) {
    Object* object = decode(ref);
    const Class& type = object->type();
    const Loader& home = *type.home;
    const bool is_plain = (type.layout == Layout::Plain || type.layout >= Layout::ReferenceArray) &&
                          home.marked.load(std::memory_order_relaxed) && &type != direct_buffer_ &&
                          (home.owner == nullptr || home.owner == plain_owner_);
    if (!is_plain) [[unlikely]] {
      if (!scan_special(tracer, object, type)) return;
    }
    const std::size_t size = size_in_heap(object, type);
    tracer.bytes += size;
    ++tracer.count;
    map_.mark_extent(ref, size, tracer.exchange != nullptr);
    // A Reference, for one, is still written to after this.
    Ref highest = is_plain ? Ref::Null : Ref{~u32{0}};
    for_each_slot(
        object, type, [&](Ref & slot) __attribute__((always_inline)) {
          highest = std::max(highest, slot);
          mark(tracer, slot);
        });
    map_.note_reach(ref, highest);
  }

  // Takes up to `most` objects off the stack. Each waits in a short queue while its header is fetched from memory.
  [[gnu::noinline]] void scan_some(Tracer& tracer, unsigned most) {
    constexpr unsigned kQueueSize = 8;
    std::array<Ref, kQueueSize> queue{};
    for (unsigned head = 0, tail = 0;;) {
      while (tail - head < kQueueSize && tail < most && !tracer.objects.empty()) {
        const Ref ref = tracer.objects.pop();
        __builtin_prefetch(decode(ref));
        queue[tail++ % kQueueSize] = ref;
      }
      if (head == tail) return;
      scan(tracer, queue[head++ % kQueueSize]);
    }
  }

  void take_part(Tracer& tracer, WorkExchange<Ref>& exchange) {
    tracer.exchange = &exchange;
    do {
      for (; !tracer.objects.empty(); exchange.offer(tracer.objects)) scan_some(tracer, kObjectsPerRound);
    } while (exchange.refill(tracer.objects));
    tracer.exchange = nullptr;
  }

  void drain_objects() {
    do {
      scan_some(leader_, kObjectsMarkedAlone);
    } while (!leader_.objects.empty() && !has_helpers());
    if (leader_.objects.empty()) return;
    WorkExchange<Ref> exchange;
    Share& share = shares_[turn_];
    exchange.join();
    run_with_helpers([&] { take_part(leader_, exchange); },
                     [&] {
                       Tracer helper;
                       exchange.join();
                       take_part(helper, exchange);
                       const std::lock_guard lock{mutex_};
                       share.bytes += helper.bytes;
                       share.objects += helper.count;
                     });
  }

  void take_turn(Owner* owner) {
    turn_ = owner;
    plain_owner_ = owner != nullptr && owner->hollow ? nullptr : owner;
    Share& share = shares_[owner];
    share.is_due = false;
    for (const Ref ref : std::exchange(share.waiting, {})) leader_.objects.push(ref);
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
    share.bytes += std::exchange(leader_.bytes, 0);
    share.objects += std::exchange(leader_.count, 0);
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
  const Class* const direct_buffer_ = has_owners_ ? direct_buffer_class() : nullptr;
  Owner* turn_ = nullptr;
  const Owner* plain_owner_ = nullptr;  // The same, unless its instances are husks.
  alignas(64) Tracer leader_;

  // Guards what follows while helpers are at work.
  alignas(64) std::mutex mutex_;
  std::vector<Loader*> loaders_;
  DiscoveredReferences references_;
  std::unordered_map<Owner*, Share> shares_;
  std::vector<Owner*> due_;
};

}  // namespace

void mark_live_objects(const SoftReferencePolicy& soft_references) { Marker{soft_references}.run(); }

bool is_class_marked(const Class& type) {
  return type.home->marked && (!holds_classes_weakly(*type.home) || live_map.is_marked(type.mirror_ref));
}

}  // namespace jarhost::vm
