// JVM_GetManagement, and the attributes that are plain numbers and switches.
#include "core/vm/management/jmm.hpp"

#include <unistd.h>

#include <chrono>

#include "core/vm/base/options.hpp"
#include "core/vm/base/text.hpp"
#include "core/vm/heap/heap.hpp"
#include "core/vm/heap/heap_usage.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/loading/loader.hpp"
#include "core/vm/loading/loading.hpp"

namespace jarhost::vm {
namespace {

constexpr jint kJmmVersion = 0x20030000;
constexpr i64 kNanosPerMilli = 1'000'000;

enum class JmmAttribute : jint {
  ClassesLoaded = 1,
  ClassesUnloaded,
  ThreadsStarted,
  ThreadsLive,
  ThreadsPeak,
  ThreadsDaemon,
  StartTime,
  CompileTime,
  CollectorTime,
  CollectorCount,
  Uptime,
  VerboseGc = 21,
  VerboseClass,
  ThreadCpuTime = 24,
  ThreadAllocation,
  FlagCount = 104,
  ProcessId = 201,
  CollectorAttributeCount = 401,
};

jint jmm_version(Thread& /*thread*/) { return kJmmVersion; }

jint jmm_optional_support(Thread& /*thread*/, u32* features) {
  constexpr u32 kCompileTime = 1 << 1;
  constexpr u32 kCpuTimes = 3 << 3;
  constexpr u32 kLockUsage = 3 << 5;
  constexpr u32 kAllocation = 1 << 7;
  *features = kCompileTime | kCpuTimes | kLockUsage | kAllocation;
  return 0;
}

jlong jmm_long_attribute(Thread& thread, jobject bean, JmmAttribute attribute) {
  switch (attribute) {
    case JmmAttribute::ClassesLoaded: return method_area_usage().total_classes_loaded;
    case JmmAttribute::ClassesUnloaded: return method_area_usage().total_classes_unloaded;
    case JmmAttribute::ThreadsStarted: return count_threads().started;
    case JmmAttribute::ThreadsLive: return count_threads().live;
    case JmmAttribute::ThreadsPeak: return count_threads().peak;
    case JmmAttribute::ThreadsDaemon: return count_threads().daemons;
    case JmmAttribute::StartTime: return start_time_millis();
    case JmmAttribute::CompileTime: return jit::usage().compile_nanos / kNanosPerMilli;
    case JmmAttribute::CollectorTime: return usage_of_collector(object_of(bean)).nanos / kNanosPerMilli;
    case JmmAttribute::CollectorCount: return usage_of_collector(object_of(bean)).count;
    case JmmAttribute::Uptime: return uptime_millis();
    case JmmAttribute::FlagCount: return reported_flag_count();
    case JmmAttribute::ProcessId: return getpid();
    case JmmAttribute::CollectorAttributeCount: return 1;
    default:
      raise(thread, JavaError::UnsupportedOperation,
            fmt::format("jarhost's JVM does not keep HotSpot's internal counter {} of GetLongAttribute",
                        static_cast<jint>(attribute)));
  }
}

jboolean jmm_bool_attribute(Thread& /*thread*/, JmmAttribute attribute) {
  switch (attribute) {
    case JmmAttribute::VerboseGc: return vm_options.verbose_gc;
    case JmmAttribute::VerboseClass: return vm_options.verbose_class;
    case JmmAttribute::ThreadCpuTime: return measures_thread_cpu;
    case JmmAttribute::ThreadAllocation: return measures_thread_allocation;
    default: return JNI_FALSE;
  }
}

jboolean jmm_set_bool_attribute(Thread& thread, JmmAttribute attribute, jboolean on) {
  const jboolean before = jmm_bool_attribute(thread, attribute);
  if (attribute == JmmAttribute::VerboseGc) vm_options.verbose_gc = on;
  if (attribute == JmmAttribute::VerboseClass) vm_options.verbose_class = on;
  if (attribute == JmmAttribute::ThreadCpuTime) measures_thread_cpu = on;
  if (attribute == JmmAttribute::ThreadAllocation) measures_thread_allocation = on;
  return before;
}

jboolean jmm_reset_statistic(Thread& /*thread*/, jvalue subject, jint statistic) {
  constexpr jint kThreadPeak = 801;
  constexpr jint kPoolPeak = 805;
  if (statistic == kThreadPeak) reset_thread_peak();
  if (statistic == kPoolPeak) reset_pool_peak(object_of(subject.l));
  return statistic == kThreadPeak || statistic == kPoolPeak;
}

constexpr std::string_view unsupported_feature(JmmSlot slot) {
  switch (slot) {
    case JmmSlot::DumpHeap: return "heap dumps";
    case JmmSlot::SetFlag: return "changing a VM option";
    case JmmSlot::InternalThreadTimes: return "the times of internal threads";
    default: return "diagnostic commands or memory thresholds";
  }
}

template <JmmSlot kSlot>
jlong jmm_unsupported(Thread& thread) {
  raise(thread, JavaError::UnsupportedOperation,
        fmt::format("jarhost's JVM does not support {}", unsupported_feature(kSlot)));
}

}  // namespace

i64 uptime_millis() { return static_cast<i64>(uptime_seconds() * 1000); }

i64 start_time_millis() {
  using namespace std::chrono;
  static const i64 start =
      duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count() - uptime_millis();
  return start;
}

Object* make_bean_array(Thread& thread, std::string_view class_name, std::size_t length,
                        FunctionRef<Object*(std::size_t)> element) {
  const HandleScope scope{thread};
  Class& array_type = array_of(thread, load_class(thread, boot_loader(), class_name));
  const Handle array = thread.hold(new_array(thread, array_type, static_cast<i32>(length)));
  for (std::size_t i = 0; i < length; ++i) {
    const Object* value = element(i);
    array.array()->set(static_cast<i32>(i), value);
  }
  return array.get();
}

void JmmTable::set_all() {
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    set<jmm_unsupported<JmmSlot::DiagnosticCommands>>(static_cast<JmmSlot>(slot));
  }
  set<jmm_unsupported<JmmSlot::DumpHeap>>(JmmSlot::DumpHeap);
  set<jmm_unsupported<JmmSlot::SetFlag>>(JmmSlot::SetFlag);
  set<jmm_unsupported<JmmSlot::InternalThreadTimes>>(JmmSlot::InternalThreadTimes);
  set<jmm_version>(JmmSlot::Version);
  set<jmm_optional_support>(JmmSlot::OptionalSupport);
  set<jmm_long_attribute>(JmmSlot::LongAttribute);
  set<jmm_bool_attribute>(JmmSlot::BoolAttribute);
  set<jmm_set_bool_attribute>(JmmSlot::SetBoolAttribute);
  set<jmm_reset_statistic>(JmmSlot::ResetStatistic);
  add_memory_functions(*this);
  add_thread_functions(*this);
  add_collection_functions(*this);
  add_flag_functions(*this);
}

extern "C" JNIEXPORT void* JVM_GetManagement(jint version) {
  static JmmTable table;
  return version == kJmmVersion ? &table : nullptr;
}

}  // namespace jarhost::vm
