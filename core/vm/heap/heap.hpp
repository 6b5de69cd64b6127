// What the rest of the VM asks of the heap. Any function that takes a Thread& may collect, and so move every object.
#pragma once

#include <cstddef>

#include "core/vm/heap/object.hpp"
#include "core/vm/loading/class.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

// Sizes the heap from vm_options. False when the addresses cannot be had.
bool initialize_heap();
// Once Throwable can be instantiated. Stress mode starts here.
void finish_heap_setup(Thread& thread);

// A buffer is zeroed in steps of this size, which leaves each in the nearest cache. Compiled code prefetches the next.
inline constexpr std::size_t kZeroingStep = std::size_t{16} << 10;

// A thread's buffer [tlab_top, tlab_end) is already zero. Null when it has no room.
inline Object* try_allocate(Thread& thread, const Class& type, std::size_t size) {
  if (size > thread.tlab_end - thread.tlab_top) return nullptr;
  auto* object = reinterpret_cast<Object*>(thread.tlab_top);
  thread.tlab_top += size;
  object->class_id = id_of(&type);
  return object;
}

constexpr std::size_t array_size(std::size_t length, unsigned element_shift) {
  return align_up(kArrayDataOffset + (length << element_shift), 8);
}

// These raise OutOfMemoryError. None initialises the class.
Object* allocate(Thread& thread, Class& type, std::size_t size);
Object* new_object(Thread& thread, Class& type);                  // Registers it if the class asks for that.
Array* new_array(Thread& thread, Class& array_type, i32 length);  // Raises NegativeArraySizeException too.
Object* clone_object(Thread& thread, Handle source);
// What Object's constructor does (JLS §12.6.1), so that a class can refuse to be built before its finalizer can run.
Object* make_finalizable(Thread& thread, Object* object);

std::size_t object_size(Object* object);

// Before a thread leaves.
void retire_allocation_buffer(Thread& thread);

// A full collection, which also unloads classes. `cause` is for the log.
void collect_fully(Thread& thread, const char* cause);

}  // namespace jarhost::vm
