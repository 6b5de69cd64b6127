#include "core/vm/loading/pending_loads.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm {
namespace {

struct PendingLoads {
  std::mutex mutex;
  std::vector<PendingLoad*> all;
  std::vector<const ImageClassClaim*> claims;
  std::condition_variable claim_ended;
};

PendingLoads& pending_loads() {
  static PendingLoads& loads = *new PendingLoads;  // Never freed: threads may still run while the process exits.
  return loads;
}

}  // namespace

PendingLoad::PendingLoad(const Loader& loader, std::string_view name, std::string_view supertype)
    : loader_(loader), name_(name), supertype_(supertype), thread_(current_thread()) {
  const std::lock_guard lock{pending_loads().mutex};
  pending_loads().all.push_back(this);
}

PendingLoad::~PendingLoad() {
  const std::lock_guard lock{pending_loads().mutex};
  std::erase(pending_loads().all, this);
}

// With the mutex held.
PendingLoad* PendingLoad::find(const Loader& loader, std::string_view name, Whose whose, bool has_supertype) {
  const std::vector<PendingLoad*>& all = pending_loads().all;
  const auto found = std::ranges::find_if(all, [&](const PendingLoad* load) {
    return &load->loader_ == &loader && load->name_ == name && load->supertype_.empty() != has_supertype &&
           (load->thread_ == current_thread()) == (whose == Whose::Own);
  });
  return found == all.end() ? nullptr : *found;
}

bool PendingLoad::is_deriving(const Loader& loader, std::string_view name) {
  const std::lock_guard lock{pending_loads().mutex};
  return find(loader, name, Whose::Own, true) != nullptr;
}

std::optional<std::string> PendingLoad::supertype_awaited_elsewhere(const Loader& loader, std::string_view name) {
  const std::lock_guard lock{pending_loads().mutex};
  const PendingLoad* load = find(loader, name, Whose::Others, true);
  return load == nullptr ? std::nullopt : std::optional<std::string>{load->supertype_};
}

bool PendingLoad::await(const Loader& loader, std::string_view name) {
  const std::lock_guard lock{pending_loads().mutex};
  PendingLoad* load = find(loader, name, Whose::Others, false);
  if (load != nullptr) load->is_awaited_ = true;
  return load != nullptr;
}

ImageClassClaim::ImageClassClaim(Thread& thread, std::string_view name) : name_(name), thread_(&thread) {
  PendingLoads& loads = pending_loads();
  const auto is_rival = [&](const ImageClassClaim* other) { return other->name_ == name && other->thread_ != &thread; };
  const InNative in_native{thread};
  std::unique_lock lock{loads.mutex};
  loads.claim_ended.wait(lock, [&] { return std::ranges::none_of(loads.claims, is_rival); });
  loads.claims.push_back(this);
}

ImageClassClaim::~ImageClassClaim() {
  const std::lock_guard lock{pending_loads().mutex};
  std::erase(pending_loads().claims, this);
  pending_loads().claim_ended.notify_all();
}

}  // namespace jarhost::vm
