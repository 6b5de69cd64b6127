#include "core/host/jvm/memory_beans.hpp"

#include "core/host/jvm/jni.hpp"

namespace jarhost::host {
namespace {

std::uint64_t amount(Ref bean, const char* getter) {
  return static_cast<std::uint64_t>(std::max<jlong>(bean.call_number(getter, "()J"), 0));
}

std::string bean_name(Ref bean) { return bean.call("getName", "()Ljava/lang/String;").text(); }

}  // namespace

VmInfo read_memory_beans() {
  const Frame frame;
  const Ref factory = find_class("java/lang/management/ManagementFactory");
  const Ref heap =
      find_class("java/lang/management/MemoryType").static_field("HEAP", "Ljava/lang/management/MemoryType;");
  VmInfo info;
  for (const Ref pool : factory.call_static("getMemoryPoolMXBeans", "()Ljava/util/List;").members()) {
    const Ref usage = pool.call("getUsage", "()Ljava/lang/management/MemoryUsage;");
    if (!usage) continue;
    MemorySpace space{bean_name(pool), pool.call("getType", "()Ljava/lang/management/MemoryType;").is(heap),
                      amount(usage, "getUsed"), amount(usage, "getCommitted"), std::nullopt};
    if (const std::uint64_t max = amount(usage, "getMax"); max > 0) space.max = max;
    if (space.name == "Metaspace") info.method_area_bytes += space.used;
    if (space.name.starts_with("Code")) info.compiled_code_bytes += space.used;
    info.spaces.push_back(std::move(space));
  }
  for (const Ref collector : factory.call_static("getGarbageCollectorMXBeans", "()Ljava/util/List;").members()) {
    info.collectors.push_back({bean_name(collector), amount(collector, "getCollectionCount"),
                               static_cast<double>(amount(collector, "getCollectionTime")) / 1000});
  }
  const Ref classes = factory.call_static("getClassLoadingMXBean", "()Ljava/lang/management/ClassLoadingMXBean;");
  info.loaded_classes = static_cast<std::uint64_t>(classes.call_number("getLoadedClassCount", "()I"));
  info.unloaded_classes = amount(classes, "getUnloadedClassCount");
  info.threads = live_threads().size();
  return info;
}

}  // namespace jarhost::host
