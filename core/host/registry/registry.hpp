#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "core/host/registry/plugin.hpp"
#include "core/host/registry/root_folder.hpp"
#include "core/host/state/database.hpp"
#include "core/host/state/start_marker.hpp"
#include "core/host/state/workspace.hpp"
#include "core/host/unloading/unloader.hpp"

namespace jarhost::host {

// The installed plugins and their life cycle. Changes to one name take turns, and never hold up a call: the new
// instance starts, then the change is stored, then it takes over in one step, and only then does the old one go.
class Registry {
 public:
  struct Surroundings {
    const Workspace& workspace;
    const RootFolder& root;
    LogBook& logs;
    Unloader& unloader;
    Limits limits;
    std::vector<std::string> host_providers;
  };
  // Reads the stored state. Its plugins are unavailable until restore() has started them.
  explicit Registry(Surroundings surroundings);

  ~Registry() { store_.keep_all(true); }

  void restore();
  void restart_stopped();  // Those that the JVM has stopped for their memory.
  void shut_down();

  bool load(const JarFile& file);
  Deployment deploy(const JarFile& file);
  // For the watcher: loads the file, or swaps it in if its content is new.
  void follow(const JarFile& file);
  // For the watcher: unloads the plugin if it came from this file, but keeps its record for the name's return.
  bool withdraw(const std::string& name, const std::string& path);
  void drop_withdrawn_versions();  // Those that have waited long enough.
  PluginInfo rollback(std::string_view name);
  PluginInfo configure(std::string_view name, const Reconfiguration& change);
  UnloadReport unload(std::string_view name, Confirm confirm);
  JarReport check(const JarFile& file);

  Instance::Admission admit(std::string_view name) const;
  [[nodiscard]] std::vector<PluginInfo> list() const;
  [[nodiscard]] PluginInfo info(std::string_view name) const;

  struct Origin {
    std::string file;  // Empty after an upload.
    std::string stamp;
  };
  [[nodiscard]] std::map<std::string, Origin> origins() const;

 private:
  class Turn;
  enum class Providers { Required, Optional };
  struct Withdrawn {
    Record record;  // Stored without its versions.
    Clock::time_point since;
  };

  [[nodiscard]] const Plugin& find(std::unique_lock<std::mutex>& lock, std::string_view name) const;
  [[nodiscard]] Record record_of(std::string_view name) const;
  [[nodiscard]] std::optional<Record> record_if_installed(const std::string& name) const;
  OpenBundle read_jar(const JarFile& file, Record& record);
  void install_file(const JarFile& file, Record record, Providers providers);
  void take_changed_file(const JarFile& file, Record record);
  void install(Record record, const OpenBundle& opened, const std::string& reason, Providers providers);
  std::shared_ptr<Instance> start(const Record& record, const OpenBundle& opened, Providers providers);
  void take_over(Record record, const std::shared_ptr<Instance>& instance, const std::string& reason);
  InstanceSpec spec_for(const Record& record);
  void save(const Record& record);

  // recovery.cpp
  void restore_one(Record record);
  void start_again(Record record);
  void mark(const std::string& name, PluginState state, const std::string& problem);
  void on_broken(const std::string& name, LoadId id, const std::string& why);
  void restart(const std::string& name);

  // withdrawal.cpp
  [[nodiscard]] Record record_to_install(const std::string& name) const;  // Of a name that is not installed.
  std::optional<Record> forget_withdrawn(std::string_view name);

  Surroundings around_;
  Store store_;
  std::optional<Database> database_;

  mutable std::mutex mutex_;
  std::map<std::string, Plugin, std::less<>> plugins_;
  std::map<std::string, Withdrawn, std::less<>> withdrawn_;
  std::set<std::string, std::less<>> changing_;
  std::condition_variable turn_ended_;
  bool stopping_ = false;
  std::vector<std::shared_ptr<Instance>> stopped_;
  Background background_;
};

// The sole right to change one name.
class Registry::Turn {
 public:
  Turn(Registry& registry, std::string_view name);
  Turn(const Turn&) = delete;
  ~Turn();

 private:
  Registry& registry_;
  std::string name_;
};

}  // namespace jarhost::host
