// Probes, and Prometheus metrics. These are read from the host's reports at each scrape, so a call pays nothing.
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <limits>

#include "http/endpoints/endpoints.hpp"

namespace jarhost::http {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricType;
using Labels = std::vector<ClientMetric::Label>;

class Scrape {
 public:
  // A figure that this JVM cannot measure is left out.
  void gauge(std::string_view name, std::string_view help, std::optional<double> value, const Labels& labels = {}) {
    if (value) add(name, help, MetricType::Gauge, labels).gauge.value = *value;
  }

  void counter(std::string_view name, std::string_view help, std::optional<double> value, const Labels& labels = {}) {
    if (value) add(name, help, MetricType::Counter, labels).counter.value = *value;
  }

  void latency(std::string_view name, std::string_view help, const host::CallStats& stats, const Labels& labels) {
    ClientMetric::Histogram& histogram = add(name, help, MetricType::Histogram, labels).histogram;
    histogram.sample_sum = stats.total_seconds;
    for (std::size_t i = 0; i < stats.latency_buckets.size(); ++i) {
      histogram.sample_count += stats.latency_buckets[i];
      const bool bounded = i < host::kLatencyBoundsSeconds.size();
      histogram.bucket.push_back(
          {histogram.sample_count, bounded ? host::kLatencyBoundsSeconds[i] : std::numeric_limits<double>::infinity()});
    }
  }

  [[nodiscard]] std::string text() const {
    const prometheus::TextSerializer serializer;
    return serializer.Serialize(families_);
  }

 private:
  ClientMetric& add(std::string_view name, std::string_view help, MetricType type, const Labels& labels) {
    auto family = std::ranges::find(families_, name, &prometheus::MetricFamily::name);
    if (family == families_.end()) family = families_.insert(family, {std::string(name), std::string(help), type, {}});
    ClientMetric& metric = family->metric.emplace_back();
    metric.label = labels;
    return metric;
  }

  std::vector<prometheus::MetricFamily> families_;
};

void scrape_plugin(Scrape& out, const host::PluginInfo& plugin) {
  const Labels name{{"plugin", plugin.name}};
  const host::CallStats& stats = plugin.stats;
  const host::Usage& usage = plugin.usage;
  out.gauge("jarhost_plugin_up", "1 if the plugin is running.", plugin.state == host::PluginState::Running, name);
  out.gauge("jarhost_plugin_version", "Number of the version installed.", plugin.version.number, name);
  out.counter("jarhost_plugin_calls_total", "Calls into the plugin.", stats.calls, name);
  out.counter("jarhost_plugin_errors_total", "Calls that failed.", stats.errors, name);
  out.counter("jarhost_plugin_timeouts_total", "Calls that passed their deadline.", stats.timeouts, name);
  out.counter("jarhost_plugin_restarts_total", "Restarts after a forced stop.", plugin.restarts, name);
  out.gauge("jarhost_plugin_calls_in_flight", "Calls running now.", stats.in_flight, name);
  out.latency("jarhost_plugin_call_duration_seconds", "Time that calls took.", stats, name);
  out.gauge("jarhost_plugin_classes", "Classes that the plugin's loader defined.", usage.classes, name);
  out.gauge("jarhost_plugin_threads", "The plugin's own live threads.", usage.threads, name);
  out.counter("jarhost_plugin_cpu_seconds_total", "CPU time of its calls and threads.", usage.cpu_seconds, name);
  out.counter("jarhost_plugin_allocated_bytes_total", "Heap that it has allocated.", usage.allocated_bytes, name);
  out.gauge("jarhost_plugin_live_bytes", "Heap that it keeps alive.", usage.live_bytes, name);
  out.gauge("jarhost_plugin_metadata_bytes", "Method area that its classes take.", usage.metadata_bytes, name);
}

void scrape_vm(Scrape& out, const host::VmInfo& vm) {
  out.gauge("jarhost_vm_classes", "Classes loaded now.", vm.loaded_classes);
  out.counter("jarhost_vm_unloaded_classes_total", "Classes unloaded.", vm.unloaded_classes);
  out.gauge("jarhost_vm_method_area_bytes", "Memory that class metadata takes.", vm.method_area_bytes);
  out.gauge("jarhost_vm_compiled_code_bytes", "Memory that compiled code takes.", vm.compiled_code_bytes);
  out.gauge("jarhost_vm_threads", "Live Java threads.", vm.threads);
  for (const host::MemorySpace& space : vm.spaces) {
    const Labels labels{{"space", space.name}, {"area", space.heap ? "heap" : "nonheap"}};
    out.gauge("jarhost_vm_memory_used_bytes", "Memory in use.", space.used, labels);
    out.gauge("jarhost_vm_memory_committed_bytes", "Memory taken from the system.", space.committed, labels);
    out.gauge("jarhost_vm_memory_max_bytes", "The most that a space may grow to.", space.max, labels);
  }
  for (const host::CollectorInfo& collector : vm.collectors) {
    const Labels labels{{"collector", collector.name}};
    out.counter("jarhost_vm_collections_total", "Garbage collections.", collector.collections, labels);
    out.counter("jarhost_vm_collection_seconds_total", "Time spent collecting.", collector.seconds, labels);
  }
}

void scrape_process(Scrape& out) {
  std::uint64_t virtual_pages = 0;
  std::uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> virtual_pages >> resident_pages;
  out.gauge("process_resident_memory_bytes", "Resident memory.", resident_pages * getpagesize());
  out.counter("process_cpu_seconds_total", "User and system CPU time.",
              static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
}

}  // namespace

Response health(const Call&) { return {.body = "ok\n"}; }

Response readiness(const Call& call) {
  return call.site.ready ? Response{.body = "ready\n"} : Response{.status = 503, .body = "plugins are starting\n"};
}

Response metrics(const Call& call) {
  const host::Host& host = call.site.host;
  const std::vector<host::PluginInfo> plugins = host.plugins();
  Scrape out;
  out.gauge("jarhost_plugins", "Plugins installed.", plugins.size());
  out.gauge("jarhost_pinned_unloads", "Recent unloads whose classes are still held.",
            std::ranges::count(host.unload_reports(), host::UnloadOutcome::Pinned, &host::UnloadReport::outcome));
  for (const host::PluginInfo& plugin : plugins) scrape_plugin(out, plugin);
  scrape_vm(out, host.vm_info(false));
  scrape_process(out);
  return {200, JARHOST_OWN_REPLY("text/plain; version=0.0.4; charset=utf-8"), out.text()};
}

}  // namespace jarhost::http
