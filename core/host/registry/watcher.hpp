#pragma once

#include <map>
#include <string>

#include "core/host/registry/registry.hpp"

namespace jarhost::host {

// Keeps the registry in step with the jars in the root. It polls, because change notices miss network volumes and
// files that are reached through a swapped link.
class Watcher {
 public:
  // Takes in what is there now before it returns.
  Watcher(const RootFolder& root, Registry& registry);
  void finish() { background_.finish(); }

 private:
  struct File {
    std::string stamp;    // At the last look; empty if it was absent.
    std::string handled;  // The stamp that was last acted on, whatever came of it.
  };

  void look(bool first_time);
  void act(const std::string& path, bool present);

  const RootFolder& root_;
  Registry& registry_;
  std::map<std::string, File> files_;  // By path.
  Background background_;
};

}  // namespace jarhost::host
