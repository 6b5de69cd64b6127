#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "core/host/jars/archive.hpp"

namespace jarhost::host {

// A jar in the store. Its file is deleted with the last reference to it.
struct StoredJar {
  std::string sha256;  // Of the file as it was given, launch script included.
  std::string path;
  std::uint64_t bytes = 0;
};
using StoredJarRef = std::shared_ptr<const StoredJar>;

// Private copies of jars, by content hash, so that nothing done to an original can hurt a running plugin.
class Store {
 public:
  struct Added {
    StoredJarRef jar;
    std::shared_ptr<Archive> archive;
  };

  // A durable store has synced a jar by the time `add` returns.
  Store(std::string folder, bool durable);

  // Copies a file in, unless it is no sound jar. `label` is what errors call it.
  Added add(const std::string& path, const std::string& label);
  // A jar that an earlier run added.
  StoredJarRef refer_to(const std::string& sha256, std::uint64_t bytes);
  // Deletes the files that nothing refers to, such as those of a run that was killed.
  void prune();
  // While this is on, dropping a reference deletes nothing, because the stored state still names the jars.
  void keep_all(bool on);

 private:
  struct Shared {
    std::mutex mutex;
    std::map<std::string, int> references;
    bool keeping = false;
  };

  ScratchFile new_partial_file();

  std::string folder_;
  bool durable_;
  std::atomic<std::uint64_t> partial_files_ = 0;
  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();  // A stuck call may hold a jar beyond our end.
};

std::string sha256_of(const std::string& path);

}  // namespace jarhost::host
