// GarbageCollectorMXBean's last collection, and its notifications. Nothing is recorded until the beans are first used.
#include <condition_variable>
#include <deque>
#include <thread>

#include "core/vm/jdk/strings.hpp"
#include "core/vm/jni/jni_table.hpp"
#include "core/vm/management/jmm.hpp"
#include "core/vm/management/vm_events.hpp"
#include "core/vm/runtime/calls.hpp"

namespace jarhost::vm {
namespace {

constexpr const char* kCollectorBean = "com/sun/management/internal/GarbageCollectorExtImpl";
constexpr std::size_t kMaxUnsentReports = 1000;  // A listener that hangs must not cost memory without end.
KnownMethod collector_name{"sun/management/MemoryManagerImpl", "getName", "()Ljava/lang/String;"};
KnownMethod collector_last_info{kCollectorBean, "getLastGcInfo", "()Lcom/sun/management/GcInfo;"};
KnownMethod collector_notify{kCollectorBean, "createGCNotification",
                             "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V"};

struct CollectionReport {
  bool minor = false;
  const char* cause = nullptr;
  i64 number = 0;  // Among its collector's, from 1.
  i64 start_millis = 0;
  i64 end_millis = 0;
  std::vector<SpaceUsage> before;
  std::vector<SpaceUsage> after;
};

struct CollectionReports {
  CollectionReport under_way;  // The collecting thread's alone.
  std::mutex mutex;
  std::condition_variable arrived;
  std::array<CollectionReport, 2> latest;  // These two are indexed by `minor`.
  std::array<bool, 2> has_listeners{};
  std::deque<CollectionReport> unsent;
};

// Never freed: the notifying thread outlives main.
std::atomic<CollectionReports*> collection_reports = nullptr;
thread_local const CollectionReport* report_being_sent = nullptr;

struct JmmCollectorAttribute {
  const char* name;
  char type;
  const char* description;
};

struct JmmCollection {
  jlong number;
  jlong start_millis;
  jlong end_millis;
  jobjectArray before;
  jobjectArray after;
  jint attribute_capacity;
  jvalue* attributes;
  jint attribute_count;
};

// The JDK insists on at least one.
jint jmm_collector_attributes(Thread& /*thread*/, jobject /*collector*/, JmmCollectorAttribute* out, jint /*count*/) {
  *out = {"DurationMillis", 'J', "Length of the pause"};
  return 1;
}

void fill_usages(Thread& thread, jobjectArray out, const std::vector<SpaceUsage>& usages) {
  for (i32 i = 0; i < std::ssize(usages) && i < handle_of(out).array()->length; ++i) {
    const Object* bean = usage_bean(thread, usages[i], usages[i].used);
    handle_of(out).array()->set(i, bean);
  }
}

CollectionReport latest_report(bool minor) {
  CollectionReports& reports = *collection_reports;
  const std::lock_guard lock{reports.mutex};
  return reports.latest[minor];
}

void jmm_last_collection(Thread& thread, jobject collector, JmmCollection* out) {
  const bool minor = is_minor_collector(object_of(collector));
  const bool sending = report_being_sent != nullptr && report_being_sent->minor == minor;
  const CollectionReport report = sending ? *report_being_sent : latest_report(minor);
  out->number = report.number;
  out->start_millis = report.start_millis;
  out->end_millis = report.end_millis;
  out->attributes[0].j = report.end_millis - report.start_millis;
  out->attribute_count = 1;
  fill_usages(thread, out->before, report.before);
  fill_usages(thread, out->after, report.after);
}

void send_report(Thread& thread, const CollectionReport& report) {
  const Handle bean = thread.hold(collector_bean(report.minor));
  const Handle name = thread.hold(call<Object*>(thread, collector_name, bean));
  const Handle action = thread.hold(new_string(thread, report.minor ? "end of minor GC" : "end of major GC"));
  const Handle cause = thread.hold(new_string(thread, report.cause));
  const Handle info = thread.hold(call<Object*>(thread, collector_last_info, bean));
  call(thread, collector_notify, bean, start_time_millis() + report.end_millis, name, action, cause, info);
}

void send_reports_for_ever() {
  JNIEnv* env = nullptr;
  std::string name = "Notification Thread";
  JavaVMAttachArgs arguments{JNI_VERSION_10, name.data(), nullptr};
  if (java_vm()->AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&env), &arguments) != JNI_OK) return;
  CollectionReports& reports = *collection_reports;
  while (true) {
    std::unique_lock lock{reports.mutex};
    reports.arrived.wait(lock, [&] { return !reports.unsent.empty(); });
    const CollectionReport report = std::move(reports.unsent.front());
    reports.unsent.pop_front();
    lock.unlock();
    report_being_sent = &report;
    enter_vm(env, [&](Thread& thread) { send_report(thread, report); });
    report_being_sent = nullptr;
    env->ExceptionClear();
  }
}

void jmm_enable_collection_notices(Thread& /*thread*/, jobject collector, jboolean enabled) {
  static std::once_flag started;
  std::call_once(started, [] { std::thread{send_reports_for_ever}.detach(); });
  CollectionReports& reports = *collection_reports;
  const std::lock_guard lock{reports.mutex};
  reports.has_listeners[is_minor_collector(object_of(collector))] = enabled != JNI_FALSE;
}

}  // namespace

void note_collection_start() {
  if (CollectionReports* reports = collection_reports) {
    reports->under_way.start_millis = uptime_millis();
    reports->under_way.before = usage_of_pools();
  }
}

void note_collection_end(bool minor, const char* cause) {
  CollectionReports* reports = collection_reports;
  if (reports == nullptr || reports->under_way.before.empty()) return;
  CollectionReport report = std::exchange(reports->under_way, {});
  report.minor = minor;
  report.cause = cause;
  report.number = static_cast<i64>(minor ? heap_usage().minor.count : heap_usage().full.count);
  report.end_millis = uptime_millis();
  report.after = usage_of_pools();
  const std::lock_guard lock{reports->mutex};
  if (reports->has_listeners[minor] && reports->unsent.size() < kMaxUnsentReports) {
    reports->unsent.push_back(report);
    reports->arrived.notify_one();
  }
  reports->latest[minor] = std::move(report);
}

void add_collection_functions(JmmTable& table) {
  collection_reports = new CollectionReports;
  table.set<jmm_collector_attributes>(JmmSlot::CollectorAttributes);
  table.set<jmm_last_collection>(JmmSlot::LastCollection);
  table.set<jmm_enable_collection_notices>(JmmSlot::EnableCollectionNotices);
}

}  // namespace jarhost::vm
