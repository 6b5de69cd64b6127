// The few of HotSpot's flags that libraries read through HotSpotDiagnosticMXBean, to estimate sizes.
#include <algorithm>
#include <array>

#include "core/vm/base/options.hpp"
#include "core/vm/heap/heap_usage.hpp"
#include "core/vm/jdk/strings.hpp"
#include "core/vm/management/jmm.hpp"

namespace jarhost::vm {
namespace {

enum class FlagType : jint { Boolean = 1, Long = 3 };

struct ReportedFlag {
  std::string_view name;
  FlagType type;
  std::size_t (*value)();
};

constexpr std::array kReportedFlags{
    ReportedFlag{"UseCompressedOops", FlagType::Boolean, []() -> std::size_t { return sizeof(Ref) < sizeof(void*); }},
    ReportedFlag{"ObjectAlignmentInBytes", FlagType::Long, [] { return std::size_t{1} << kRefShift; }},
    ReportedFlag{"InitialHeapSize", FlagType::Long, [] { return heap_usage().total.initial; }},
    ReportedFlag{"MaxHeapSize", FlagType::Long, [] { return heap_usage().total.max; }},
    ReportedFlag{"ThreadStackSize", FlagType::Long, [] { return vm_options.stack_size / 1024; }},
};

// As libmanagement reads it.
struct JmmFlag {
  jobject name;
  jlong value;
  FlagType type;
  jint origin;
  u32 traits;
  std::array<void*, 2> unused;
};

Object* jmm_flag_names(Thread& thread) {
  return make_bean_array(thread, "java/lang/String", kReportedFlags.size(),
                         [&](std::size_t i) { return new_string(thread, kReportedFlags[i].name); });
}

// Plain JNI, because the names go back as local references. With no names it gives every flag.
jint jmm_flags(JNIEnv* env, jobjectArray names, JmmFlag* out, jint capacity) {
  constexpr jint kOriginOther = 99;
  if (names == nullptr) names = enter_vm<jobjectArray>(env, jmm_flag_names);
  jint found = 0;
  for (jint i = 0; i < capacity && i < env->GetArrayLength(names); ++i) {
    jobject name = env->GetObjectArrayElement(names, i);
    enter_vm(env, [&](Thread& thread) {
      const auto* flag =
          std::ranges::find(kReportedFlags, to_utf8(non_null(thread, object_of(name))), &ReportedFlag::name);
      if (flag != kReportedFlags.end())
        out[found++] = {name, static_cast<jlong>(flag->value()), flag->type, kOriginOther, 0, {}};
    });
  }
  return found;
}

}  // namespace

jint reported_flag_count() { return kReportedFlags.size(); }

void add_flag_functions(JmmTable& table) {
  table.set<jmm_flag_names>(JmmSlot::FlagNames);
  table.set_native(JmmSlot::Flags, reinterpret_cast<void*>(jmm_flags));
}

}  // namespace jarhost::vm
