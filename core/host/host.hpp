#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/host/call.hpp"
#include "core/host/error.hpp"
#include "core/host/options.hpp"
#include "core/host/reports.hpp"

namespace jarhost::host {

// Where a jar comes from.
struct JarSource {
  enum class Kind {
    Root,        // `location` is a jar's name in the root, with or without ".jar".
    PathInRoot,  // `location` is a path that must stay inside the root; a relative one starts there.
    Path,        // `location` is any path.
    Upload,      // `location` is a file under Host::upload_dir(). The caller removes it afterwards.
  };
  Kind kind = Kind::Root;
  std::string location;
  std::string name;  // The plugin's name, less any ".jar". Needed for an upload; else the file's name by default.
};

struct RootJar {
  std::string name;
  std::string path;  // The root as it was given, then the file: "./NAME.jar".
};

struct Deployment {
  bool created = false;  // False for a swap.
  PluginInfo plugin;
};

struct Reconfiguration {
  std::vector<Setting> set;  // A key that looks like a password or token is secret even if not marked.
  std::vector<std::string> unset;
  LimitOverrides limits;  // One that is absent stays as it is, and 0 returns one to the host's.
};

enum class Confirm {
  Later,       // Return once the plugin is dropped; the outcome reaches the log and unload_reports().
  Wait,        // Return with the outcome.
  WithChains,  // The same, and walk the heap for what still refers to the plugin.
};

// The JVM in this process and the plugins in it; there can be one Host in a process's life.
//
// Every method may be called from any thread, which is attached to the JVM at first use (give it at least 1 MiB of
// stack), runs on that thread, and throws Error. Those that change a plugin may block until its deadline;
// those that take a Waiter may, on a stock JVM, block for ever.
// The host logs through spdlog's default logger. What plugins print goes to file descriptors 1 and 2.
class Host {
 public:
  // Locks the state and starts the JVM. Install signal handlers afterwards, and before restore().
  explicit Host(const Options& options);
  // Stops every plugin and runs the JVM's shutdown hooks. The JVM's threads live on, so leave by std::quick_exit.
  ~Host();
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  // Starts the installed plugins, then the watcher. Call it once.
  void restore();

  // boot-pkg's load: false, with nothing changed, if a plugin of that name exists.
  bool load(const JarSource& source);
  // Installs the jar, or swaps it in for the running version. Refuses a jar without providers.
  Deployment deploy(const JarSource& source);
  PluginInfo rollback(std::string_view name);
  // New settings reach the plugin by a swap to a fresh copy, so one that it rejects changes nothing.
  PluginInfo configure(std::string_view name, const Reconfiguration& change);
  UnloadReport unload(std::string_view name, Confirm confirm);
  // Does all that loading would, short of running the jar's code, and installs nothing.
  JarReport check(const std::string& path);

  void execute(std::string_view name, Waiter* waiter = nullptr);
  void execute_classpath(Waiter* waiter = nullptr);
  Response handle(std::string_view name, const Request& request, Waiter* waiter = nullptr);

  [[nodiscard]] std::vector<PluginInfo> plugins() const;  // By name.
  [[nodiscard]] PluginInfo plugin(std::string_view name) const;
  [[nodiscard]] std::vector<RootJar> root_jars() const;
  // Recent reports, newest first. Asking for chains walks the heap for each plugin that is still pinned.
  [[nodiscard]] std::vector<UnloadReport> unload_reports(bool with_chains = false) const;
  // Up to `limit` of the newest kept lines that follow `after`, oldest first; of all plugins if `name` is empty.
  // Cheap when there is nothing new, so follow by polling.
  [[nodiscard]] std::vector<LogLine> logs(std::string_view name, std::uint64_t after, std::size_t limit) const;

  [[nodiscard]] const JvmInfo& jvm() const;
  [[nodiscard]] VmInfo vm_info(bool with_loaders = true) const;
  [[nodiscard]] std::vector<SystemProperty> system_properties() const;
  [[nodiscard]] const std::string& classpath() const;   // With wildcards expanded.
  [[nodiscard]] const std::string& upload_dir() const;  // Private, on the store's file system, emptied at start.

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// The home of the JDK whose class library the built-in JVM runs.
std::string builtin_jdk_home();

// The jar of com.demo.spi and jarhost.spi, to compile plugins against.
std::string_view spi_jar_bytes();

}  // namespace jarhost::host
