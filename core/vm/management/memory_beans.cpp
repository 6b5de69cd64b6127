// Memory pools and their managers.
#include <algorithm>
#include <array>

#include "core/vm/heap/global_roots.hpp"
#include "core/vm/heap/heap_usage.hpp"
#include "core/vm/jdk/strings.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/loading/loader.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/management/jmm.hpp"
#include "core/vm/runtime/calls.hpp"

namespace jarhost::vm {
namespace {

KnownMethod new_pool_bean{"sun/management/MemoryPoolImpl", "<init>", "(Ljava/lang/String;ZJJ)V"};
KnownMethod new_manager_bean{"sun/management/MemoryManagerImpl", "<init>", "(Ljava/lang/String;)V"};
constexpr const char* kExtendedCollector = "com/sun/management/internal/GarbageCollectorExtImpl";
KnownMethod new_extended_collector_bean{kExtendedCollector, "<init>", "(Ljava/lang/String;)V"};
KnownMethod new_collector_bean{"sun/management/GarbageCollectorImpl", "<init>", "(Ljava/lang/String;)V"};
KnownMethod new_memory_usage{"java/lang/management/MemoryUsage", "<init>", "(JJJJ)V"};

// The JDK compares these beans by identity, so each is made once.
struct BeanCell {
  std::atomic<Ref*> root = nullptr;

  [[nodiscard]] bool holds(Object* bean) const { return root != nullptr && decode(*root.load()) == bean; }
  Object* get(FunctionRef<Object*()> make) {
    if (root == nullptr) {
      Ref* none = nullptr;
      Ref* made = new_global_root(make());
      if (!root.compare_exchange_strong(none, made)) delete_global_root(made);
    }
    return decode(*root.load());
  }
};

// Which managers look after a pool.
enum Keeper : u8 { kMinorKeeper = 1, kFullKeeper = 2, kMetaspaceKeeper = 4, kCodeKeeper = 8, kAnyKeeper = 15 };

struct PoolRecord {
  std::string_view name;
  int keepers;
  SpaceUsage (*usage)();
  BeanCell bean = {};
  // The heap's own peak cannot be reset, so after a reset the peak is the highest reading since.
  std::atomic<bool> peak_was_reset = false;
  std::atomic<std::size_t> highest_reading = 0;

  [[nodiscard]] bool in_heap() const { return (keepers & kFullKeeper) != 0; }
};

struct ManagerRecord {
  std::string_view name;
  int keepers;
  BeanCell bean = {};
};

SpaceUsage unbounded_usage(std::size_t bytes) { return {.used = bytes, .committed = bytes}; }

std::array<PoolRecord, 5> pool_records{{
    {"Eden Space", kMinorKeeper | kFullKeeper, [] { return heap_usage().eden; }},
    {"Survivor Space", kMinorKeeper | kFullKeeper, [] { return heap_usage().survivor; }},
    {"Tenured Gen", kFullKeeper, [] { return heap_usage().old; }},
    {"Metaspace", kMetaspaceKeeper, [] { return unbounded_usage(method_area_usage().bytes); }},
    {"CodeCache", kCodeKeeper, [] { return unbounded_usage(jit::usage().code_bytes); }},
}};

// Monitoring tools know these names as a young and an old collector's.
std::array<ManagerRecord, 4> manager_records{{
    {"Copy", kMinorKeeper},
    {"MarkSweepCompact", kFullKeeper},
    {"Metaspace Manager", kMetaspaceKeeper},
    {"CodeCacheManager", kCodeKeeper},
}};

// libmanagement passes back only the beans that it was given.
template <class Records>
auto& record_of(Records& records, Object* bean) {
  return *std::ranges::find_if(records, [&](const auto& record) { return record.bean.holds(bean); });
}

Object* make_bean(Thread& thread, const PoolRecord& pool) {
  constexpr i64 kNoThreshold = -1;
  const Handle name = thread.hold(new_string(thread, pool.name));
  return construct(thread, new_pool_bean, name, pool.in_heap(), kNoThreshold, kNoThreshold);
}

Object* make_bean(Thread& thread, const ManagerRecord& manager) {
  const Handle name = thread.hold(new_string(thread, manager.name));
  if (manager.keepers > kFullKeeper) return construct(thread, new_manager_bean, name);
  // A program may run without the module jdk.management.
  const bool is_extended = try_load_class(thread, boot_loader(), kExtendedCollector) != nullptr;
  return construct(thread, is_extended ? new_extended_collector_bean : new_collector_bean, name);
}

template <class Record, std::size_t kCount>
Object* beans_with_keepers(Thread& thread, std::string_view type, std::array<Record, kCount>& records, int keepers) {
  std::vector<Record*> chosen;
  for (Record& record : records) {
    if ((record.keepers & keepers) != 0) chosen.push_back(&record);
  }
  return make_bean_array(thread, type, chosen.size(), [&](std::size_t i) {
    return chosen[i]->bean.get([&] { return make_bean(thread, *chosen[i]); });
  });
}

Object* jmm_pools(Thread& thread, jobject manager) {
  const int keepers = manager == nullptr ? kAnyKeeper : record_of(manager_records, object_of(manager)).keepers;
  return beans_with_keepers(thread, "java/lang/management/MemoryPoolMXBean", pool_records, keepers);
}

Object* jmm_managers(Thread& thread, jobject pool) {
  const int keepers = pool == nullptr ? kAnyKeeper : record_of(pool_records, object_of(pool)).keepers;
  return beans_with_keepers(thread, "java/lang/management/MemoryManagerMXBean", manager_records, keepers);
}

SpaceUsage read_pool(jobject bean) {
  PoolRecord& pool = record_of(pool_records, object_of(bean));
  SpaceUsage space = pool.usage();
  pool.highest_reading = std::max({pool.highest_reading.load(), space.used, pool.peak_was_reset ? 0 : space.peak_used});
  space.peak_used = pool.highest_reading;
  return space;
}

template <std::size_t SpaceUsage::*kFigure>
Object* jmm_pool_usage(Thread& thread, jobject bean) {
  const SpaceUsage space = read_pool(bean);
  return usage_bean(thread, space, space.*kFigure);
}

Object* jmm_collection_usage(Thread& thread, jobject bean) {
  if (!record_of(pool_records, object_of(bean)).in_heap()) return nullptr;
  return jmm_pool_usage<&SpaceUsage::used_after_collection>(thread, bean);
}

Object* jmm_memory_usage(Thread& thread, jboolean heap) {
  const SpaceUsage space =
      heap != JNI_FALSE ? heap_usage().total : unbounded_usage(method_area_usage().bytes + jit::usage().code_bytes);
  return usage_bean(thread, space, space.used);
}

}  // namespace

// MemoryUsage insists on used <= committed <= max, which figures read while other threads run may miss.
Object* usage_bean(Thread& thread, const SpaceUsage& space, std::size_t used) {
  const std::size_t committed = std::max(space.committed, used);
  const i64 max = space.max == 0 ? -1 : static_cast<i64>(std::max(space.max, committed));
  return construct(thread, new_memory_usage, space.initial, used, committed, max);
}

std::vector<SpaceUsage> usage_of_pools() {
  std::vector<SpaceUsage> usages;
  usages.reserve(pool_records.size());
  for (const PoolRecord& pool : pool_records) usages.push_back(pool.usage());
  return usages;
}

bool is_minor_collector(Object* collector_bean) {
  return record_of(manager_records, collector_bean).keepers == kMinorKeeper;
}

Object* collector_bean(bool minor) { return decode(*manager_records[minor ? 0 : 1].bean.root.load()); }

CollectorUsage usage_of_collector(Object* collector_bean) {
  return is_minor_collector(collector_bean) ? heap_usage().minor : heap_usage().full;
}

void reset_pool_peak(Object* pool_bean) {
  PoolRecord& pool = record_of(pool_records, pool_bean);
  pool.peak_was_reset = true;
  pool.highest_reading = 0;
}

void add_memory_functions(JmmTable& table) {
  table.set<jmm_pools>(JmmSlot::MemoryPools);
  table.set<jmm_managers>(JmmSlot::MemoryManagers);
  table.set<jmm_pool_usage<&SpaceUsage::used>>(JmmSlot::PoolUsage);
  table.set<jmm_pool_usage<&SpaceUsage::peak_used>>(JmmSlot::PeakPoolUsage);
  table.set<jmm_collection_usage>(JmmSlot::PoolCollectionUsage);
  table.set<jmm_memory_usage>(JmmSlot::MemoryUsage);
}

}  // namespace jarhost::vm
