// A watched jar that goes may only be on its way back, from a build or a volume. So its plugin is unloaded, but its
// record waits for the next plugin of that name.
#include "core/host/registry/registry.hpp"

namespace jarhost::host {
namespace {

// Not for good, or jars whose names carry a version would fill the disk.
constexpr Clock::duration kWithdrawnVersionsStay = std::chrono::hours(1);

bool is_configured(const Record& record) { return !record.settings.empty() || record.limits != LimitOverrides{}; }

}  // namespace

bool Registry::withdraw(const std::string& name, const std::string& path) {
  Plugin leaving;
  {
    const Turn turn(*this, name);
    std::optional<Record> record = record_if_installed(name);
    if (!record || record->file != path) return false;
    Record stored = *record;
    stored.versions.clear();
    if (is_configured(stored)) {
      save(stored);
    } else if (database_) {
      database_->remove(name);
    }
    const std::lock_guard lock(mutex_);
    leaving = std::move(plugins_.extract(name).mapped());
    withdrawn_[name] = {std::move(*record), Clock::now()};
  }
  if (leaving.instance) around_.unloader.unload(std::move(leaving.instance), "unload", Confirm::Later);
  return true;
}

void Registry::drop_withdrawn_versions() {
  std::vector<std::vector<Version>> dropped;  // Their jars are deleted outside the lock.
  const Clock::time_point stale = Clock::now() - kWithdrawnVersionsStay;
  const std::lock_guard lock(mutex_);
  for (auto entry = withdrawn_.begin(); entry != withdrawn_.end();) {
    auto& [record, since] = entry->second;
    if (since < stale && !record.versions.empty()) dropped.push_back(std::exchange(record.versions, {}));
    entry = record.versions.empty() && !is_configured(record) ? withdrawn_.erase(entry) : std::next(entry);
  }
}

Record Registry::record_to_install(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  if (const auto found = withdrawn_.find(name); found != withdrawn_.end()) return found->second.record;
  Record record;
  record.name = name;
  return record;
}

std::optional<Record> Registry::forget_withdrawn(std::string_view name) {
  const Turn turn(*this, name);
  {
    const std::lock_guard lock(mutex_);
    if (!withdrawn_.contains(name)) return std::nullopt;
  }
  if (database_) database_->remove(std::string(name));
  const std::lock_guard lock(mutex_);
  const auto found = withdrawn_.find(name);
  return found == withdrawn_.end() ? std::nullopt : std::optional(std::move(withdrawn_.extract(found).mapped().record));
}

}  // namespace jarhost::host
