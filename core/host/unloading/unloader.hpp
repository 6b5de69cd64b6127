#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "core/host/host.hpp"
#include "core/host/running/instance.hpp"

namespace jarhost::host {

// Takes an instance that no new call can reach through the steps of unloading: drain, tidy, revoke, confirm.
// Revoking confirms itself. Where the JVM cannot revoke, a collection must show that the loader is gone.
class Unloader {
 public:
  UnloadReport unload(std::shared_ptr<Instance> instance, std::string reason, Confirm confirm);
  // Returns soon: if calls are still under way, the rest happens when they have ended.
  void unload_soon(std::shared_ptr<Instance> instance, std::string reason);
  [[nodiscard]] std::vector<UnloadReport> reports(bool with_chains);
  void finish() { background_.finish(); }

  // The first step alone, which is all that the host's own end needs.
  static void drain_and_stop(const std::shared_ptr<Instance>& instance);

 private:
  struct Unload {
    UnloadReport report;
    LoadId id = kNoPlugin;
    std::shared_ptr<PluginLog> log;  // Until the plugin is freed.

    std::shared_ptr<Confinement> revoking;  // Until the collection after it is freed.

    Weak loader;
    std::weak_ptr<Instance> instance;  // Alive while a stuck call holds it.
    std::uint64_t class_file_bytes = 0;
    int collections = 0;  // That it has survived.

    // It was revoked, and its objects wait for a collection.
    [[nodiscard]] bool left_garbage() const { return revoking && report.outcome == UnloadOutcome::Freed; }
    void announce();
    void take(const vm::Revocation& revocation);
  };
  using Unloads = std::vector<std::shared_ptr<Unload>>;

  // confirmation.cpp
  void confirm_now(const Unload& unload);
  void confirm_in_background();
  void revoke_again();
  bool forgo_collection();
  void collect();
  void judge(std::uint64_t freed_bytes, const Unloads& collected_for);
  void note_husks(const Unloads& collected_for);

  std::mutex collecting_;
  std::mutex mutex_;
  std::deque<std::shared_ptr<Unload>> history_;
  Unloads unconfirmed_;  // All but the freed.
  std::uint64_t last_id_ = 0;
  Clock::time_point last_unload_;
  bool confirming_ = false;
  bool much_garbage_ = false;       // A plugin was stopped for its memory since the last collection.
  std::uint64_t most_garbage_ = 0;  // What the plugins that were revoked since then had allocated.
  Background background_;
};

}  // namespace jarhost::host
