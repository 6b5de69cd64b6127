// java.lang.System and jdk.internal.misc.VM.
#include <algorithm>
#include <array>
#include <ctime>
#include <vector>

#include "core/vm/base/options.hpp"
#include "core/vm/jdk/array_copy.hpp"
#include "core/vm/jdk/jdk_libraries.hpp"
#include "core/vm/jdk/natives/support.hpp"
#include "core/vm/runtime/monitors.hpp"

namespace jarhost::vm::natives {
namespace {

constexpr i64 kNanosInSecond = 1'000'000'000;

i64 clock_nanos(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * kNanosInSecond + now.tv_nsec;
}

i64 nano_time(Thread& /*thread*/) { return clock_nanos(CLOCK_MONOTONIC); }
i64 current_millis(Thread& /*thread*/) { return clock_nanos(CLOCK_REALTIME) / 1'000'000; }

i32 hash_or_zero(Thread& thread, Object* object) { return object == nullptr ? 0 : identity_hash(thread, object); }

// Text from the command line is in the locale's encoding, which libjava knows.
jobjectArray platform_strings(JNIEnv* env, std::span<const std::string> texts) {
  static const auto decode_text = jdk_function<jstring(JNIEnv*, const char*)>("java", "JNU_NewStringPlatform");
  auto* const array = enter_vm<jobjectArray>(env, [&](Thread& thread) {
    return new_array(thread, array_of(thread, string_class(thread)), static_cast<i32>(texts.size()));
  });
  for (jsize i = 0; array != nullptr && i < std::ssize(texts); ++i) {
    jstring string = decode_text(env, texts[i].c_str());
    if (string == nullptr) return nullptr;
    env->SetObjectArrayElement(array, i, string);
    env->DeleteLocalRef(string);
  }
  return array;
}

i64 nanos_in_second(Thread& /*thread*/) { return kNanosInSecond; }

// No other process reads the counters, so they live in the heap.
Object* counter_buffer(Thread& thread, Array* bytes) {
  static KnownMethod wrap{"java/nio/ByteBuffer", "wrap", "([B)Ljava/nio/ByteBuffer;"};
  const HandleScope scope{thread};
  return call<Object*>(thread, wrap, thread.hold(bytes));
}

Object* new_long_counter(Thread& thread, Object* /*perf*/, Object* name, i32 /*variability*/, i32 /*units*/,
                         i64 value) {
  non_null(thread, name);
  return counter_buffer(thread, byte_array(thread, std::bit_cast<std::array<u8, sizeof value>>(value)));
}

Object* new_text_counter(Thread& thread, Object* /*perf*/, Object* name, i32 /*variability*/, i32 /*units*/,
                         Handle value, i32 capacity) {
  non_null(thread, name);
  const i32 size = std::min(non_null(thread, value.array())->length, capacity);
  Array* bytes = new_array(thread, primitive_array_class(Kind::Byte), capacity);
  std::copy_n(value.array()->data<u8>(), size, bytes->data<u8>());
  return counter_buffer(thread, bytes);
}

}  // namespace

Builtins system_builtins() {
  static constexpr std::array kTable{
      bind<nothing_to_register>("registerNatives", "()V"),
      bind<copy_array>("arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V"),
      bind<nano_time>("nanoTime", "()J"),
      bind<current_millis>("currentTimeMillis", "()J"),
      bind<hash_or_zero>("identityHashCode", "(Ljava/lang/Object;)I"),
  };
  return kTable;
}

Builtins perf_builtins() {
  static constexpr std::array kTable{
      bind<nothing_to_register>("registerNatives", "()V"),
      bind<new_long_counter>("createLong", "(Ljava/lang/String;IIJ)Ljava/nio/ByteBuffer;"),
      bind<new_text_counter>("createByteArray", "(Ljava/lang/String;II[BI)Ljava/nio/ByteBuffer;"),
      bind<nano_time>("highResCounter", "()J"),
      bind<nanos_in_second>("highResFrequency", "()J"),
  };
  return kTable;
}

JARHOST_EXPORT jlong JVM_NanoTime(JNIEnv* env, jclass) { return nano_time(thread_of(env)); }
JARHOST_EXPORT jlong JVM_CurrentTimeMillis(JNIEnv* env, jclass) { return current_millis(thread_of(env)); }

// -1 tells the caller that its offset is too far from now.
JARHOST_EXPORT jlong JVM_GetNanoTimeAdjustment(JNIEnv*, jclass, jlong offset_seconds) {
  const i64 now = clock_nanos(CLOCK_REALTIME);
  const i64 seconds = now / kNanosInSecond - offset_seconds;
  constexpr i64 kLimit = i64{1} << 32;
  return seconds >= kLimit || seconds <= -kLimit ? -1 : seconds * kNanosInSecond + now % kNanosInSecond;
}

JARHOST_EXPORT jint JVM_IHashCode(JNIEnv* env, jobject object) {
  return enter_vm<jint>(env, [&](Thread& thread) { return hash_or_zero(thread, object_of(object)); });
}

JARHOST_EXPORT void JVM_ArrayCopy(JNIEnv* env, jclass, jobject source, jint source_start, jobject target,
                                  jint target_start, jint count) {
  enter_vm(env, [&](Thread& thread) {
    copy_array(thread, object_of(source), source_start, object_of(target), target_start, count);
  });
}

JARHOST_EXPORT jobjectArray JVM_GetProperties(JNIEnv* env) {
  std::vector<std::string> keys_and_values;
  for (const auto& [key, value] : vm_options.properties) keys_and_values.insert(keys_and_values.end(), {key, value});
  return platform_strings(env, keys_and_values);
}

JARHOST_EXPORT jobjectArray JVM_GetVmArguments(JNIEnv* env) { return platform_strings(env, vm_options.arguments); }

JARHOST_EXPORT jstring JVM_GetTemporaryDirectory(JNIEnv* env) {
  return enter_vm<jstring>(env, [](Thread& thread) { return new_string(thread, "/tmp"); });
}

JARHOST_EXPORT jboolean JVM_SupportsCX8() { return std::atomic<i64>::is_always_lock_free; }

}  // namespace jarhost::vm::natives
