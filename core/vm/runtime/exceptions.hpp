// Java exceptions in C++. The exception itself waits in Thread::exception, and a C++ `throw JavaThrow{}` carries the
// news to the nearest boundary: the interpreter, a JNI function, or a call from compiled code. It never crosses a
// compiled or a native frame, and Java's own `throw` and `catch` do not use it.
#pragma once

#include <string_view>

#include "core/vm/base/text.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

struct JavaThrow {};

// clang-format off
#define JARHOST_JAVA_ERRORS(X)                                         \
  X(AbstractMethod, "java/lang/AbstractMethodError")                   \
  X(Arithmetic, "java/lang/ArithmeticException")                       \
  X(ArrayIndexOutOfBounds, "java/lang/ArrayIndexOutOfBoundsException") \
  X(ArrayStore, "java/lang/ArrayStoreException")                       \
  X(BootstrapMethod, "java/lang/BootstrapMethodError")                 \
  X(ClassCast, "java/lang/ClassCastException")                         \
  X(ClassCircularity, "java/lang/ClassCircularityError")               \
  X(ClassFormat, "java/lang/ClassFormatError")                         \
  X(ClassNotFound, "java/lang/ClassNotFoundException")                 \
  X(CloneNotSupported, "java/lang/CloneNotSupportedException")         \
  X(ExceptionInInitializer, "java/lang/ExceptionInInitializerError")   \
  X(IllegalAccess, "java/lang/IllegalAccessError")                     \
  X(IllegalArgument, "java/lang/IllegalArgumentException")             \
  X(IllegalMonitorState, "java/lang/IllegalMonitorStateException")     \
  X(IllegalState, "java/lang/IllegalStateException")                   \
  X(IllegalThreadState, "java/lang/IllegalThreadStateException")       \
  X(IncompatibleClassChange, "java/lang/IncompatibleClassChangeError") \
  X(IndexOutOfBounds, "java/lang/IndexOutOfBoundsException")           \
  X(Instantiation, "java/lang/InstantiationError")                     \
  X(InstantiationException, "java/lang/InstantiationException")        \
  X(Internal, "java/lang/InternalError")                               \
  X(Interrupted, "java/lang/InterruptedException")                     \
  X(Linkage, "java/lang/LinkageError")                                 \
  X(NegativeArraySize, "java/lang/NegativeArraySizeException")         \
  X(NoClassDefFound, "java/lang/NoClassDefFoundError")                 \
  X(NoSuchField, "java/lang/NoSuchFieldError")                         \
  X(NoSuchMethod, "java/lang/NoSuchMethodError")                       \
  X(NullPointer, "java/lang/NullPointerException")                     \
  X(OutOfMemory, "java/lang/OutOfMemoryError")                         \
  X(Security, "java/lang/SecurityException")                           \
  X(StackOverflow, "java/lang/StackOverflowError")                     \
  X(StringIndexOutOfBounds, "java/lang/StringIndexOutOfBoundsException") \
  X(UnsatisfiedLink, "java/lang/UnsatisfiedLinkError")                 \
  X(UnsupportedClassVersion, "java/lang/UnsupportedClassVersionError") \
  X(UnsupportedOperation, "java/lang/UnsupportedOperationException")   \
  X(Verify, "java/lang/VerifyError")
// clang-format on

#define JARHOST_ERROR_ENUMERATOR(name, class_name) name,
enum class JavaError : u8 { JARHOST_JAVA_ERRORS(JARHOST_ERROR_ENUMERATOR) };
#undef JARHOST_ERROR_ENUMERATOR

Class& error_class(Thread& thread, JavaError error);
// A default-constructed message is null in Java.
Object* new_exception(Thread& thread, Class& type, std::string_view message = {}, Handle cause = {});

[[noreturn]] void raise(Thread& thread, Object* exception);
[[noreturn]] void raise(Thread& thread, JavaError error, std::string_view message = {}, Handle cause = {});
[[noreturn]] void raise_stack_overflow(Thread& thread);
// For any use of a revoked class's code.
[[noreturn]] void raise_revoked(Thread& thread, const Class& type);

std::string describe_bad_index(i32 index, i32 length);

// Whether the pending exception is one of these. Reaches no safepoint.
bool pending_is(Thread& thread, JavaError error);

inline void raise_if_pending(Thread& thread) {
  if (thread.has_exception()) throw JavaThrow{};
}

// Before C++ recursion whose depth Java code decides.
inline void check_native_stack(Thread& thread) {
  if (reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) < thread.native_stack_limit) [[unlikely]] {
    raise_stack_overflow(thread);
  }
}

template <class T>
T* non_null(Thread& thread, T* object) {
  if (object == nullptr) raise(thread, JavaError::NullPointer);
  return object;
}

}  // namespace jarhost::vm
