#include "core/vm/launcher/vm_options.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <iterator>
#include <optional>
#include <span>
#include <utility>

#include "core/vm/base/options.hpp"
#include "core/vm/base/split.hpp"
#include "core/vm/base/text.hpp"
#include "core/vm/launcher/own_location.hpp"
#include "core/vm/runtime/stack_limits.hpp"

namespace jarhost::vm {
namespace {

struct BadOption {
  std::string message;
};

struct Switch {
  std::string_view name;
  bool Options::*field;
  bool value;
};

constexpr std::array kSwitches{
    Switch{"-Xint", &Options::jit, false},
    Switch{"-Xmixed", &Options::jit, true},
    Switch{"-Xcomp", &Options::jit, true},
    Switch{"-Xrs", &Options::reduce_signals, true},
    Switch{"-Xverify", &Options::verify_jdk, true},
    Switch{"-Xverify:all", &Options::verify_jdk, true},
    Switch{"-Xverify:remote", &Options::verify, true},
    Switch{"-Xverify:none", &Options::verify, false},
    Switch{"--enable-preview", &Options::enable_preview, true},
    Switch{"-ea", &Options::user_assertions, true},
    Switch{"-enableassertions", &Options::user_assertions, true},
    Switch{"-da", &Options::user_assertions, false},
    Switch{"-disableassertions", &Options::user_assertions, false},
    Switch{"-esa", &Options::system_assertions, true},
    Switch{"-enablesystemassertions", &Options::system_assertions, true},
    Switch{"-dsa", &Options::system_assertions, false},
    Switch{"-disablesystemassertions", &Options::system_assertions, false},
    Switch{"-verbose", &Options::verbose_class, true},
    Switch{"-verbose:class", &Options::verbose_class, true},
    Switch{"-verbose:gc", &Options::verbose_gc, true},
    Switch{"-Xlog:gc", &Options::verbose_gc, true},
    Switch{"-Xlog:class+load", &Options::verbose_class, true},
    Switch{"-XX:+DisableExplicitGC", &Options::explicit_gc, false},
    Switch{"-XX:-DisableExplicitGC", &Options::explicit_gc, true},
    Switch{"-XX:+ExitOnOutOfMemoryError", &Options::exit_on_full_heap, true},
    Switch{"-XX:-ExitOnOutOfMemoryError", &Options::exit_on_full_heap, false},
    Switch{"-Xjarhost:verify-heap", &Options::verify_heap, true},
    Switch{"-Xjarhost:trace-exceptions", &Options::trace_exceptions, true},
    Switch{"-Xjarhost:no-revocation", &Options::revocation, false},
};

struct SizeOption {
  std::string_view prefix;
  std::size_t Options::*field;
  std::string_view meaning;
  std::size_t least = 0;  // But 0 always asks for the default.
  std::size_t most = SIZE_MAX;
  unsigned unit_shift = 0;
};

constexpr std::size_t kLeastMaxHeap = 2 << 20;
// The launcher gives the first thread just this much, so it must hold the reserve and the boot.
constexpr std::size_t kLeastStack = kNativeStackReserve + (32 << 10);
constexpr std::size_t kMostStack = 1 << 30;

constexpr std::array kSizeOptions{
    SizeOption{"-Xms", &Options::initial_heap, "initial heap size"},
    SizeOption{"-Xmx", &Options::max_heap, "maximum heap size", kLeastMaxHeap},
    SizeOption{"-Xmn", &Options::young_size, "young generation size"},
    SizeOption{"-Xss", &Options::stack_size, "thread stack size", kLeastStack, kMostStack},
    SizeOption{"-XX:MaxHeapSize=", &Options::max_heap, "maximum heap size", kLeastMaxHeap},
    SizeOption{"-XX:MaxRAM=", &Options::memory, "memory size"},
    SizeOption{"-XX:InitialHeapSize=", &Options::initial_heap, "initial heap size"},
    SizeOption{"-XX:ThreadStackSize=", &Options::stack_size, "thread stack size", kLeastStack, kMostStack, 10},
};

// The class library reads these from properties. One whose name ends in a dot may be repeated, and is numbered.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kModuleOptions{{
    {"--add-reads=", "jdk.module.addreads."},
    {"--add-exports=", "jdk.module.addexports."},
    {"--add-opens=", "jdk.module.addopens."},
    {"--add-modules=", "jdk.module.addmods."},
    {"--patch-module=", "jdk.module.patch."},
    {"--enable-native-access=", "jdk.module.enable.native.access."},
    {"--limit-modules=", "jdk.module.limitmods"},
    {"--module-path=", "jdk.module.path"},
    {"--upgrade-module-path=", "jdk.module.upgrade.path"},
}};

// They tune or trace what this VM does not have. The JIT reads its own options from `arguments`.
constexpr std::array<std::string_view, 14> kIgnoredPrefixes{
    "-XX:",     "-Xbatch", "-Xshare:",     "-Xlog",           "-Xcheck:jni",       "-Xnoclassgc", "-Xincgc",
    "-Xfuture", "-Xdebug", "-verbose:jni", "-verbose:module", "--illegal-access=", "-Xnoagent",   "-Xjarhost:jit"};

// Ignored too, but a user would look for their effect.
constexpr std::array<std::string_view, 11> kMissedPrefixes{"-XX:+HeapDump",
                                                           "-XX:+CrashOnOutOfMemoryError",
                                                           "-XX:OnOutOfMemoryError=",
                                                           "-XX:OnError=",
                                                           "-XX:MaxMetaspaceSize=",
                                                           "-XX:StartFlightRecording",
                                                           "-XX:-UseContainerSupport",
                                                           "-Xlog:gc",
                                                           "-Xloggc:",
                                                           "-Dcom.sun.management.jmxremote.port=",
                                                           "-Dcom.sun.management.config.file="};
constexpr std::array<std::string_view, 2> kOptionFilePrefixes{"-XX:VMOptionsFile=", "-XX:Flags="};
constexpr std::array<std::string_view, 4> kAgentPrefixes{"-javaagent:", "-agentlib:", "-agentpath:", "-Xrun"};

std::optional<std::string_view> after_prefix(std::string_view option, std::string_view prefix) {
  return option.starts_with(prefix) ? std::optional{option.substr(prefix.size())} : std::nullopt;
}

std::string* find_property(std::string_view key) {
  const auto found = std::ranges::find(vm_options.properties, key, &std::pair<std::string, std::string>::first);
  return found == vm_options.properties.end() ? nullptr : &found->second;
}

void set_property(std::string_view key, std::string_view value) {
  if (std::string* known = find_property(key)) {
    *known = value;
  } else {
    vm_options.properties.emplace_back(key, value);
  }
}

void set_default_property(std::string_view key, std::string_view value) {
  if (find_property(key) == nullptr) set_property(key, value);
}

std::size_t parse_size(std::string_view text, std::string_view meaning, std::string_view option) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  const std::string_view suffix{end, text.end()};
  const std::size_t unit = suffix.size() == 1 ? std::string_view{"kKmMgGtT"}.find(suffix) : std::string_view::npos;
  const unsigned shift = suffix.empty() ? 0 : 10 * (unit / 2 + 1);
  if (error != std::errc{} || (!suffix.empty() && unit == std::string_view::npos) || number > (SIZE_MAX >> shift)) {
    throw BadOption{fmt::format("Invalid {}: {}", meaning, option)};
  }
  return number << shift;
}

template <class Number>
Number parse_number(std::string_view text, Number least, Number most, std::string_view option) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc{} && end == text.end() && number >= least && number <= most) return number;
  throw BadOption{fmt::format("Invalid option {}: it takes a number from {} to {}", option, least, most)};
}

void apply_size(const SizeOption& size, std::string_view text, std::string_view option) {
  const std::size_t number = parse_size(text, size.meaning, option);
  if (number > size.most >> size.unit_shift) {
    throw BadOption{fmt::format("Invalid {}: {}; the most is {}m", size.meaning, option, size.most >> 20)};
  }
  const std::size_t bytes = number << size.unit_shift;
  if (bytes != 0 && bytes < size.least) {
    throw BadOption{fmt::format("Invalid {}: {}; the least is {}k", size.meaning, option, size.least >> 10)};
  }
  vm_options.*size.field = bytes != 0 ? bytes : Options{}.*size.field;
}

bool apply_assertion_rule(std::string_view option) {
  const std::size_t colon = option.find(':');
  const std::string_view name = option.substr(0, colon);
  const bool enabled = name == "-ea" || name == "-enableassertions";
  if (!enabled && name != "-da" && name != "-disableassertions") return false;
  std::string_view target = option.substr(colon + 1);
  const bool is_package = target.ends_with("...");
  if (is_package) target.remove_suffix(3);
  vm_options.assertion_rules.push_back({std::string{target}, is_package, enabled});
  return true;
}

bool apply_module_option(std::string_view option) {
  for (const auto& [prefix, property] : kModuleOptions) {
    const auto value = after_prefix(option, prefix);
    if (!value) continue;
    if (prefix == "--patch-module=" && value->find('=') == std::string_view::npos) {
      throw BadOption{"Missing '=' after module name in " + std::string{option}};
    }
    std::string key{property};
    for (int number = 0; property.ends_with('.') && (number == 0 || find_property(key) != nullptr); ++number) {
      key = fmt::format("{}{}", property, number);
    }
    set_property(key, *value);
    return true;
  }
  return false;
}

bool apply_option_with_value(std::string_view option) {
  for (const SizeOption& size : kSizeOptions) {
    if (const auto text = after_prefix(option, size.prefix)) {
      apply_size(size, *text, option);
      return true;
    }
  }
  if (const auto property = after_prefix(option, "-D")) {
    const std::size_t equals = std::min(property->find('='), property->size());
    set_property(property->substr(0, equals), property->substr(std::min(equals + 1, property->size())));
  } else if (const auto path = after_prefix(option, "-Xbootclasspath/a:")) {
    std::ranges::move(split_list(*path, ':'), std::back_inserter(vm_options.boot_class_path));
  } else if (const auto limit = after_prefix(option, "-XX:MaxDirectMemorySize=")) {
    set_property("sun.nio.MaxDirectMemorySize", std::to_string(parse_size(*limit, "direct memory size", option)));
  } else if (const auto share = after_prefix(option, "-XX:MaxRAMPercentage=")) {
    vm_options.heap_percentage = parse_number(*share, 0.0, 100.0, option);
  } else if (const auto count = after_prefix(option, "-XX:ActiveProcessorCount=")) {
    vm_options.processors = parse_number(*count, -1, INT32_MAX, option);
  } else if (const auto period = after_prefix(option, "-Xjarhost:gc-stress=")) {
    vm_options.gc_stress = parse_size(*period, "number of allocations", option);
  } else if (const auto pattern = after_prefix(option, "-Xjarhost:trace-methods=")) {
    vm_options.trace_methods = *pattern;
  } else {
    return apply_assertion_rule(option) || apply_module_option(option);
  }
  return true;
}

void apply_option(std::string_view option, bool ignore_unknown) {
  if (const auto tools = after_prefix(option, "-Xjarhost:"); tools && tools->find(',') != std::string_view::npos) {
    for (const std::string& tool : split_list(*tools, ',')) apply_option("-Xjarhost:" + tool, ignore_unknown);
    return;
  }
  // What the launcher adds is not the user's.
  if (!option.starts_with("-Djava.class.path=") && !option.starts_with("-Dsun.java.")) {
    vm_options.arguments.emplace_back(option);
  }
  if (const auto* known = std::ranges::find(kSwitches, option, &Switch::name); known != kSwitches.end()) {
    vm_options.*known->field = known->value;
    return;
  }
  const auto starts_option = [&](std::string_view prefix) { return option.starts_with(prefix); };
  if (std::ranges::any_of(kMissedPrefixes, starts_option)) {
    std::fputs(fmt::format("jarhost: {} is ignored: this JVM lacks that feature\n", option).c_str(), stderr);
  }
  if (apply_option_with_value(option)) return;

  if (option.starts_with("-XX:+Use") && option.ends_with("GC")) {
    std::fputs(fmt::format("jarhost: {} is ignored: this JVM has one collector\n", option).c_str(), stderr);
  }
  if (std::ranges::any_of(kOptionFilePrefixes, starts_option)) {
    throw BadOption{fmt::format("jarhost's JVM reads no file of options: {}; use JAVA_TOOL_OPTIONS", option)};
  }
  if (std::ranges::any_of(kAgentPrefixes, starts_option)) {
    throw BadOption{fmt::format("jarhost's JVM runs no agents: {}", option)};
  }
  if (!std::ranges::any_of(kIgnoredPrefixes, starts_option) &&
      !(ignore_unknown && (starts_option("-X") || starts_option("_")))) {
    throw BadOption{fmt::format("Unrecognized option: {}", option)};
  }
}

// Options are separated by white space, except inside quotes.
void apply_options_from(const char* variable) {
  const char* text = std::getenv(variable);
  if (text == nullptr || *text == '\0') return;
  std::fputs(fmt::format("Picked up {}: {}\n", variable, text).c_str(), stderr);
  std::string option;
  char quote = 0;
  for (const char letter : std::string{text} + ' ') {
    if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else if (quote != 0 || std::isspace(static_cast<unsigned char>(letter)) == 0) {
      option += letter;
    } else if (!option.empty()) {
      apply_option(std::exchange(option, {}), false);
    }
  }
  if (quote != 0) throw BadOption{fmt::format("Unmatched quote in {}", variable)};
}

std::string_view environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// The launcher does not pass it.
std::string find_java_home() {
  if (const std::string* given = find_property("java.home")) return *given;
  if (!vm_options.java_home.empty()) return vm_options.java_home;
  std::string tree = own_folder();  // HOME/lib/server, when this library has replaced a JDK's.
  for (int up = 0; up < 2; ++up) tree.resize(std::min(tree.rfind('/'), tree.size()));
  for (const std::string& home : {tree, std::string{environment_variable("JAVA_HOME")}}) {
    if (!home.empty() && access((home + "/lib/modules").c_str(), R_OK) == 0) return home;
  }
  throw BadOption{"No JDK found. Install the package openjdk-17-jre-headless, and set JAVA_HOME to its folder."};
}

void add_vm_properties() {
  set_property("java.home", vm_options.java_home);
  set_property("java.vm.specification.name", "Java Virtual Machine Specification");
  set_property("java.vm.specification.vendor", "Oracle Corporation");
  set_property("java.vm.specification.version", "17");
  set_property("java.vm.name", "jarhost 64-Bit Server VM");
  set_property("java.vm.vendor", "jarhost");
  set_property("java.vm.version", "17-jarhost");
  set_property("java.vm.info", vm_options.jit ? "mixed mode" : "interpreted mode");
  set_property("jdk.debug", "release");
  if (vm_options.jit) set_property("sun.management.compiler", "jarhost optimizing compiler");
  set_default_property("java.class.path", environment_variable("CLASSPATH"));
  set_default_property("sun.boot.library.path", vm_options.java_home + "/lib");

  const std::string_view own_path = environment_variable("LD_LIBRARY_PATH");
  set_default_property("java.library.path",
                       fmt::format("{}{}/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:"
                                   "/usr/lib/x86_64-linux-gnu:/usr/lib/jni:/lib:/usr/lib",
                                   own_path, own_path.empty() ? "" : ":"));
  std::string appended;
  for (const std::string& entry : vm_options.boot_class_path) appended += (appended.empty() ? "" : ":") + entry;
  if (!appended.empty()) set_property("jdk.boot.class.path.append", appended);
}

}  // namespace

std::optional<std::string> apply_vm_options(const JavaVMInitArgs& arguments) try {
  if (const std::string tools{environment_variable("JARHOST_VM")}; !tools.empty())
    apply_option("-Xjarhost:" + tools, false);
  apply_options_from("JAVA_TOOL_OPTIONS");
  for (const JavaVMOption& option : std::span{arguments.options, static_cast<std::size_t>(arguments.nOptions)}) {
    const std::string_view text = option.optionString;
    if (text == "exit") {
      vm_options.exit_hook = reinterpret_cast<void (*)(int)>(option.extraInfo);
    } else if (text == "abort") {
      vm_options.abort_hook = reinterpret_cast<void (*)()>(option.extraInfo);
    } else if (text != "vfprintf") {
      apply_option(text, arguments.ignoreUnrecognized != JNI_FALSE);
    }
  }
  apply_options_from("_JAVA_OPTIONS");

  if (vm_options.max_heap != 0 && vm_options.initial_heap > vm_options.max_heap) {
    return "Initial heap size set to a larger value than the maximum heap size";
  }
  for (const std::string key : {"java.endorsed.dirs", "java.ext.dirs"}) {
    const std::string* folders = find_property(key);
    if (folders != nullptr && !folders->empty() && *folders != "\"\"") {
      return fmt::format("-D{}={} is not supported. Use the class path or the module path instead.", key, *folders);
    }
  }
  vm_options.java_home = find_java_home();
  add_vm_properties();
  return std::nullopt;
} catch (const BadOption& bad) {
  return bad.message;
}

}  // namespace jarhost::vm
