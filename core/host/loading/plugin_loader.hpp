#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include "core/host/jars/search_path.hpp"
#include "core/host/jvm/confinement.hpp"
#include "core/host/logs/log_book.hpp"

namespace jarhost::host {

// Tells one load of a plugin from every other in the process's life.
using LoadId = std::int64_t;
inline constexpr LoadId kNoPlugin = 0;

// How many host threads keep a plugin's thread locals from one call to the next.
inline constexpr int kThreadsWithLocals = 64;

// The class loader of one load of a plugin: the Java shell, and what its native methods read from.
class PluginLoader {
 public:
  // Once, before the first loader. `folder` takes each load's files. `host_packages` are those on the host's
  // class path, if it is sure that the host's loader has no others but its modules'.
  static void set_up(std::string folder, int release, std::optional<std::set<std::string>> host_packages);

  // Checks the signatures of signed jars, and runs none of the plugin's code.
  PluginLoader(const std::string& name, const OpenBundle& opened, const Limits& limits, std::shared_ptr<PluginLog> log);
  PluginLoader(const PluginLoader&) = delete;
  ~PluginLoader() { close(); }

  [[nodiscard]] LoadId id() const { return id_; }
  [[nodiscard]] Ref java() const { return java_.ref(); }
  [[nodiscard]] Ref thread_locals() const { return thread_locals_.ref(); }
  [[nodiscard]] const std::shared_ptr<Confinement>& confinement() const { return confinement_; }  // May be null.
  [[nodiscard]] bool child_first() const { return child_first_; }
  [[nodiscard]] const std::string& file_prefix() const { return file_prefix_; }
  [[nodiscard]] std::uint64_t classes() const { return tally_->classes; }
  [[nodiscard]] std::uint64_t class_file_bytes() const { return tally_->bytes; }
  [[nodiscard]] std::vector<std::string> providers(std::string_view service) const;

  // Closes and deletes its files. From now on the loader finds nothing.
  void close() const;

  struct Tally {
    std::atomic<std::uint64_t> classes = 0;
    std::atomic<std::uint64_t> bytes = 0;
  };

 private:
  void create_shell(const std::string& name, const SearchPath& path);

  LoadId id_;
  std::string file_prefix_;
  bool child_first_;
  std::shared_ptr<Tally> tally_ = std::make_shared<Tally>();
  Global java_;
  Global thread_locals_;
  std::shared_ptr<Confinement> confinement_;
};

// A loader belongs to a plugin if it is the plugin's, lies below it, or is of a class that belongs to the plugin.
LoadId owner_of_loader(Ref loader);
LoadId owner_of_class(Ref type);
// By the oldest plugin frame, since newer ones may be another plugin's callback. Null means this thread.
LoadId owner_of_stack(Ref thread);
bool is_plugin_loader(Ref loader);
std::shared_ptr<PluginLog> log_of(LoadId id);  // Null once its loader is closed.

}  // namespace jarhost::host
