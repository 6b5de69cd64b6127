// jdk.internal.misc.Unsafe and ScopedMemoryAccess. A static field's base is its class's mirror.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

#include "core/vm/base/memory.hpp"
#include "core/vm/control/memory_limits.hpp"
#include "core/vm/jdk/java_threads.hpp"
#include "core/vm/jdk/natives/support.hpp"
#include "core/vm/jdk/reflection.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/runtime/mapped_faults.hpp"

namespace jarhost::vm::natives {
namespace {

// The receiver, which says nothing.
using Unsafe = Slot;

template <class T>
T* address_in(Object* base, i64 offset) {
  return reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(base) + offset);
}

template <class T>
void after_store(Object* base, T* place) {
  if constexpr (std::is_same_v<T, Ref>) {
    if (base != nullptr) write_barrier(place);
  }
}

// Floats travel as their bits, and references as Ref.
template <class T, int Order>
T load_at(Thread& thread, Unsafe, Object* base, i64 offset) {
  T value;
  __atomic_load(address_in<T>(base, offset), &value, Order);
  raise_if_access_faulted(thread);
  return value;
}

template <int Order>
bool load_boolean_at(Thread& thread, Unsafe unsafe, Object* base, i64 offset) {
  return load_at<u8, Order>(thread, unsafe, base, offset) != 0;
}

template <class T, int Order>
void store_at(Thread& thread, Unsafe, Object* base, i64 offset, T value) {
  __atomic_store(address_in<T>(base, offset), &value, Order);
  after_store(base, address_in<T>(base, offset));
  raise_if_access_faulted(thread);
}

template <class T>
T compare_and_exchange(Thread& /*thread*/, Unsafe, Object* base, i64 offset, T expected, T value) {
  T* place = address_in<T>(base, offset);
  if (__atomic_compare_exchange(place, &expected, &value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
    after_store(base, place);
  }
  return expected;
}

template <class T>
bool compare_and_set(Thread& thread, Unsafe unsafe, Object* base, i64 offset, T expected, T value) {
  return compare_and_exchange(thread, unsafe, base, offset, expected, value) == expected;
}

Object* object_at_address(Thread& /*thread*/, Unsafe, i64 address) { return *reinterpret_cast<Object**>(address); }

template <std::memory_order Order>
void fence(Thread& /*thread*/) {
  std::atomic_thread_fence(Order);
}

// Java turns a zero into OutOfMemoryError.
i64 reallocate_memory(Thread& /*thread*/, Unsafe, i64 address, i64 size) {
  return reinterpret_cast<i64>(std::realloc(reinterpret_cast<void*>(address), size));
}
i64 allocate_memory(Thread& thread, Unsafe unsafe, i64 size) {
  note_native_allocation(thread, size);
  return reallocate_memory(thread, unsafe, 0, size);
}
void free_memory(Thread& /*thread*/, Unsafe, i64 address) { std::free(reinterpret_cast<void*>(address)); }

void set_memory(Thread& thread, Unsafe, Object* base, i64 offset, i64 size, u8 value) {
  guard_bulk_access(thread, [&] { std::memset(address_in<u8>(base, offset), value, size); });
}

void copy_memory(Thread& thread, Unsafe, Object* source, i64 source_offset, Object* target, i64 target_offset,
                 i64 size) {
  guard_bulk_access(thread, [&] {
    std::memmove(address_in<u8>(target, target_offset), address_in<u8>(source, source_offset), size);
  });
}

void copy_swapping(Thread& thread, Unsafe unsafe, Object* source, i64 source_offset, Object* target, i64 target_offset,
                   i64 size, i64 element_size) {
  copy_memory(thread, unsafe, source, source_offset, target, target_offset, size);
  u8* const first = address_in<u8>(target, target_offset);
  for (u8* element = first; element < first + size; element += element_size)
    std::reverse(element, element + element_size);
}

template <bool Static>
Field& unsafe_field(Thread& thread, Object* reflected) {
  Field& field = field_of_reflected(thread, reflected);
  if (field.is_static() != Static) raise(thread, JavaError::IllegalArgument);
  return field;
}

template <bool Static>
i64 field_offset(Thread& thread, Unsafe, Object* reflected) {
  return unsafe_field<Static>(thread, reflected).offset;
}

Object* static_field_base(Thread& thread, Unsafe, Object* reflected) {
  return unsafe_field<true>(thread, reflected).holder->mirror();
}

i64 named_field_offset(Thread& thread, Unsafe, Object* mirror, Object* name) {
  const std::string wanted = to_utf8(name);
  for (const Field& field : class_of_mirror(mirror).fields) {
    if (field.name == wanted) return field.offset;
  }
  raise(thread, JavaError::Internal, wanted);
}

const Class& unsafe_array_type(Thread& thread, Object* mirror) {
  if (!class_of_mirror(mirror).is_array()) raise(thread, JavaError::IllegalArgument, "not an array class");
  return class_of_mirror(mirror);
}

i32 array_base_offset(Thread& thread, Unsafe, Object* mirror) {
  unsafe_array_type(thread, mirror);
  return kArrayDataOffset;
}
i32 array_index_scale(Thread& thread, Unsafe, Object* mirror) {
  return 1 << unsafe_array_type(thread, mirror).element_shift;
}

bool needs_initialization(Thread& /*thread*/, Unsafe, Object* mirror) {
  const Class& type = class_of_mirror(mirror);
  return !type.is_array() && !type.is_primitive() && !type.is_initialized();
}

void ensure_initialized(Thread& thread, Unsafe unsafe, Object* mirror) {
  if (needs_initialization(thread, unsafe, mirror)) initialize_class(thread, class_of_mirror(mirror));
}

Object* allocate_instance(Thread& thread, Unsafe, Object* mirror) {
  return new_blank_instance(thread, class_of_mirror(non_null(thread, mirror)));
}

Object* define_unsafely(Thread& thread, Unsafe, Object* name, Array* file, i32 start, i32 size, Object* loader,
                        Handle domain) {
  if (start < 0 || i64{start} + size > file->length) raise(thread, JavaError::ArrayIndexOutOfBounds);
  const std::vector<u8> bytes{file->data<u8>() + start, file->data<u8>() + start + size};
  const std::string expected = name == nullptr ? std::string{} : internal_name(name);
  const HandleScope scope{thread};
  const Definition definition{
      .bytes = bytes, .name = expected, .protection_domain = domain, .source = "__JVM_DefineClass__"};
  return define_class(thread, loader_of(loader), definition).mirror();
}

void throw_unchecked(Thread& thread, Unsafe, Object* exception) { raise(thread, non_null(thread, exception)); }

void park(Thread& thread, Unsafe, bool absolute, i64 time) { park_thread(thread, absolute, time); }
void unpark(Thread& /*thread*/, Unsafe, Object* java_thread) {
  if (java_thread != nullptr) unpark_thread(java_thread);
}

i32 load_average(Thread& /*thread*/, Unsafe, Array* averages, i32 count) {
  return getloadavg(averages->data<double>(), count);
}

// UnsafeConstants only zeroes its fields, for the VM to fill in before Unsafe reads them.
void set_unsafe_constants(Thread& thread) {
  static constexpr const char* kName = "jdk/internal/misc/UnsafeConstants";
  Object* statics = KnownClass{kName}(thread).mirror();
  statics->at<i32>(known_field_offset(kName, "ADDRESS_SIZE0")) = sizeof(void*);
  statics->at<i32>(known_field_offset(kName, "PAGE_SIZE")) = kPageSize;
  statics->at<bool>(known_field_offset(kName, "UNALIGNED_ACCESS")) = true;
}

// The scope already refuses new accesses. This waits until none is under way, and no compiled loop can still be
// relying on a check that it made earlier.
bool close_scope(Thread& thread) {
  for (bool busy = true; busy;) {
    {
      const InNative yielding{thread};
      std::this_thread::yield();
    }
    const StoppedWorld stopped{thread};
    busy = false;
    for (Thread* other : all_threads()) {
      if (other == &thread) continue;
      jit::deoptimize_stack(*other);
      for_each_activation(*other,
                          [&](const Activation& frame) { return !(busy = busy || frame.method->has(kScoped)); });
    }
  }
  return true;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
// clang-format off
#define JARHOST_UNSAFE_ACCESSORS(name, letter, T)                                                   \
  bind<load_at<T, __ATOMIC_RELAXED>>("get" name, "(Ljava/lang/Object;J)" letter),                   \
  bind<load_at<T, __ATOMIC_SEQ_CST>>("get" name "Volatile", "(Ljava/lang/Object;J)" letter),        \
  bind<store_at<T, __ATOMIC_RELAXED>>("put" name, "(Ljava/lang/Object;J" letter ")V"),              \
  bind<store_at<T, __ATOMIC_SEQ_CST>>("put" name "Volatile", "(Ljava/lang/Object;J" letter ")V")
#define JARHOST_UNSAFE_ATOMICS(name, letter, T)                                                     \
  bind<compare_and_set<T>>("compareAndSet" name, "(Ljava/lang/Object;J" letter letter ")Z"),        \
  bind<compare_and_exchange<T>>("compareAndExchange" name, "(Ljava/lang/Object;J" letter letter ")" letter)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

Builtins unsafe_builtins() {
  static constexpr std::array kTable{
      bind<set_unsafe_constants>("registerNatives", "()V"),
      bind<load_boolean_at<__ATOMIC_RELAXED>>("getBoolean", "(Ljava/lang/Object;J)Z"),
      bind<load_boolean_at<__ATOMIC_SEQ_CST>>("getBooleanVolatile", "(Ljava/lang/Object;J)Z"),
      bind<store_at<u8, __ATOMIC_RELAXED>>("putBoolean", "(Ljava/lang/Object;JZ)V"),
      bind<store_at<u8, __ATOMIC_SEQ_CST>>("putBooleanVolatile", "(Ljava/lang/Object;JZ)V"),
      JARHOST_UNSAFE_ACCESSORS("Byte", "B", i8),
      JARHOST_UNSAFE_ACCESSORS("Char", "C", u16),
      JARHOST_UNSAFE_ACCESSORS("Short", "S", i16),
      JARHOST_UNSAFE_ACCESSORS("Int", "I", i32),
      JARHOST_UNSAFE_ACCESSORS("Float", "F", i32),
      JARHOST_UNSAFE_ACCESSORS("Long", "J", i64),
      JARHOST_UNSAFE_ACCESSORS("Double", "D", i64),
      JARHOST_UNSAFE_ACCESSORS("Reference", "Ljava/lang/Object;", Ref),
      JARHOST_UNSAFE_ATOMICS("Int", "I", i32),
      JARHOST_UNSAFE_ATOMICS("Long", "J", i64),
      JARHOST_UNSAFE_ATOMICS("Reference", "Ljava/lang/Object;", Ref),
      bind<fence<std::memory_order_acquire>>("loadFence", "()V"),
      bind<fence<std::memory_order_release>>("storeFence", "()V"),
      bind<fence<std::memory_order_seq_cst>>("fullFence", "()V"),
      bind<object_at_address>("getUncompressedObject", "(J)Ljava/lang/Object;"),
      bind<allocate_memory>("allocateMemory0", "(J)J"),
      bind<reallocate_memory>("reallocateMemory0", "(JJ)J"),
      bind<free_memory>("freeMemory0", "(J)V"),
      bind<set_memory>("setMemory0", "(Ljava/lang/Object;JJB)V"),
      bind<copy_memory>("copyMemory0", "(Ljava/lang/Object;JLjava/lang/Object;JJ)V"),
      bind<copy_swapping>("copySwapMemory0", "(Ljava/lang/Object;JLjava/lang/Object;JJJ)V"),
      bind<field_offset<false>>("objectFieldOffset0", "(Ljava/lang/reflect/Field;)J"),
      bind<named_field_offset>("objectFieldOffset1", "(Ljava/lang/Class;Ljava/lang/String;)J"),
      bind<field_offset<true>>("staticFieldOffset0", "(Ljava/lang/reflect/Field;)J"),
      bind<static_field_base>("staticFieldBase0", "(Ljava/lang/reflect/Field;)Ljava/lang/Object;"),
      bind<array_base_offset>("arrayBaseOffset0", "(Ljava/lang/Class;)I"),
      bind<array_index_scale>("arrayIndexScale0", "(Ljava/lang/Class;)I"),
      bind<needs_initialization>("shouldBeInitialized0", "(Ljava/lang/Class;)Z"),
      bind<ensure_initialized>("ensureClassInitialized0", "(Ljava/lang/Class;)V"),
      bind<allocate_instance>("allocateInstance", "(Ljava/lang/Class;)Ljava/lang/Object;"),
      bind<define_unsafely>(
          "defineClass0",
          "(Ljava/lang/String;[BIILjava/lang/ClassLoader;Ljava/security/ProtectionDomain;)Ljava/lang/Class;"),
      bind<throw_unchecked>("throwException", "(Ljava/lang/Throwable;)V"),
      bind<park>("park", "(ZJ)V"),
      bind<unpark>("unpark", "(Ljava/lang/Object;)V"),
      bind<load_average>("getLoadAverage0", "([DI)I"),
  };
  return kTable;
}

#undef JARHOST_UNSAFE_ACCESSORS
#undef JARHOST_UNSAFE_ATOMICS

Builtins scoped_memory_builtins() {
  static constexpr std::array kTable{
      bind<nothing_to_register>("registerNatives", "()V"),
      bind<close_scope>("closeScope0",
                        "(Ljdk/internal/misc/ScopedMemoryAccess$Scope;"
                        "Ljdk/internal/misc/ScopedMemoryAccess$Scope$ScopedAccessError;)Z"),
  };
  return kTable;
}

}  // namespace jarhost::vm::natives
