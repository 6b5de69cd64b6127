// Allocation beyond a thread's buffer, up to OutOfMemoryError.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <optional>

#include "core/vm/base/options.hpp"
#include "core/vm/control/memory_limits.hpp"
#include "core/vm/control/ownership.hpp"
#include "core/vm/heap/collections.hpp"
#include "core/vm/heap/critical_regions.hpp"
#include "core/vm/heap/global_roots.hpp"
#include "core/vm/heap/heap.hpp"
#include "core/vm/heap/heap_usage.hpp"
#include "core/vm/heap/object_slots.hpp"
#include "core/vm/heap/overdraft.hpp"
#include "core/vm/heap/sizing.hpp"
#include "core/vm/heap/spaces.hpp"
#include "core/vm/jni/jni_state.hpp"
#include "core/vm/loading/loader.hpp"
#include "core/vm/runtime/calls.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm {
namespace {

constexpr std::size_t kLeastBuffer = 2 * kKiB;
constexpr std::size_t kLargestBuffer = 256 * kKiB;
constexpr i32 kLongestArray = std::numeric_limits<i32>::max() - 2;
constexpr std::size_t kErrorOverdraft = kMiB / 2;
constexpr std::string_view kHeapIsFull = "Java heap space";

KnownMethod register_finalizer{"java/lang/ref/Finalizer", "register", "(Ljava/lang/Object;)V"};

Ref* spare_error = nullptr;
unsigned stress_period = 0;
thread_local bool building_error = false;
thread_local bool has_overdraft = false;

// Ends the allocation: `address` is taken from `space`, but not zero yet.
Object* begin_object(Thread& thread, const Space& space, std::uintptr_t address, const Class& type, std::size_t size) {
  space.zero(address, size);
  thread.allocated_bytes += size;
  Object* object = object_at(address);
  object->class_id = id_of(&type);
  if (&space == &spaces.old) {
    note_old_object(address, size);
    if (type.layout != Layout::PrimitiveArray) write_barrier(reinterpret_cast<Ref*>(object), size / sizeof(Ref));
  }
  return object;
}

Object* try_allocate_in(Space& space, Thread& thread, const Class& type, std::size_t size) {
  const std::uintptr_t address = space.take(size, size);
  return address == 0 ? nullptr : begin_object(thread, space, address, type, size);
}

// A thread that has allocated little gets a small buffer, so that thousands of them do not fill eden.
Object* try_allocate_young(Thread& thread, const Class& type, std::size_t size) {
  if (const std::size_t left = thread.tlab_limit - thread.tlab_top; size > left) {
    const std::size_t wanted = std::min(thread.allocated_bytes / 8, spaces.eden.capacity() / 32);
    std::size_t buffer_size = align_up(std::clamp(wanted, kLeastBuffer, kLargestBuffer), 64);
    const bool keep_buffer = size > buffer_size / 4 || left > buffer_size / 16;
    if (keep_buffer || stress_period != 0) return try_allocate_in(spaces.eden, thread, type, size);
    const std::uintptr_t buffer = spaces.eden.take(size, buffer_size);
    if (buffer == 0) return nullptr;
    retire_allocation_buffer(thread);
    thread.tlab_top = thread.tlab_end = buffer;
    thread.tlab_limit = buffer + buffer_size;
    sizing.prepare_for_survivors();
  }
  const std::uintptr_t end = std::max(thread.tlab_top + size, thread.tlab_end + kZeroingStep);
  const std::size_t step = std::min(end, thread.tlab_limit) - thread.tlab_end;
  spaces.eden.zero(thread.tlab_end, step);
  thread.tlab_end += step;
  thread.allocated_bytes += step;
  return try_allocate(thread, type, size);
}

// The error and its stack trace may go a little beyond the maximum.
Object* try_overdraw(Thread& thread, const Class& type, std::size_t size) {
  if (spaces.used() + size > sizing.max_heap() + kErrorOverdraft * (has_overdraft ? 8 : 1)) return nullptr;
  return begin_object(thread, spaces.old, spaces.old.top.fetch_add(size), type, size);
}

[[noreturn]] void raise_heap_is_full(Thread& thread) {
  if (spare_error == nullptr) fatal("the heap is too small to start the JVM: raise -Xmx");
  if (vm_options.exit_on_full_heap) {
    fmt::print(stderr, "Terminating due to java.lang.OutOfMemoryError: {}\n", kHeapIsFull);
    std::_Exit(3);
  }
  if (building_error) raise(thread, decode(*spare_error));
  building_error = true;
  try {
    raise(thread, JavaError::OutOfMemory, kHeapIsFull);
  } catch (const JavaThrow&) {
    building_error = false;
    throw;
  }
}

// While the world is stopped. Tries ever more thorough collections.
Object* collect_and_allocate(Thread& thread, const Class& type, std::size_t size, bool in_old) {
  for (const Collection kind : {Collection::Minor, Collection::Full, Collection::LastResort}) {
    if (kind == Collection::Minor && (in_old || sizing.full_collection_is_due())) continue;
    collect(thread, kind, "Allocation Failure");
    if (!sizing.make_room(size, in_old)) continue;
    if (Object* object = try_allocate_in(in_old ? spaces.old : spaces.eden, thread, type, size)) return object;
  }
  return nullptr;
}

// The object is made before the world resumes, or others could take its room.
Object* allocate_after_collecting(Thread& thread, const Class& type, std::size_t size, bool in_old) {
  const u64 seen = collection_count();
  Space& space = in_old ? spaces.old : spaces.eden;
  for (std::optional<CriticalRegionBar> bar;; give_critical_regions_time(thread)) {
    const StoppedWorld stopped{thread};
    if (collection_count() != seen) {
      if (Object* object = try_allocate_in(space, thread, type, size)) return object;
    }
    if (objects_may_move()) return collect_and_allocate(thread, type, size, in_old);
    if (sizing.lend(size, in_old)) return try_allocate_in(space, thread, type, size);
    if (jni_state_of(thread).critical_depth != 0) return nullptr;  // It would wait for itself.
    if (!bar) bar.emplace();
  }
}

void collect_for_stress(Thread& thread) {
  static std::atomic<u64> allocations = 0;
  const u64 count = ++allocations;
  if (count % stress_period != 0) return;
  collect(thread, count / stress_period % 16 == 0 ? Collection::Full : Collection::Minor, "Stress");
}

// Only a full collection unloads classes, and a program may define many while it allocates little.
void watch_method_area(Thread& thread) {
  static std::atomic<i64> mirrors_until_look = 0;
  if (mirrors_until_look-- > 0) return;
  // A look passes over all loaders, so there are fewer as they get more.
  const UnloadableMetadata metadata = unloadable_metadata();
  mirrors_until_look = static_cast<i64>(32 + metadata.loaders / 16);
  if (sizing.method_area_has_grown(metadata.bytes)) collect(thread, Collection::Full, "Metadata GC Threshold");
}

[[gnu::noinline]] Object* allocate_slowly(Thread& thread, const Class& type, std::size_t size) {
  if (size > kMiB && !building_error) check_large_allocation(thread, size);
  if (size > sizing.max_heap()) {
    // It cannot help, but SoftReference promises to be cleared before any OutOfMemoryError.
    collect(thread, Collection::LastResort, "Allocation Failure");
    raise_heap_is_full(thread);
  }
  if (stress_period != 0) collect_for_stress(thread);
  // A mirror lives until a full collection in any case.
  const bool is_mirror = type.layout == Layout::Mirror;
  if (is_mirror) watch_method_area(thread);
  const bool in_old = is_mirror || sizing.belongs_in_old(size);
  Object* object = in_old ? try_allocate_in(spaces.old, thread, type, size) : nullptr;
  if (object == nullptr && (!in_old || size <= spaces.eden.capacity() / 2)) {
    object = try_allocate_young(thread, type, size);
  }
  if (object != nullptr) return object;
  if (!building_error) {
    do {
      object = allocate_after_collecting(thread, type, size, in_old && !is_mirror);
    } while (object == nullptr && relieve_full_heap(thread, size));
    if (object != nullptr) return object;
  }
  // One plugin's appetite must not ruin a class that all of them share.
  const bool may_overdraw =
      building_error || has_overdraft || (served_owner(thread) != nullptr && is_in_shared_initializer(thread));
  object = may_overdraw ? try_overdraw(thread, type, size) : nullptr;
  if (object == nullptr) raise_heap_is_full(thread);
  return object;
}

Object* registered(Thread& thread, Object* object) {
  if (object->type().has(kOwnable)) note_ownable(thread, object);
  return object;
}

}  // namespace

Object* make_finalizable(Thread& thread, Object* object) {
  if (!object->type().has(kHasFinalizer)) return object;
  const HandleScope scope{thread};
  const Handle held = thread.hold(object);
  call(thread, register_finalizer, held);
  return held.get();
}

Overdraft::Overdraft() { has_overdraft = true; }
Overdraft::~Overdraft() { has_overdraft = false; }

void finish_heap_setup(Thread& thread) {
  spare_error = new_global_root(new_exception(thread, error_class(thread, JavaError::OutOfMemory), kHeapIsFull));
  KnownField<i32> depth{"java/lang/Throwable", "depth"};
  // With these null, Throwable records nothing in the instance, which every thread shares.
  for (const char* name : {"backtrace", "stackTrace", "suppressedExceptions", "cause"}) {
    decode(*spare_error)->set_ref_at(known_field_offset("java/lang/Throwable", name), nullptr);
  }
  depth.set(decode(*spare_error), 0);
  stress_period = vm_options.gc_stress;
  retire_allocation_buffer(thread);
}

Object* allocate(Thread& thread, Class& type, std::size_t size) {
  size = align_up(size, 8);
  Object* object = type.layout == Layout::Mirror ? nullptr : try_allocate(thread, type, size);
  return object != nullptr ? object : allocate_slowly(thread, type, size);
}

Object* new_object(Thread& thread, Class& type) {
  return registered(thread, allocate(thread, type, type.instance_size));
}

Array* new_array(Thread& thread, Class& array_type, i32 length) {
  if (length < 0) raise(thread, JavaError::NegativeArraySize, std::to_string(length));
  if (length > kLongestArray) raise(thread, JavaError::OutOfMemory, "Requested array size exceeds VM limit");
  auto* array = static_cast<Array*>(allocate(thread, array_type, array_size(length, array_type.element_shift)));
  array->length = length;
  return array;
}

Object* clone_object(Thread& thread, Handle source) {
  const std::size_t size = object_size(source.get());
  Object* copy = allocate(thread, source->type(), size);
  std::memcpy(&copy->at<char>(kObjectHeaderSize), &source->at<char>(kObjectHeaderSize), size - kObjectHeaderSize);
  return make_finalizable(thread, registered(thread, copy));
}

std::size_t object_size(Object* object) { return size_in_heap(object, object->type()); }

void retire_allocation_buffer(Thread& thread) {
  thread.allocated_bytes = bytes_allocated_by(thread);
  thread.tlab_top = thread.tlab_end = thread.tlab_limit = 0;
}

// A buffer is counted as it is zeroed. The two ends are not read at once, so their distance may be nonsense.
u64 bytes_allocated_by(const Thread& thread) {
  const std::size_t unused = thread.tlab_end - thread.tlab_top;
  return thread.allocated_bytes - (unused <= kLargestBuffer ? unused : 0);
}

}  // namespace jarhost::vm
