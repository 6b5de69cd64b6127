// Remembers across the process's death which installed plugin was starting, so that one that kills the host
// cannot keep it from ever coming up.
#pragma once

#include <csignal>
#include <string>

namespace jarhost::host {

class StartMarker {
 public:
  // Reads what the last run left in the folder.
  explicit StartMarker(const std::string& folder);
  StartMarker(const StartMarker&) = delete;
  ~StartMarker();

  // The plugin to set aside, or empty. One crash is enough. A process that vanished may have been killed by
  // someone else, so that must happen in the same plugin's start several times running.
  [[nodiscard]] const std::string& culprit() const { return culprit_; }

  void begin(const std::string& plugin);
  void end();
  void forget_crash();  // Once the culprit is set aside for good.

  static void note_crash();  // Safe in a signal handler.

 private:
  std::string culprit_;
  std::string suspect_;
  int deaths_ = 0;  // Of the suspect.
  struct sigaction previous_ {};
};

}  // namespace jarhost::host
