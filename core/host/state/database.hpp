#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/host/state/record.hpp"

struct sqlite3;

namespace jarhost::host {

// The installed plugins, in SQLite. A change is on disk when its method returns, or has not happened.
class Database {
 public:
  explicit Database(const std::string& path);

  std::vector<Record> read_all(Store& store);
  void save(const Record& record);
  void remove(const std::string& name);

 private:
  std::mutex mutex_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace jarhost::host
