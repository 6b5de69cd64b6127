// The private table through which the JDK's libmanagement serves the java.lang.management beans. The JDK installs no
// header for it, so the order of the slots and the numbers here are those of its version 3.
#pragma once

#include <array>
#include <vector>

#include "core/vm/heap/heap_usage.hpp"
#include "core/vm/jni/jni_entry.hpp"

namespace jarhost::vm {

enum class JmmSlot : u8 {
  Version = 2,
  OptionalSupport,
  ThreadInfo,
  MemoryPools,
  MemoryManagers,
  PoolUsage,
  PeakPoolUsage,
  OneThreadAllocation,
  ThreadAllocations,
  MemoryUsage,
  LongAttribute,
  BoolAttribute,
  SetBoolAttribute,
  MonitorDeadlocks = 16,
  FlagNames = 18,
  Flags,
  InternalThreadTimes,
  ResetStatistic,
  PoolCollectionUsage = 24,
  CollectorAttributes,
  LastCollection,
  OneThreadCpuTime,
  ThreadCpuTimes,
  DumpHeap,
  Deadlocks,
  SetFlag,
  TotalThreadAllocation,
  DumpThreads,
  EnableCollectionNotices,
  DiagnosticCommands,
  Count = 40,
};

class JmmTable {
 public:
  JmmTable() { set_all(); }

  // `Function` takes a Thread& in place of the JNIEnv*, runs in Java state, and may return an Object*.
  template <auto Function>
  void set(JmmSlot slot) {
    [&]<class Result, class... Args>(Result (*)(Thread&, Args...)) {
      using Returned = std::conditional_t<std::is_pointer_v<Result>, jobject, Result>;
      set_native(slot, reinterpret_cast<void*>(+[](JNIEnv* env, Args... arguments) {
                   return enter_vm<Returned>(env, [&](Thread& thread) { return Function(thread, arguments...); });
                 }));
    }(Function);
  }
  void set_native(JmmSlot slot, void* function) { slots_[static_cast<std::size_t>(slot)] = function; }

 private:
  void set_all();

  std::array<void*, static_cast<std::size_t>(JmmSlot::Count)> slots_{};
};

void add_memory_functions(JmmTable& table);
void add_thread_functions(JmmTable& table);
void add_collection_functions(JmmTable& table);
void add_flag_functions(JmmTable& table);

i64 uptime_millis();
i64 start_time_millis();
jint reported_flag_count();

Object* usage_bean(Thread& thread, const SpaceUsage& space, std::size_t used);
std::vector<SpaceUsage> usage_of_pools();  // In the order of the beans.
bool is_minor_collector(Object* collector_bean);
Object* collector_bean(bool minor);  // Once it has been made.
CollectorUsage usage_of_collector(Object* collector_bean);
void reset_pool_peak(Object* pool_bean);

struct ThreadCounts {
  i64 started;
  i64 live;
  i64 daemons;
  i64 peak;
};
ThreadCounts count_threads();
void reset_thread_peak();

// An array of `length` objects of a boot class, with `element(index)` at each index.
Object* make_bean_array(Thread& thread, std::string_view class_name, std::size_t length,
                        FunctionRef<Object*(std::size_t)> element);

// The switches that ThreadMXBean reads and writes.
inline std::atomic<bool> measures_thread_cpu = true;
inline std::atomic<bool> measures_thread_allocation = true;

}  // namespace jarhost::vm
