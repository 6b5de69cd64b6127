// The boot loader's classes and members that C++ code uses, each found at first use. Declare them where they are used:
//   inline KnownField<Object*> thread_name{"java/lang/Thread", "name"};
#pragma once

#include <atomic>
#include <type_traits>

#include "core/vm/loading/class.hpp"

namespace jarhost::vm {

class KnownClass {
 public:
  constexpr explicit KnownClass(const char* name) : name_(name) {}

  // Loaded, linked and initialised.
  Class& operator()(Thread& thread) {
    Class* type = type_.load(std::memory_order_acquire);
    return type != nullptr && type->is_initialized() ? *type : prepare(thread);
  }
  // Null if nothing has loaded it yet. Reaches no safepoint.
  Class* if_loaded();
  [[nodiscard]] bool has_instance(Object* object) {
    const Class* type = if_loaded();
    return object != nullptr && type != nullptr && object->type().is_subtype_of(*type);
  }

 private:
  Class& prepare(Thread& thread);

  const char* name_;
  std::atomic<Class*> type_ = nullptr;
};

class KnownMethod {
 public:
  constexpr KnownMethod(const char* class_name, const char* name, const char* descriptor)
      : holder_(class_name), name_(name), descriptor_(descriptor) {}

  // Its class is initialised.
  Method& operator()(Thread& thread);

 private:
  KnownClass holder_;
  const char* name_;
  const char* descriptor_;
  std::atomic<Method*> method_ = nullptr;
};

// The class must be loaded, as it is when there is an instance.
u32 known_field_offset(const char* class_name, const char* name);

// T is Object*, Array* or a primitive. For a static field, the object is the class's mirror. Reaches no safepoint.
template <class T>
class KnownField {
 public:
  constexpr KnownField(const char* class_name, const char* name) : class_name_(class_name), name_(name) {}

  u32 offset() {
    if (offset_.load(std::memory_order_relaxed) == 0) [[unlikely]] {
      offset_.store(known_field_offset(class_name_, name_), std::memory_order_relaxed);
    }
    return offset_.load(std::memory_order_relaxed);
  }
  T get(Object* object) {
    if constexpr (std::is_pointer_v<T>) {
      return static_cast<T>(object->ref_at(offset()));
    } else {
      return object->at<T>(offset());
    }
  }
  void set(Object* object, T value) {
    if constexpr (std::is_pointer_v<T>) {
      object->set_ref_at(offset(), value);
    } else {
      object->at<T>(offset()) = value;
    }
  }

 private:
  const char* class_name_;
  const char* name_;
  std::atomic<u32> offset_ = 0;
};

}  // namespace jarhost::vm
