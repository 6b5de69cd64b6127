// Marks objects and loaders together: an instance keeps its class's home alive, a mirror the home of the class that it
// stands for, a ClassLoader its Loader, and a Loader its roots and dependencies.
#include "core/vm/heap/marker.hpp"

#include "core/vm/heap/live_map.hpp"
#include "core/vm/heap/object_slots.hpp"
#include "core/vm/heap/roots.hpp"
#include "core/vm/heap/work_stack.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/loading/loader.hpp"

namespace jarhost::vm {
namespace {

class Marker {
 public:
  explicit Marker(const SoftReferencePolicy& soft_references) : soft_references_(soft_references) {}

  void run() {
    for_each_loader([](Loader& loader) { loader.marked = false; });
    for_each_loader([this](Loader& loader) {
      if (loader.permanent || loader.pins > 0) mark_loader(loader);
    });
    const auto mark_cell = [this](Ref& cell) { mark(cell); };
    visit_shared_roots(mark_cell);
    for (Thread* thread : all_threads()) visit_thread_roots(*thread, mark_cell);
    drain();

    references_.process({[](Ref& slot) { return live_map.is_marked(slot); }, mark_cell, [this] { drain(); }});
    const auto sweep = [](Ref& cell) {
      if (!live_map.is_marked(cell)) cell = Ref::Null;
    };
    visit_weak_roots(sweep);
    visit_interned_strings(sweep, false);
    jit::visit_code_roots(sweep, false);
  }

 private:
  [[gnu::always_inline]] void mark(Ref ref) {
    if (ref != Ref::Null && map_.try_mark(ref)) objects_.push(ref);
  }

  void mark_loader(Loader& loader) {
    if (loader.marked.load(std::memory_order_relaxed)) return;
    loader.marked.store(true, std::memory_order_relaxed);
    loaders_.push_back(&loader);
  }

  [[gnu::noinline]] void scan_special(Object* object, const Class& type) {
    if (type.layout == Layout::Mirror) {
      mark_loader(*class_of_mirror(object).home);
    } else if (type.layout == Layout::ClassLoader) {
      if (Loader* loader = object->at<Loader*>(kLoaderRecordOffset)) mark_loader(*loader);
    } else if (const Ref referent = referent_slot(object); referent != Ref::Null && !map_.is_marked(referent)) {
      if (type.layout == Layout::SoftReference ? soft_references_.keeps(object) : awaits_finalization(object)) {
        mark(referent);
      } else {
        references_.add(object, type.layout);
      }
    }
  }

  [[gnu::always_inline]] void scan(Ref ref) {
    Object* object = decode(ref);
    const Class& type = object->type();
    map_.mark_extent(ref, size_in_heap(object, type));
    mark_loader(*type.home);
    if (type.layout != Layout::Plain && type.layout < Layout::ReferenceArray) [[unlikely]]
      scan_special(object, type);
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

  void drain() {
    for (drain_objects(); !loaders_.empty(); drain_objects()) {
      Loader& loader = *loaders_.back();
      loaders_.pop_back();
      loader.visit_roots([this](Ref& cell) { mark(cell); });
      for (Loader* other : loader.dependencies) mark_loader(*other);
    }
  }

  const SoftReferencePolicy& soft_references_;
  LiveMap map_ = live_map;
  WorkStack<Ref> objects_;
  std::vector<Loader*> loaders_;
  DiscoveredReferences references_;
};

}  // namespace

void mark_live_objects(const SoftReferencePolicy& soft_references) { Marker{soft_references}.run(); }

}  // namespace jarhost::vm
