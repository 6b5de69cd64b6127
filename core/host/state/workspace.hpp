#pragma once

#include <optional>
#include <string>

#include "core/host/support/files.hpp"

namespace jarhost::host {

// The folder that one host has to itself: the state folder, or for an ephemeral host a temporary one.
class Workspace {
 public:
  explicit Workspace(const std::optional<std::string>& state_folder);
  Workspace(const Workspace&) = delete;
  ~Workspace() { clean_up(); }

  [[nodiscard]] bool durable() const { return durable_; }
  [[nodiscard]] const std::string& folder() const { return folder_; }
  [[nodiscard]] std::string jars() const { return folder_ + "/jars"; }
  [[nodiscard]] std::string loads() const { return folder_ + "/loads.tmp"; }
  [[nodiscard]] const std::string& uploads() const { return uploads_; }
  [[nodiscard]] std::string data_of(const std::string& plugin) const { return folder_ + "/data/" + plugin; }

  void clean_up() const;  // Deletes what is not kept.
  // Deletes the temporary folders of ephemeral hosts that were killed.
  static void sweep_abandoned();

 private:
  bool durable_;
  std::string folder_;
  Descriptor lock_;
  std::string uploads_ = folder_ + "/uploads.tmp";
};

}  // namespace jarhost::host
