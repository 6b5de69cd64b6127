// Arrays and direct buffers.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "core/vm/heap/heap.hpp"
#include "core/vm/jni/jni_state.hpp"
#include "core/vm/jni/jni_table.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/runtime/calls.hpp"

namespace jarhost::vm {
namespace {

KnownClass jni_direct_buffer{"sun/nio/ch/DirectBuffer"};
KnownMethod jni_direct_buffer_constructor{"java/nio/DirectByteBuffer", "<init>", "(JI)V"};
KnownField<i64> jni_buffer_address{"java/nio/Buffer", "address"};
KnownField<i32> jni_buffer_capacity{"java/nio/Buffer", "capacity"};

Array* jni_array(Thread& thread, jarray array) { return non_null(thread, handle_of(array).array()); }

Array* array_with_index(Thread& thread, jarray reference, jsize index) {
  Array* array = jni_array(thread, reference);
  if (index < 0 || index >= array->length)
    raise(thread, JavaError::ArrayIndexOutOfBounds, describe_bad_index(index, array->length));
  return array;
}

// By the array's own element size, so that one copy of the code serves every type.
std::span<u8> array_bytes(Thread& thread, jarray reference, jsize start, jsize length) {
  Array* array = jni_array(thread, reference);
  if (length < 0) raise(thread, JavaError::ArrayIndexOutOfBounds, fmt::format("Length {} is negative", length));
  if (start < 0 || start > array->length - length) {
    raise(thread, JavaError::ArrayIndexOutOfBounds,
          fmt::format("Array region {}..{} out of bounds for length {}", start, i64{start} + length, array->length));
  }
  const unsigned shift = array->type().element_shift;
  return {array->data<u8>() + (static_cast<std::size_t>(start) << shift), static_cast<std::size_t>(length) << shift};
}

std::span<u8> array_bytes(Thread& thread, jarray array) {
  return array_bytes(thread, array, 0, jni_array(thread, array)->length);
}

void get_array_region(JNIEnv* env, jarray array, jsize start, jsize length, void* out) {
  enter_vm(env, [&](Thread& thread) {
    std::ranges::copy(array_bytes(thread, array, start, length), static_cast<u8*>(out));
  });
}

void set_array_region(JNIEnv* env, jarray array, jsize start, jsize length, const void* in) {
  enter_vm(env, [&](Thread& thread) {
    const std::span<u8> bytes = array_bytes(thread, array, start, length);
    std::copy_n(static_cast<const u8*>(in), bytes.size(), bytes.data());
  });
}

void* get_array_elements(JNIEnv* env, jarray array, jboolean* is_copy) {
  return enter_vm<void*>(env, [&](Thread& thread) {
    const std::span<u8> bytes = array_bytes(thread, array);
    return std::memcpy(allocate_for_native(thread, bytes.size(), is_copy), bytes.data(), bytes.size());
  });
}

void release_array_elements(JNIEnv* env, jarray array, void* copy, jint mode) {
  if (mode != JNI_ABORT) set_array_region(env, array, 0, env->GetArrayLength(array), copy);
  if (mode != JNI_COMMIT) std::free(copy);
}

jarray new_primitive_array(JNIEnv* env, Kind kind, jsize length) {
  return enter_vm<jarray>(env, [&](Thread& thread) { return new_array(thread, primitive_array_class(kind), length); });
}

// Gives one of the functions above the exact signature of a slot of the table.
template <auto Function, class Result, class... Args>
void install_typed(Result (*&slot)(Args...)) {
  slot = [](Args... arguments) { return static_cast<Result>(Function(arguments...)); };
}

// Inside a region nothing moves, so a further array needs no change of state, which might wait for a safepoint.
void* get_array_critical(JNIEnv* env, jarray array, jboolean* is_copy) {
  Thread& thread = thread_of(env);
  int& depth = jni_state_of(thread).critical_depth;
  if (depth == 0) {
    const InJava in_java{thread};
    open_critical_region(thread);
  }
  ++depth;
  if (is_copy != nullptr) *is_copy = JNI_FALSE;
  return handle_of(array).array()->data<u8>();
}

void release_array_critical(JNIEnv* env, jarray /*array*/, void* /*elements*/, jint /*mode*/) {
  JniState& state = jni_state_of(thread_of(env));
  state.release_critical_down_to(std::max(state.critical_depth - 1, 0));
}

void store_jni_element(Thread& thread, Array* array, jsize index, Object* value) {
  if (value != nullptr && !value->type().is_subtype_of(*array->type().component)) {
    raise(thread, JavaError::ArrayStore,
          fmt::format("type mismatch: can not store {} to {}[{}]", value->type().java_name(),
                      array->type().component->java_name(), index));
  }
  array->set(index, value);
}

void add_object_array_functions(JNINativeInterface_& table) {
  table.NewObjectArray = [](JNIEnv* env, jsize length, jclass element, jobject initial) {
    return enter_vm<jobjectArray>(env, [&](Thread& thread) {
      if (class_of(element).is_primitive())
        raise(thread, JavaError::IllegalArgument, "NewObjectArray of a primitive type");
      Array* array = new_array(thread, array_of(thread, class_of(element)), length);
      for (jsize i = 0; initial != nullptr && i < length; ++i) store_jni_element(thread, array, i, object_of(initial));
      return array;
    });
  };
  table.GetObjectArrayElement = [](JNIEnv* env, jobjectArray array, jsize index) {
    return enter_vm<jobject>(env, [&](Thread& thread) { return array_with_index(thread, array, index)->get(index); });
  };
  table.SetObjectArrayElement = [](JNIEnv* env, jobjectArray array, jsize index, jobject value) {
    enter_vm(env, [&](Thread& thread) {
      store_jni_element(thread, array_with_index(thread, array, index), index, object_of(value));
    });
  };
}

void add_buffer_functions(JNINativeInterface_& table) {
  table.NewDirectByteBuffer = [](JNIEnv* env, void* address, jlong capacity) {
    return enter_vm<jobject>(env, [&](Thread& thread) {
      if (capacity < 0 || capacity > std::numeric_limits<i32>::max()) {
        raise(thread, JavaError::IllegalArgument, fmt::format("A buffer cannot have capacity {}", capacity));
      }
      return construct(thread, jni_direct_buffer_constructor, reinterpret_cast<i64>(address),
                       static_cast<i32>(capacity));
    });
  };
  table.GetDirectBufferAddress = [](JNIEnv* env, jobject buffer) {
    return enter_vm<void*>(env, [&](Thread& /*thread*/) {
      Object* object = object_of(buffer);
      return reinterpret_cast<void*>(jni_direct_buffer.has_instance(object) ? jni_buffer_address.get(object) : 0);
    });
  };
  table.GetDirectBufferCapacity = [](JNIEnv* env, jobject buffer) {
    return enter_vm<jlong>(env, [&](Thread& /*thread*/) {
      Object* object = object_of(buffer);
      return jni_direct_buffer.has_instance(object) ? jni_buffer_capacity.get(object) : -1;
    });
  };
}

}  // namespace

void add_array_functions(JNINativeInterface_& table) {
  table.GetArrayLength = [](JNIEnv* env, jarray array) {
    return enter_vm<jsize>(env, [&](Thread& thread) { return jni_array(thread, array)->length; });
  };
#define JARHOST_ADD_ARRAYS(Name, Type)                                             \
  table.New##Name##Array = [](JNIEnv* env, jsize length) {                         \
    return static_cast<Type##Array>(new_primitive_array(env, Kind::Name, length)); \
  };                                                                               \
  install_typed<get_array_elements>(table.Get##Name##ArrayElements);               \
  install_typed<release_array_elements>(table.Release##Name##ArrayElements);       \
  install_typed<get_array_region>(table.Get##Name##ArrayRegion);                   \
  install_typed<set_array_region>(table.Set##Name##ArrayRegion);
  JARHOST_JNI_PRIMITIVES(JARHOST_ADD_ARRAYS)
#undef JARHOST_ADD_ARRAYS
  table.GetPrimitiveArrayCritical = get_array_critical;
  table.ReleasePrimitiveArrayCritical = release_array_critical;
  add_object_array_functions(table);
  add_buffer_functions(table);
}

}  // namespace jarhost::vm
