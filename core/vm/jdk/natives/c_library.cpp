// Services that the JDK's C code expects of the VM, and that touch nothing of Java.
#include <cstdarg>
#include <cstdio>
#include <mutex>

#include "core/vm/jdk/natives/support.hpp"

namespace jarhost::vm::natives {

// Unlike vsnprintf, it gives -1 when the text does not fit.
JARHOST_EXPORT int jio_vsnprintf(char* buffer, std::size_t size, const char* format, va_list arguments) {
  if (static_cast<std::ptrdiff_t>(size) <= 0) return -1;
  const int length = std::vsnprintf(buffer, size, format, arguments);
  return static_cast<std::size_t>(length) >= size ? -1 : length;
}

JARHOST_EXPORT int jio_snprintf(char* buffer, std::size_t size, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = jio_vsnprintf(buffer, size, format, arguments);
  va_end(arguments);
  return length;
}

JARHOST_EXPORT int jio_vfprintf(FILE* file, const char* format, va_list arguments) {
  return std::vfprintf(file, format, arguments);
}

JARHOST_EXPORT int jio_fprintf(FILE* file, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = jio_vfprintf(file, format, arguments);
  va_end(arguments);
  return length;
}

// Only Windows has a path to convert.
JARHOST_EXPORT char* JVM_NativePath(char* path) { return path; }

JARHOST_EXPORT void* JVM_RawMonitorCreate() { return new std::mutex; }
JARHOST_EXPORT void JVM_RawMonitorDestroy(void* monitor) { delete static_cast<std::mutex*>(monitor); }
JARHOST_EXPORT jint JVM_RawMonitorEnter(void* monitor) {
  static_cast<std::mutex*>(monitor)->lock();
  return 0;
}
JARHOST_EXPORT void JVM_RawMonitorExit(void* monitor) { static_cast<std::mutex*>(monitor)->unlock(); }

}  // namespace jarhost::vm::natives
