#include "core/host/jvm/confinement.hpp"

#include <fmt/core.h>

#include "core/host/support/text.hpp"

namespace jarhost::host {
namespace {

const vm::VmControl* control = nullptr;

}  // namespace

bool Confinement::set_up(JavaVM* jvm) {
  void* table = nullptr;
  if (jvm->GetEnv(&table, vm::kVmControlVersion) == JNI_OK) control = static_cast<const vm::VmControl*>(table);
  return control != nullptr;
}

std::shared_ptr<Confinement> Confinement::of(Ref loader, const std::string& name, const Limits& limits) {
  if (control == nullptr) return nullptr;
  return std::make_shared<Confinement>(
      control->own(jni(), loader.get(), name.c_str(), {limits.memory_bytes, limits.threads}));
}

bool Confinement::is_collection_worthwhile(std::uint64_t most_garbage) {
  return control->is_collection_worthwhile(jni(), most_garbage);
}

Confinement::~Confinement() { control->release(owner_); }

vm::OwnerAccount Confinement::account() const { return control->account(jni(), owner_); }

std::uint64_t Confinement::allocated_by_this_thread() const { return control->allocated_by_this_thread(jni()); }

bool Confinement::owns_thread(Ref thread) const { return control->owner_of_thread(jni(), thread.get()) == owner_; }

std::optional<std::string> Confinement::broken_limit() const {
  switch (control->stop_reason(owner_)) {
    case vm::StopReason::MemoryLimit:
      return fmt::format("it held more than its memory limit of {} (--plugin-memory)",
                         in_units(account().memory_limit));
    case vm::StopReason::HeapFull: return "it held the most memory when the heap was full";
    case vm::StopReason::None:
    case vm::StopReason::Requested: break;
  }
  return std::nullopt;
}

void Confinement::stop() const { control->stop(jni(), owner_); }

bool Confinement::can_revoke() const { return control->revokes; }

vm::Revocation Confinement::revoke(std::chrono::milliseconds patience) const {
  return control->revoke(jni(), owner_, static_cast<std::uint32_t>(patience.count()));
}

}  // namespace jarhost::host
