#include "core/vm/heap/compactor.hpp"

#include <cstring>

#include "core/vm/heap/discovered_references.hpp"
#include "core/vm/heap/live_map.hpp"
#include "core/vm/heap/object_slots.hpp"
#include "core/vm/heap/roots.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/loading/loader.hpp"

namespace jarhost::vm {
namespace {

// Not idempotent: each cell must pass through here exactly once.
struct Forwarder {
  LiveMap map = live_map;
  Ref first_moving = live_map.dense_prefix_end(spaces.old);

  [[gnu::always_inline]] void operator()(Ref& cell) const {
    if (cell >= first_moving) cell = map.destination_of(cell);
  }
};

// The loaders come last, since a walk of frames may read their mirrors.
void forward_roots(const Forwarder& forward) {
  for (Thread* thread : all_threads()) visit_thread_roots(*thread, forward);
  visit_shared_roots(forward);
  visit_weak_roots(forward);
  visit_interned_strings(forward, false);
  jit::visit_code_roots(forward, false);
  for_each_loader([&](Loader& loader) {
    loader.visit_roots(forward);
    loader.may_hold_young = false;
  });
}

// Each stretch of adjacent live objects is updated in place and then moved as a whole, while it is still in the cache.
std::uintptr_t slide(const Space& space, std::uintptr_t destination, const Forwarder forward) {
  constexpr std::size_t kStretchSize = 32 * kKiB;
  const std::uintptr_t end = space.top;
  for (std::uintptr_t first = forward.map.next_marked(space.start, end); first < end;) {
    std::uintptr_t address = first;
    do {
      Object* object = object_at(address);
      const Class& type = object->type();
      const std::size_t size = size_in_heap(object, type);
      for_each_slot(object, type, forward);
      if (is_reference_layout(type.layout)) [[unlikely]]
        forward(referent_slot(object));
      note_old_object(destination + (address - first), size);
      address += size;
    } while (address < end && address - first < kStretchSize && forward.map.is_marked(encode(object_at(address))));
    if (destination != first) {
      std::memmove(reinterpret_cast<void*>(destination), reinterpret_cast<void*>(first), address - first);
    }
    destination += address - first;
    first = forward.map.next_marked(address, end);
  }
  return destination;
}

}  // namespace

void compact_heap() {
  const std::array sources{&spaces.old, &spaces.from(), &spaces.eden};
  std::uintptr_t new_top = spaces.old.start;
  for (const Space* space : sources) new_top = live_map.plan(*space, new_top);

  const Forwarder forward;
  forward_roots(forward);
  std::uintptr_t destination = spaces.old.start;
  for (const Space* space : sources) destination = slide(*space, destination, forward);

  clear_table(card_of(object_at(spaces.old.start)), align_up(spaces.old.used(), kCardSize) >> kCardShift);
  for (Space* space : sources) {
    live_map.clear(*space);
    space->cut_to(space == &spaces.old ? new_top : space->start);
  }
}

}  // namespace jarhost::vm
