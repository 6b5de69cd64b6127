#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "core/host/jvm/jni.hpp"
#include "core/host/options.hpp"
#include "core/vm/include/vm_control.hpp"

namespace jarhost::host {

// The built-in JVM's hold on one load of a plugin: it measures, limits, stops and revokes it.
class Confinement {
 public:
  static bool set_up(JavaVM* jvm);  // False on a JVM that cannot do this.
  // Null on such a JVM.
  static std::shared_ptr<Confinement> of(Ref loader, const std::string& name, const Limits& limits);

  // After revocations of plugins that had allocated `most_garbage` bytes in all.
  static bool is_collection_worthwhile(std::uint64_t most_garbage);

  explicit Confinement(vm::Owner* owner) : owner_(owner) {}
  Confinement(const Confinement&) = delete;
  ~Confinement();

  [[nodiscard]] vm::OwnerAccount account() const;
  [[nodiscard]] std::uint64_t allocated_by_this_thread() const;
  [[nodiscard]] bool owns_thread(Ref thread) const;
  // Set once the JVM has stopped the plugin by itself.
  [[nodiscard]] std::optional<std::string> broken_limit() const;

  void stop() const;
  [[nodiscard]] bool can_revoke() const;
  [[nodiscard]] vm::Revocation revoke(std::chrono::milliseconds patience) const;

 private:
  vm::Owner* owner_;
};

}  // namespace jarhost::host
