#include "core/host/state/database.hpp"

#include <fcntl.h>
#include <sqlite3.h>

#include <map>

#include "core/host/support/fail.hpp"

namespace jarhost::host {
namespace {

constexpr std::int64_t kSchemaVersion = 1;
constexpr const char* kSchema = R"(
  CREATE TABLE plugin (
    name TEXT PRIMARY KEY, last_number INTEGER NOT NULL, file TEXT NOT NULL, stamp TEXT NOT NULL,
    set_aside INTEGER NOT NULL, timeout_ms INTEGER, memory_bytes INTEGER, threads INTEGER) WITHOUT ROWID;
  CREATE TABLE version (
    plugin TEXT REFERENCES plugin ON DELETE CASCADE, number INTEGER, label TEXT NOT NULL,
    installed_ms INTEGER NOT NULL, uploaded INTEGER NOT NULL, PRIMARY KEY (plugin, number)) WITHOUT ROWID;
  CREATE TABLE part (
    plugin TEXT, number INTEGER, position INTEGER, origin TEXT NOT NULL, sha256 TEXT NOT NULL, bytes INTEGER NOT NULL,
    PRIMARY KEY (plugin, number, position),
    FOREIGN KEY (plugin, number) REFERENCES version ON DELETE CASCADE) WITHOUT ROWID;
  CREATE TABLE setting (
    plugin TEXT REFERENCES plugin ON DELETE CASCADE, key TEXT, value TEXT NOT NULL, secret INTEGER NOT NULL,
    PRIMARY KEY (plugin, key)) WITHOUT ROWID;
)";

[[noreturn]] void fail_in_database(sqlite3* db) {
  // A quota or a file size limit arrives as a failed write, with no errno.
  const bool full = sqlite3_errcode(db) == SQLITE_FULL || sqlite3_extended_errcode(db) == SQLITE_IOERR_WRITE;
  const char* path = sqlite3_db_filename(db, "main");
  fail(full ? ErrorKind::StorageFull : ErrorKind::Internal, "cannot use the state in {}: {}",
       path == nullptr ? "?" : path,
       full ? "the disk is full, or refuses writes; nothing was changed" : sqlite3_errmsg(db));
}

void run_script(sqlite3* db, const char* sql) {
  if (sqlite3_exec(db, sql, nullptr, nullptr, nullptr) != SQLITE_OK) fail_in_database(db);
}

class Statement {
 public:
  template <class... Values>
  Statement(sqlite3* db, const char* sql, const Values&... values) : db_(db), statement_(nullptr, sqlite3_finalize) {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(db, sql, -1, &prepared, nullptr) != SQLITE_OK) fail_in_database(db);
    statement_.reset(prepared);
    [[maybe_unused]] int position = 0;
    (bind(++position, values), ...);
  }

  // True if there is a row to read.
  bool step() {
    const int result = sqlite3_step(statement_.get());
    if (result != SQLITE_ROW && result != SQLITE_DONE) fail_in_database(db_);
    return result == SQLITE_ROW;
  }

  std::string text(int column) {
    const void* bytes = sqlite3_column_blob(statement_.get(), column);
    const auto size = static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column));
    return size == 0 ? std::string() : std::string(static_cast<const char*>(bytes), size);
  }
  std::uint64_t number(int column) {
    return static_cast<std::uint64_t>(sqlite3_column_int64(statement_.get(), column));
  }
  template <class T>
  std::optional<T> optional(int column) {
    return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL ? std::nullopt
                                                                        : std::optional(static_cast<T>(number(column)));
  }

 private:
  void bind(int position, const std::string& text) {
    sqlite3_bind_text(statement_.get(), position, text.data(), static_cast<int>(text.size()), SQLITE_TRANSIENT);
  }
  void bind(int position, std::uint64_t number) {
    sqlite3_bind_int64(statement_.get(), position, static_cast<sqlite3_int64>(number));
  }
  void bind(int position, std::chrono::milliseconds time) { bind(position, static_cast<std::uint64_t>(time.count())); }
  template <class T>
  void bind(int position, const std::optional<T>& value) {
    if (value) bind(position, *value);
  }

  sqlite3* db_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

template <class Body>
void in_transaction(sqlite3* db, const Body& body) {
  run_script(db, "BEGIN IMMEDIATE");
  try {
    body();
    run_script(db, "COMMIT");
  } catch (const Error&) {
    sqlite3_exec(db, "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void insert_version(sqlite3* db, const std::string& plugin, const Version& version) {
  const auto installed = std::chrono::duration_cast<std::chrono::milliseconds>(version.installed.time_since_epoch());
  Statement(db, "INSERT INTO version VALUES (?, ?, ?, ?, ?)", plugin, version.number, version.label, installed,
            version.uploaded)
      .step();
  std::uint64_t position = 0;
  for (const Bundle::Part& part : version.bundle.parts) {
    const StoredJar jar = part.jar ? *part.jar : StoredJar{};
    Statement(db, "INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)", plugin, version.number, position++, part.origin,
              jar.sha256, jar.bytes)
        .step();
  }
}

}  // namespace

Database::Database(const std::string& path) : connection_(nullptr, sqlite3_close) {
  // It holds secrets, so it is created private; SQLite gives its log the same mode.
  static_cast<void>(Descriptor(path, O_WRONLY | O_CREAT));
  sqlite3* db = nullptr;
  const int opened = sqlite3_open_v2(path.c_str(), &db, SQLITE_OPEN_READWRITE, nullptr);
  connection_.reset(db);
  if (opened != SQLITE_OK) fail_in_database(db);
  run_script(db, "PRAGMA locking_mode = EXCLUSIVE");
  std::int64_t found = 0;
  if (Statement version(db, "PRAGMA user_version"); version.step())
    found = static_cast<std::int64_t>(version.number(0));
  if (found != 0 && found != kSchemaVersion) {
    fail(ErrorKind::Conflict, "the state in {} has format {}, and this jarhost reads format {}; use a newer jarhost",
         path, found, kSchemaVersion);
  }
  run_script(
      db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON");
  if (found != 0) return;
  in_transaction(db, [db] {
    run_script(db, kSchema);
    run_script(db, fmt::format("PRAGMA user_version = {}", kSchemaVersion).c_str());
  });
}

std::vector<Record> Database::read_all(Store& store) {
  const std::lock_guard lock(mutex_);
  sqlite3* db = connection_.get();
  std::map<std::string, Record> records;
  for (Statement row(db, "SELECT * FROM plugin"); row.step();) {
    const LimitOverrides limits{row.optional<std::chrono::milliseconds>(5), row.optional<std::uint64_t>(6),
                                row.optional<std::uint32_t>(7)};
    records[row.text(0)] = {row.text(0), {}, row.number(1), row.text(2), row.text(3), {}, limits, row.number(4) != 0};
  }
  for (Statement row(db,
                     "SELECT plugin, number, label, installed_ms, uploaded, origin, sha256, bytes "
                     "FROM version JOIN part USING (plugin, number) ORDER BY plugin, number DESC, position");
       row.step();) {
    std::vector<Version>& versions = records.at(row.text(0)).versions;
    if (versions.empty() || versions.back().number != row.number(1)) {
      versions.push_back(
          {row.number(1), {}, row.text(2), Timestamp(std::chrono::milliseconds(row.number(3))), row.number(4) != 0});
    }
    const std::string sha256 = row.text(6);
    versions.back().bundle.parts.push_back(
        {row.text(5), sha256.empty() ? nullptr : store.refer_to(sha256, row.number(7))});
  }
  for (Statement row(db, "SELECT * FROM setting ORDER BY plugin, key"); row.step();) {
    records.at(row.text(0)).settings.push_back({row.text(1), row.text(2), row.number(3) != 0});
  }
  std::vector<Record> all;
  all.reserve(records.size());
  for (auto& [name, record] : records) all.push_back(std::move(record));
  return all;
}

void Database::save(const Record& record) {
  const std::lock_guard lock(mutex_);
  sqlite3* db = connection_.get();
  in_transaction(db, [&] {
    Statement(db, "DELETE FROM plugin WHERE name = ?", record.name).step();
    Statement(db, "INSERT INTO plugin VALUES (?, ?, ?, ?, ?, ?, ?, ?)", record.name, record.last_number, record.file,
              record.stamp, record.set_aside, record.limits.timeout, record.limits.memory_bytes, record.limits.threads)
        .step();
    for (const Version& version : record.versions) insert_version(db, record.name, version);
    for (const Setting& setting : record.settings) {
      Statement(db, "INSERT INTO setting VALUES (?, ?, ?, ?)", record.name, setting.key, setting.value, setting.secret)
          .step();
    }
  });
}

void Database::remove(const std::string& name) {
  const std::lock_guard lock(mutex_);
  Statement(connection_.get(), "DELETE FROM plugin WHERE name = ?", name).step();
}

}  // namespace jarhost::host
