// What the VM was started with. Fixed before any other part runs.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace jarhost::vm {

struct AssertionRule {
  std::string name;  // A class, or a package without its "..."; dotted.
  bool is_package;
  bool enabled;
};

struct Options {
  std::string java_home;
  std::vector<std::string> arguments;  // As given, for RuntimeMXBean.
  std::vector<std::pair<std::string, std::string>> properties;
  std::vector<std::string> boot_class_path;  // -Xbootclasspath/a:

  // In bytes; the heap chooses where one is 0.
  std::size_t initial_heap = 0;
  std::size_t max_heap = 0;
  std::size_t young_size = 0;
  std::size_t stack_size = std::size_t{1} << 20;

  double heap_percentage = 25;  // Of the memory, if `max_heap` is 0.

  // Unless 0, these count in place of the machine's.
  std::size_t memory = 0;
  int processors = 0;

  bool explicit_gc = true;
  bool exit_on_full_heap = false;
  bool jit = true;
  bool verify = true;
  bool verify_jdk = false;
  bool enable_preview = false;
  bool reduce_signals = false;
  bool user_assertions = false;
  bool system_assertions = false;
  std::vector<AssertionRule> assertion_rules;

  bool verbose_class = false;
  bool verbose_gc = false;

  // Tools for ourselves: -Xjarhost:NAME[=VALUE], or a comma-separated list of them in JARHOST_VM.
  unsigned gc_stress = 0;  // Collect every this many allocations.
  bool verify_heap = false;
  bool trace_exceptions = false;
  std::string trace_methods;  // Trace the code of methods whose "class.name" contains this.
  bool revocation = true;

  void (*exit_hook)(int) = nullptr;
  void (*abort_hook)() = nullptr;
};

inline Options vm_options;

}  // namespace jarhost::vm
