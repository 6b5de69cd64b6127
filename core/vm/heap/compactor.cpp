#include "core/vm/heap/compactor.hpp"

#include <cstring>

#include "core/vm/base/memory.hpp"
#include "core/vm/heap/discovered_references.hpp"
#include "core/vm/heap/filler.hpp"
#include "core/vm/heap/live_map.hpp"
#include "core/vm/heap/object_slots.hpp"
#include "core/vm/heap/roots.hpp"
#include "core/vm/heap/workers.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/loading/loader.hpp"

namespace jarhost::vm {
namespace {

constexpr std::size_t kBytesCompactedAlone = 4 * kMiB;

// Turns the garbage before `end` into marked fillers, and returns their bytes.
std::size_t keep_gaps_before(std::uintptr_t end) {
  std::size_t kept = 0;
  for (std::uintptr_t gap = live_map.next_unmarked(spaces.old.start, end); gap < end;) {
    const std::size_t size = live_map.next_marked(gap, end) - gap;
    fill_old_gap(gap, size);
    live_map.mark_extent(encode(object_at(gap)), size, false);
    if (size >= kMiB) {
      const std::uintptr_t first_page = align_up(gap + kArrayDataOffset, kPageSize);
      discard_pages(object_at(first_page), (gap + size - first_page) & ~(kPageSize - 1));
    }
    kept += size;
    gap = live_map.next_unmarked(gap + size, end);
  }
  return kept;
}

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

// Whole objects: it starts at one, or in garbage.
struct Region {
  std::uintptr_t start;
  std::uintptr_t end;
};

// Small enough to be still in the cache when it is moved. Only the old generation knows where its objects start.
std::vector<Region> split_into_regions() {
  std::vector<Region> regions;
  std::uintptr_t start = spaces.old.start;
  for (std::uintptr_t border = start + kRegionSize; border < spaces.old.top; border += kRegionSize) {
    const std::uintptr_t end =
        live_map.is_marked(encode(object_at(border))) ? address_of(decode(object_covering(border))) : border;
    if (end > start) regions.push_back({std::exchange(start, end), end});
  }
  regions.push_back({start, spaces.old.top});
  for (const Space* young : {&spaces.from(), &spaces.eden}) regions.push_back({young->start, young->top});
  return regions;
}

void update_region(Region region, const Forwarder forward) {
  std::uintptr_t address = forward.map.next_marked(region.start, region.end);
  if (address == region.end) return;
  std::uintptr_t destination = address_of(decode(forward.map.destination_of(encode(object_at(address)))));
  while (address < region.end) {
    Object* object = object_at(address);
    const Class& type = object->type();
    const std::size_t size = size_in_heap(object, type);
    for_each_slot(object, type, forward);
    if (is_reference_layout(type.layout)) [[unlikely]]
      forward(referent_slot(object));
    note_old_object(destination, size);
    destination += size;
    address = forward.map.next_marked(address + size, region.end);
  }
}

void move_region(Region region) {
  for (std::uintptr_t first = live_map.next_marked(region.start, region.end); first < region.end;) {
    const std::uintptr_t end = live_map.next_unmarked(first, region.end);
    void* destination = decode(live_map.destination_of(encode(object_at(first))));
    if (address_of(destination) != first) std::memmove(destination, reinterpret_cast<void*>(first), end - first);
    first = live_map.next_marked(end, region.end);
  }
}

// Regions are updated in any order, but moved in theirs, since each may land on those before it.
void slide(const Forwarder& forward, bool in_parallel) {
  std::vector<Region> regions = split_into_regions();
  std::erase_if(regions,
                [&](Region region) { return live_map.stays_below(region.start, region.end, forward.first_moving); });
  std::atomic<u32> taken = 0;
  std::atomic<u32> moved = 0;
  const auto work = [&] {
    for (u32 number = taken++; number < regions.size(); number = taken++) {
      update_region(regions[number], forward);
      for (u32 seen = moved; seen != number; seen = moved) moved.wait(seen);
      move_region(regions[number]);
      ++moved;
      moved.notify_all();
    }
  };
  if (in_parallel) {
    run_with_helpers(work, work);
  } else {
    work();
  }
}

}  // namespace

void compact_heap(std::size_t most_gaps) {
  spaces.old_gaps = keep_gaps_before(live_map.sparse_garbage_end(spaces.old, most_gaps));
  const std::array sources{&spaces.old, &spaces.from(), &spaces.eden};
  std::uintptr_t new_top = spaces.old.start;
  for (const Space* space : sources) new_top = live_map.plan(*space, new_top);

  const Forwarder forward;
  forward_roots(forward);
  slide(forward, has_helpers() && new_top - spaces.old.start > kBytesCompactedAlone);

  clear_table(card_of(object_at(spaces.old.start)), align_up(spaces.old.used(), kCardSize) >> kCardShift);
  for (Space* space : sources) {
    live_map.clear(*space);
    space->cut_to(space == &spaces.old ? new_top : space->start);
  }
}

}  // namespace jarhost::vm
