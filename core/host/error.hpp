#pragma once

#include <stdexcept>
#include <string>

namespace jarhost::host {

enum class ErrorKind {
  BadInput,      // A name, path or setting that cannot be used.
  BadJar,        // The jar is damaged, or a provider in it is missing or does not fit.
  NoProvider,    // The plugin has nothing to call.
  NotFound,      // No such plugin, file or route; the message suggests known ones.
  Forbidden,     // A path that leaves the root.
  Conflict,      // The request does not fit the present state, such as a rollback with no earlier version.
  TooLarge,      // Past a stated limit.
  PluginFailed,  // The plugin's code threw, or tried to end the process.
  Timeout,       // The call passed its deadline.
  Unavailable,   // The plugin is restarting or set aside, or the host is stopping.
  StorageFull,   // The disk is full; nothing was changed.
  Internal,      // The JVM, the state or the system failed.
};

// The one thing that core/host throws. The message names the cause and is fit to show to a user.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  [[nodiscard]] ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace jarhost::host
