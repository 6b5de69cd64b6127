#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/host/jvm/jdk.hpp"
#include "core/host/jvm/jni.hpp"
#include "core/host/reports.hpp"

namespace jarhost::host {

// The process's one JVM. It is never destroyed.
class Jvm {
 public:
  // `on_crash` runs, perhaps in a signal handler, if the JVM is about to abort.
  Jvm(const JvmOptions& options, void (*on_crash)());

  [[nodiscard]] const JvmInfo& info() const { return info_; }
  [[nodiscard]] int release() const { return choice_.release; }
  [[nodiscard]] const std::string& class_path() const { return class_path_; }
  [[nodiscard]] const std::vector<std::string>& class_path_entries() const { return class_path_entries_; }
  // Whether an option lets classes reach the host's loader other than by class path or module.
  [[nodiscard]] bool has_other_class_sources() const;
  [[nodiscard]] std::uint64_t max_heap_bytes() const { return max_heap_bytes_; }
  [[nodiscard]] std::vector<SystemProperty> system_properties() const;

  // Gives up on hooks that take longer than `patience`.
  static void run_shutdown_hooks(std::chrono::milliseconds patience);

 private:
  void create(const JvmOptions& options, void (*on_crash)());
  [[nodiscard]] bool is_from_jvm(const std::string& key, Ref java_key, Ref value) const;

  JvmChoice choice_;
  std::vector<std::string> class_path_entries_;
  std::string class_path_;
  JvmInfo info_;
  bool confines_ = false;
  std::uint64_t max_heap_bytes_ = 0;
  std::string operator_arguments_;
  Global properties_at_start_;
};

}  // namespace jarhost::host
