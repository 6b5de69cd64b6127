#include "core/host/jvm/heap_reserve.hpp"

#include <mutex>

#include "core/host/jvm/jni.hpp"

namespace jarhost::host {
namespace {

constexpr jsize kReserveBytes = 4 << 20;

std::mutex reserve_mutex;
Global& reserve = *new Global;

}  // namespace

void keep_heap_reserve() {
  const Frame frame;
  const std::lock_guard lock(reserve_mutex);
  if (!reserve.ref()) reserve = Global(jni()->NewByteArray(kReserveBytes));
  jni()->ExceptionClear();
}

void release_heap_reserve() {
  const std::lock_guard lock(reserve_mutex);
  reserve = Global();
}

}  // namespace jarhost::host
