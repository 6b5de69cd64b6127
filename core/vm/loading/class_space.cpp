// Blocks are reused only at their own size and never merged, so a stale ClassId still points at a block's start.
#include "core/vm/loading/class_space.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include <cstring>
#include <unordered_map>
#include <utility>

#include "core/vm/base/memory.hpp"
#include "core/vm/loading/class.hpp"

namespace jarhost::vm {
namespace {

struct RecordBlock {
  u32 size;
  std::atomic<bool> live;
  RecordBlock* next_free;
};

struct ClassSpace {
  std::mutex mutex;
  std::uintptr_t top = kClassSpaceBase;
  std::unordered_map<std::size_t, RecordBlock*> free_blocks;
};

ClassSpace& class_space() {
  static auto* space = new ClassSpace;
  return *space;
}

RecordBlock& block_of(const Class* type) {
  return const_cast<RecordBlock*>(reinterpret_cast<const RecordBlock*>(type))[-1];
}

// Lets ASan report the use of a freed record, as it does that of a freed arena.
void set_poisoned([[maybe_unused]] RecordBlock& block, [[maybe_unused]] bool poisoned) {
#ifdef __SANITIZE_ADDRESS__
  (poisoned ? __asan_poison_memory_region : __asan_unpoison_memory_region)(&block + 1, block.size - sizeof block);
#endif
}

}  // namespace

bool initialize_class_space() { return map_pages(kHeapBase - kClassSpaceBase, kClassSpaceBase) != nullptr; }

void* allocate_class_record(std::size_t size) {
  size += sizeof(RecordBlock);
  size = align_up(size, std::bit_floor(size) / 8);
  ClassSpace& space = class_space();
  const std::lock_guard lock{space.mutex};
  RecordBlock* block = nullptr;
  if (RecordBlock*& free = space.free_blocks[size]; free != nullptr) {
    block = std::exchange(free, free->next_free);
    set_poisoned(*block, false);
    std::memset(static_cast<void*>(block + 1), 0, size - sizeof(RecordBlock));
  } else if (space.top + size <= kHeapBase) {
    block = reinterpret_cast<RecordBlock*>(std::exchange(space.top, space.top + size));
    block->size = static_cast<u32>(size);
  }
  return block == nullptr ? nullptr : block + 1;
}

void free_class_record(Class& type) {
  RecordBlock& block = block_of(&type);
  type.home->record_bytes -= block.size;
  if (block.live.exchange(false)) {
    const std::lock_guard lock{hierarchy_mutex()};
    // Its subclasses go with it, and must not look at it when their turn comes.
    for (Class* below = type.first_subclass; below != nullptr; below = below->next_sibling) below->super = nullptr;
    if (type.next_sibling != nullptr) type.next_sibling->previous_sibling = type.previous_sibling;
    if (type.previous_sibling != nullptr) {
      type.previous_sibling->next_sibling = type.next_sibling;
    } else if (type.super != nullptr && type.super->first_subclass == &type) {
      type.super->first_subclass = type.next_sibling;
    }
  }
  ClassSpace& space = class_space();
  const std::lock_guard lock{space.mutex};
  set_poisoned(block, true);
  block.next_free = std::exchange(space.free_blocks[block.size], &block);
}

std::size_t class_record_size(const void* record) { return block_of(static_cast<const Class*>(record)).size; }

bool is_live_class(ClassId id) { return id != ClassId::None && block_of(class_at(id)).live.load(); }

std::mutex& hierarchy_mutex() {
  static std::mutex mutex;
  return mutex;
}

void publish_class(Class& type) {
  const std::lock_guard lock{hierarchy_mutex()};
  if (block_of(&type).live.exchange(true) || type.super == nullptr) return;
  type.next_sibling = std::exchange(type.super->first_subclass, &type);
  if (type.next_sibling != nullptr) type.next_sibling->previous_sibling = &type;
}

}  // namespace jarhost::vm
