#include "core/host/jvm/jvm.hpp"

#include <dlfcn.h>
#include <langinfo.h>

#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <future>
#include <optional>
#include <thread>

#include "core/host/jars/search_path.hpp"
#include "core/host/jvm/confinement.hpp"
#include "core/host/jvm/heap_reserve.hpp"
#include "core/host/jvm/host_classes.hpp"
#include "core/host/support/fail.hpp"
#include "core/host/support/log.hpp"

namespace jarhost::host {
namespace {

// The JDK takes the encoding of file names from the locale, once, and under LC_ALL=C can then open no Chinese path.
// So it starts in a UTF-8 locale; child processes get the environment as it was.
class Utf8Locale {
 public:
  Utf8Locale() {
    if (locale_t locale = ::newlocale(LC_ALL_MASK, "", nullptr)) {
      needed_ = std::string_view(::nl_langinfo_l(CODESET, locale)) != "UTF-8";
      ::freelocale(locale);
    }
    if (const char* value = std::getenv("LC_ALL")) before_ = value;
    if (needed_) ::setenv("LC_ALL", "C.UTF-8", 1);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    if (needed_) before_ ? ::setenv("LC_ALL", before_->c_str(), 1) : ::unsetenv("LC_ALL");
  }

 private:
  bool needed_ = true;
  std::optional<std::string> before_;
};

Ref all_properties() { return find_class("java/lang/System").call_static("getProperties", "()Ljava/util/Properties;"); }

Ref property_in(Ref properties, Ref key) {
  return properties.call("getProperty", "(Ljava/lang/String;)Ljava/lang/String;", key);
}

// To the JDK an empty class path means the working folder, whose files are not the host's to run.
void forget_working_folder() {
  try {
    host_loader()
        .field("ucp", "Ljdk/internal/loader/URLClassPath;")
        .field("unopenedUrls", "Ljava/util/ArrayDeque;")
        .call("clear", "()V");
  } catch (const Error& error) {
    log(Level::Warn, "the working folder stays on the class path: {}", error.what());
  }
}

std::vector<std::string> notices_for(const JvmChoice& choice, bool confines) {
  if (confines) return {};
  std::vector<std::string> notices;
  if (!choice.why_not_builtin.empty()) notices.push_back("using a stock JVM, because " + choice.why_not_builtin);
  notices.emplace_back(
      "on a stock JVM --plugin-memory and --plugin-threads are not enforced, --timeout only interrupts "
      "the call and answers 504, and a plugin that something still refers to stays pinned after unload");
  return notices;
}

}  // namespace

Jvm::Jvm(const JvmOptions& options, void (*on_crash)())
    : choice_(choose_jvm(options)), class_path_entries_(expand_class_path(options.classpath)) {
  for (const std::string& entry : class_path_entries_) class_path_ += (class_path_.empty() ? "" : ":") + entry;
  for (const std::string& argument : options.arguments) operator_arguments_ += argument + " ";
  for (const char* variable : {"JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"}) {
    if (const char* value = std::getenv(variable)) operator_arguments_ += value;
  }
  create(options, on_crash);

  const Frame frame;
  define_host_classes();
  if (!confines_) keep_heap_reserve();
  if (class_path_.empty()) forget_working_folder();
  const Ref properties = all_properties().call("clone", "()Ljava/lang/Object;");
  properties_at_start_ = Global(properties);
  info_ = {choice_.builtin, property_in(properties, new_string("java.vm.name")).text(),
           property_in(properties, new_string("java.version")).text(), choice_.home, notices_for(choice_, confines_)};
  const Ref runtime = find_class("java/lang/Runtime").call_static("getRuntime", "()Ljava/lang/Runtime;");
  max_heap_bytes_ = static_cast<std::uint64_t>(runtime.call_number("maxMemory", "()J"));
}

void Jvm::create(const JvmOptions& options, void (*on_crash)()) {
  std::vector<std::string> arguments{"-Djava.class.path=" + class_path_};
  if (operator_arguments_.find("-Djava.util.logging.config.") == std::string::npos) {
    arguments.emplace_back("-Djava.util.logging.config.class=jarhost.host.LoggingSetup");
  }
  if (choice_.builtin) {
    arguments.push_back("-Djava.home=" + choice_.home);
  } else {
    // HotSpot warns when the exit guard is installed, and leaves its counters' file behind unless it ends the process.
    arguments.insert(arguments.end(), {"-Xlog:jni+resolve=off", "-XX:+PerfDisableSharedMem"});
  }
  arguments.insert(arguments.end(), options.arguments.begin(), options.arguments.end());
  std::vector<JavaVMOption> jvm_options{{const_cast<char*>("abort"), reinterpret_cast<void*>(on_crash)}};
  for (std::string& argument : arguments) jvm_options.push_back({argument.data(), nullptr});

  void* library = ::dlopen(choice_.library.c_str(), RTLD_LAZY | RTLD_GLOBAL);
  void* entry = library == nullptr ? nullptr : ::dlsym(library, "JNI_CreateJavaVM");
  if (entry == nullptr) fail(ErrorKind::Internal, "cannot load the JVM: {}", ::dlerror());

  const Utf8Locale locale;
  JavaVMInitArgs init{JNI_VERSION_10, static_cast<jint>(jvm_options.size()), jvm_options.data(), JNI_FALSE};
  JavaVM* vm = nullptr;
  void* env = nullptr;
  if (const jint code = reinterpret_cast<decltype(&JNI_CreateJavaVM)>(entry)(&vm, &env, &init); code != JNI_OK) {
    if (choice_.builtin) {
      fail(ErrorKind::BadInput,
           "the built-in JVM did not start, for the reason above; change that, or use a stock JVM with --jvm system");
    }
    fail(ErrorKind::BadInput, "the JVM did not start (JNI error {}); check the -J options", code);
  }
  adopt_jvm(vm);
  confines_ = Confinement::set_up(vm);
}

bool Jvm::has_other_class_sources() const {
  static constexpr std::array<std::string_view, 4> kOptions{"agent", "-Xbootclasspath", "java.class.path",
                                                            "OptionsFile"};
  return std::ranges::any_of(
      kOptions, [&](std::string_view option) { return operator_arguments_.find(option) != std::string::npos; });
}

bool Jvm::is_from_jvm(const std::string& key, Ref java_key, Ref value) const {
  static constexpr std::array<std::string_view, 11> kStandard{
      "java.", "sun.", "os.", "user.", "file.", "line.", "path.", "native.", "jdk.debug", "stdout.", "stderr."};
  return std::ranges::any_of(kStandard, [&](std::string_view prefix) { return key.starts_with(prefix); }) &&
         operator_arguments_.find("-D" + key + "=") == std::string::npos &&
         property_in(properties_at_start_.ref(), java_key).is(value);
}

std::vector<SystemProperty> Jvm::system_properties() const {
  const Frame frame;
  const Ref properties = all_properties();
  std::vector<SystemProperty> all;
  for (const Ref java_key : properties.call("stringPropertyNames", "()Ljava/util/Set;").members()) {
    const Ref value = property_in(properties, java_key);
    const std::string key = java_key.text();
    all.push_back({key, value.text(), is_from_jvm(key, java_key, value)});
  }
  std::ranges::sort(all, {}, &SystemProperty::key);
  return all;
}

void Jvm::run_shutdown_hooks(std::chrono::milliseconds patience) {
  std::packaged_task<void()> task([] {
    const Frame frame;
    find_class("java/lang/Shutdown").call_static("shutdown", "()V");
  });
  const std::future<void> done = task.get_future();
  std::thread(std::move(task)).detach();
  if (done.wait_for(patience) == std::future_status::timeout) {
    log(Level::Warn, "a shutdown hook is still running after {} ms; stopping anyway", patience.count());
  }
}

}  // namespace jarhost::host
